#include <graft/matrix_market.h>

#include "api/arguments.hpp"
#include "api/guard.hpp"
#include "io/arrays/sparse_matrix.hpp"
#include "io/handle.hpp"
#include "io/input_error.hpp"

#include <cfloat>

using namespace graft;

namespace {

// Small entries may underflow beside larger ones, but a whole row or column must not.
void require_single_precision(const char *path, const Csr<double> &csr) {
  std::vector<double> rows(csr.rows), columns(csr.columns); // their largest entries
  for (size_t i = 0; i < csr.rows; ++i)
    for (auto k = csr.starts[i]; k < csr.starts[i + 1]; ++k)
      for (double *largest : {&rows[i], &columns[csr.indices[k]]})
        *largest = std::max(*largest, std::abs(csr.values[k]));
  const auto require_range = [&](const char *name, const std::vector<double> &largest) {
    for (size_t i = 0; i < largest.size(); ++i)
      if (largest[i] > 0 && largest[i] < FLT_MIN)
        throw io::input_error({path}, "the largest entry in ", name, ' ', i + 1, " is ", largest[i],
                              ", which is too small for single precision");
  };
  require_range("row", rows);
  require_range("column", columns);
}

template <class T, class FromCsr>
graft_status read_operator(const char *path, const graft_product_options *options,
                           graft_operator **a, FromCsr from_csr) {
  return guard([&] {
    require("a", a) = nullptr;
    const Csr<double> csr = io::read_sparse(&require("path", path));
    if constexpr (std::is_same_v<T, float>)
      require_single_precision(path, csr);
    const std::vector<T> values(csr.values.begin(), csr.values.end());
    io::check(from_csr(csr.rows, csr.columns, io::narrow_starts(csr).data(), csr.indices.data(),
                       values.data(), options, a));
  });
}

} // namespace

graft_status graft_operator_read(const char *path, const graft_product_options *options,
                                 graft_operator **a) {
  return read_operator<double>(path, options, a, graft_operator_from_csr);
}

graft_status graft_operator_read_float(const char *path, const graft_product_options *options,
                                       graft_operator **a) {
  return read_operator<float>(path, options, a, graft_operator_from_csr_float);
}
