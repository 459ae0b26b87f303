// A result ends with a line that has the digest of all its other bytes. It covers what HDF5's own
// checksums miss, such as strings. The line lies beyond HDF5's end of the file, so other readers
// ignore it, and a program that edits the result through HDF5 removes it.
#pragma once

#include "io/hdf5.hpp"
#include "io/input_file.hpp"

namespace graft::io {

std::vector<char> sealed_image_of(const hdf5::Object &file);

// Opens an HDF5 file, but refuses a result that differs from its digest, since a damaged string can
// crash HDF5. Other files pass, and so do results of version 1.
hdf5::Object open_intact(InputFile &input);

} // namespace graft::io
