// Checks a C caller's sparse arrays, and turns them into rows or blocks.
#pragma once

#include "api/sparse/product_arguments.hpp"

#include <gsl/gsl_spmatrix.h>

namespace graft {

inline void require_index(const char *what, std::int64_t entry, int index, size_t size) {
  if (index < 0 || static_cast<size_t>(index) >= size)
    throw Error(GRAFT_INVALID_ARGUMENT, "the ", what, " of entry ", entry, " is ", index,
                ", expected 0 to ", size - 1);
}

template <class Start>
void require_starts(size_t lines, const Start *starts, const char *name, const void *indices,
                    const void *values) {
  if (require("starts", starts) != 0)
    throw Error(GRAFT_INVALID_ARGUMENT, "starts[0] is ", starts[0],
                ", expected 0; indices count from 0");
  if (const Start *fall = std::is_sorted_until(starts, starts + lines + 1);
      fall != starts + lines + 1)
    throw Error(GRAFT_INVALID_ARGUMENT, "starts[", fall - starts, "] is less than the one before");
  if (starts[lines] > 0 && (indices == nullptr || values == nullptr))
    throw Error(GRAFT_INVALID_ARGUMENT, indices == nullptr ? name : "values", " is NULL");
}

// lines and width count what starts and indices do.
template <class Start>
void require_compressed(size_t lines, size_t width, const Start *starts, const int *indices,
                        const void *values) {
  require_starts(lines, starts, "indices", indices, values);
  share_steps(thread_share(), starts[lines], starts[lines], [&](size_t first, size_t last) {
    for (size_t k = first; k < last; ++k)
      require_index("index", static_cast<std::int64_t>(k), indices[k], width);
  });
}

template <class T>
int block_size_for(const CsrView<T> &csr, const graft_product_options *options) {
  const int block = or_defaults(options).block_size;
  return block != 0 ? block : detect_block_size(csr);
}

template <class T>
Bsr<T> blocks_of(const CsrView<T> &csr, const graft_product_options *options) {
  return to_bsr(csr, block_size_for(csr, options), thread_share());
}

template <class T, class Start>
Bsr<T> blocks_of_csr(size_t rows, size_t columns, const Start *starts, const int *indices,
                     const T *values, const graft_product_options *options) {
  require_shape(rows, columns);
  require_compressed(rows, columns, starts, indices, values);
  HostArray<std::int64_t> wide(rows + 1);
  share_steps(thread_share(), rows + 1, rows, [&](size_t first, size_t last) {
    std::copy(starts + first, starts + last, wide.data() + first);
  });
  return blocks_of<T>({rows, columns, wide.data(), indices, values}, options);
}

template <class T>
Bsr<T> blocks_of_bsr(size_t rows, size_t columns, size_t block, const std::int64_t *starts,
                     const int *indices, const T *values) {
  require_shape(rows, columns);
  const BsrShape shape{rows, columns, checked_block_size(block)};
  require_compressed(shape.block_rows(), shape.block_columns(), starts, indices, values);
  return copy_blocks<T>({rows, columns, starts, indices, values}, shape.block, thread_share());
}

// Of triplets or compressed columns.
template <class T, class Gsl>
Csr<T> rows_of_spmatrix(const Gsl &m) {
  require_shape(m.size1, m.size2);
  const bool is_by_columns = GSL_SPMATRIX_ISCSC(&m);
  if (is_by_columns)
    require_compressed(m.size2, m.size1, m.p, m.i, m.data);
  return gather_rows<T>(m.size1, m.size2, [&](auto visit) {
    for (size_t j = 0; is_by_columns && j < m.size2; ++j)
      for (int k = m.p[j]; k < m.p[j + 1]; ++k)
        visit(m.i[k], j, m.data[k]);
    for (std::int64_t k = 0; !is_by_columns && static_cast<size_t>(k) < m.nz; ++k) {
      require_index("row", k, m.i[k], m.size1);
      require_index("column", k, m.p[k], m.size2);
      visit(m.i[k], m.p[k], m.data[k]);
    }
  });
}

template <class T, class Gsl>
Bsr<T> blocks_of_spmatrix(const Gsl &m, const graft_product_options *options) {
  if (GSL_SPMATRIX_ISCSR(&m))
    return blocks_of_csr(m.size1, m.size2, m.p, m.i, m.data, options);
  return blocks_of(rows_of_spmatrix<T>(m).view(), options);
}

} // namespace graft
