// The readers among which read_array chooses, besides that of text.
#pragma once

#include "io/arrays/array.hpp"
#include "io/input_file.hpp"

namespace graft::io {

class MatrixMarket;

// As read_array, but collect checks the shape of a Matrix Market file and takes its entries.
using EntryCollector = std::function<Array(MatrixMarket &source)>;
Array read_array(const std::string &location, const ShapeCheck &check,
                 const EntryCollector &collect);

bool is_npy(InputFile &file);
Array read_npy_array(InputFile &file);

bool is_hdf5(InputFile &file);
// Without a name, the file's only dataset.
Array read_hdf5_array(InputFile &input, const std::string &name, const ShapeCheck &check);

} // namespace graft::io
