// Where a dataset's values lie. HDF5 reads those that were never written, or whose file is gone, as
// a fill value, which is 0 by default.
#pragma once

#include "io/hdf5.hpp"

namespace graft::io::hdf5 {

// Reads all values, and refuses a dataset whose storage lacks some. Returns the fill values that
// its writers chose, since these may still show gaps inside that storage.
std::vector<double> read_written(const Object &dataset, std::vector<double> &values);

} // namespace graft::io::hdf5
