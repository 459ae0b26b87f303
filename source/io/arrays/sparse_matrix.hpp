// Reads a sparse matrix, and writes a dense one in the Matrix Market format.
#pragma once

#include "core/output_file.hpp"
#include "io/arrays/array.hpp"
#include "sparse/matrix/csr.hpp"

namespace graft::io {

// A Matrix Market file, or the nonzeros of anything that read_array reads. The columns of a row
// ascend, each once. check sees the shape once, and before the entries if a header gives it.
Csr<double> read_sparse(
    const std::string &location, const ShapeCheck &check = [](std::size_t, std::size_t) {});

void require_square(const std::string &location, std::size_t rows, std::size_t columns);

// As graft_operator_from_csr takes them.
std::vector<int> narrow_starts(const Csr<double> &csr);

// With the digits that give the same values back.
void write_matrix_market(OutputFile &file, const Array &array);

} // namespace graft::io
