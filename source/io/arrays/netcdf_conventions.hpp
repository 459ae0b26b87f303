// How netCDF marks missing values, and packs the others.
#pragma once

#include "io/arrays/array.hpp"
#include "io/hdf5.hpp"

namespace graft::io {

// Variables that share an unlimited dimension are stored each with its own length. Refuses one that
// is shorter than another, since netCDF reads the rest as missing.
void require_all_records(const hdf5::Object &dataset);

// Refuses a stored value that is among the fills, or that the dataset's type or attributes mark as
// missing. Each other one becomes value * scale_factor + add_offset.
void unpack(const hdf5::Object &dataset, const std::vector<double> &fills, Array &array);

} // namespace graft::io
