// The only file that knows whether there is a SuiteSparse, and the choice among its solvers.
#include "sparse/direct/library_factors.hpp"

#include <graft/error.hpp>

#ifdef GRAFT_WITH_SUITESPARSE

#include "sparse/direct/cholmod_factors.hpp"
#include "sparse/direct/klu_factors.hpp"
#include "sparse/direct/umfpack_factors.hpp"

namespace graft::sparse {
namespace {

// The share of the entries off the diagonal whose mirror images are entries too.
double pattern_symmetry(CsrView<double> a, const ByColumns &columns) {
  double off_diagonal = 0, mirrored = 0;
  for (LibraryIndex i = 0; i < columns.size; ++i) {
    LibraryIndex mirror = columns.starts[i];
    for (std::int64_t k = a.starts[i]; k < a.starts[i + 1]; ++k) {
      if (a.indices[k] == i)
        continue;
      while (mirror < columns.starts[i + 1] && columns.rows[mirror] < a.indices[k])
        ++mirror;
      ++off_diagonal;
      if (mirror < columns.starts[i + 1] && columns.rows[mirror] == a.indices[k])
        ++mirrored;
    }
  }
  return off_diagonal > 0 ? mirrored / off_diagonal : 1;
}

// A zero on the diagonal fills in when a neighbour is eliminated, but a neighbour makes a pivot of
// only one such zero. Where many are left, as in mixed methods of low order, pivots off the
// diagonal would ruin a symmetric ordering.
bool has_diagonal_pivots(CsrView<double> a, const std::vector<LibraryIndex> &order) {
  std::vector<bool> is_available(a.rows);
  std::size_t missing = 0;
  for (const LibraryIndex i : order) {
    const int *first = a.indices + a.starts[i], *last = a.indices + a.starts[i + 1];
    const int *diagonal = std::lower_bound(first, last, i);
    if (diagonal != last && *diagonal == i && a.values[diagonal - a.indices] != 0)
      is_available[i] = true;
    else if (const int *partner = std::find_if(first, last, [&](int j) { return is_available[j]; });
             partner != last)
      is_available[*partner] = false;
    else
      ++missing;
  }
  return missing <= a.rows / 50;
}

// KLU's analysis is the cheapest, and its ordering by AMD serves UMFPACK too.
std::unique_ptr<LibraryFactors> plan_lu(CsrView<double> a, FactorMethod method) {
  ByColumns columns(a);
  // The block triangular form would gain little from a symmetric pattern, and might destroy it.
  const bool seeks_blocks = pattern_symmetry(a, columns) < 0.75;
  auto klu = std::make_unique<KluFactors>(std::move(columns), seeks_blocks);
  std::vector<LibraryIndex> order = klu->symmetric_order();
  if (method == FactorMethod::strict_unscaled_lu || !has_diagonal_pivots(a, order))
    order.clear();
  // Pivots off the diagonal give about this much more fill.
  const bool is_fill_known = !order.empty() || seeks_blocks || a.rows <= 1000;
  const Fill fill = is_fill_known ? klu->fill() : klu->fill().times(4, 2);
  if (method == FactorMethod::sparse_lu && is_fill_known &&
      klu->cost().seconds <= UmfpackFactors::cost_of(a.rows, fill).seconds)
    return klu;
  return std::make_unique<UmfpackFactors>(klu->release_matrix(), method, fill, std::move(order));
}

} // namespace

bool has_direct_solver() { return true; }

std::unique_ptr<LibraryFactors> plan_factors(CsrView<double> a, FactorMethod method) {
  if (method == FactorMethod::cholesky)
    return std::make_unique<CholmodFactors>(a);
  return plan_lu(a, method);
}

} // namespace graft::sparse

#else

namespace graft::sparse {

bool has_direct_solver() { return false; }

std::unique_ptr<LibraryFactors> plan_factors(CsrView<double> /*a*/, FactorMethod /*method*/) {
  throw Error(GRAFT_INVALID_ARGUMENT,
              "the sparse direct solver needs SuiteSparse: install libsuitesparse-dev (Debian, "
              "Ubuntu) or suitesparse (conda-forge), and configure Graft --with-suitesparse");
}

} // namespace graft::sparse

#endif
