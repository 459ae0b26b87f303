// A result ends with a line that has the digest of all its other bytes. It covers what HDF5's own
// checksums miss, such as strings. The line lies beyond HDF5's end of the file, so other readers
// ignore it, and a program that edits the result through HDF5 removes it.
#pragma once

#include "io/hdf5.hpp"

namespace graft::io {

std::vector<char> sealed_image_of(const hdf5::Object &file);

// Refuses a result that differs from its digest. Call it before any string is read, since a damaged
// one can crash HDF5. Other HDF5 files pass, and so do results of version 1.
void require_intact(const hdf5::Object &file, const std::string &path);

} // namespace graft::io
