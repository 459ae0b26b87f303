// The only file that knows whether there is a SuiteSparse, and the choice among its solvers.
#include "sparse/direct/library_factors.hpp"

#include <graft/error.hpp>

#ifdef GRAFT_WITH_SUITESPARSE

#include "sparse/direct/cholmod_factors.hpp"
#include "sparse/direct/klu_factors.hpp"
#include "sparse/direct/umfpack_factors.hpp"
#include "sparse/direct/widening_factors.hpp"

namespace graft::sparse {
namespace {

// The share of the entries off the diagonal whose mirror images are entries too.
template <class Index>
double pattern_symmetry(CsrView<double> a, const ByColumns<Index> &columns) {
  double off_diagonal = 0, mirrored = 0;
  for (Index i = 0; i < columns.size; ++i) {
    Index mirror = columns.starts[i];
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
template <class Index>
bool has_diagonal_pivots(CsrView<double> a, const std::vector<Index> &order) {
  std::vector<bool> is_available(a.rows);
  std::size_t missing = 0;
  for (const Index i : order) {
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
template <class Index>
std::unique_ptr<LibraryFactors> plan_lu(CsrView<double> a, FactorMethod method) {
  ByColumns<Index> columns(a);
  // The block triangular form would gain little from a symmetric pattern, and might destroy it.
  const double symmetry = pattern_symmetry(a, columns);
  const bool seeks_blocks = symmetry < 0.75;
  const auto row = static_cast<double>(columns.longest_row()),
             column = static_cast<double>(columns.longest_column());
  auto klu = std::make_unique<KluFactors<Index>>(std::move(columns), seeks_blocks);
  std::vector<Index> order = klu->symmetric_order();
  // COLAMD suits an unsymmetric pattern, unless it has a dense row.
  const bool suits_columns = symmetry < 0.5 && row < 10 * std::sqrt(a.rows);
  if (method == FactorMethod::strict_unscaled_lu || suits_columns || !has_diagonal_pivots(a, order))
    order.clear();
  // Pivots off the diagonal give about this much more fill.
  const bool is_fill_known = !order.empty() || seeks_blocks || a.rows <= 1000;
  const Fill fill = is_fill_known ? klu->fill() : klu->fill().times(4, 2);
  // UMFPACK's analysis takes time as the square of a dense row's length, such as that of a
  // normalisation. With pivots on the diagonal the transpose serves as well, and has a dense
  // column.
  const bool transposes = !order.empty() && row > 2000 && row > 2 * column;
  const double umfpack_seconds = UmfpackFactors<Index>::cost_of(a.rows, fill).seconds +
                                 2e-10 * std::pow(transposes ? column : row, 2);
  if (method == FactorMethod::sparse_lu && is_fill_known && klu->cost().seconds <= umfpack_seconds)
    return klu;
  if (transposes)
    klu->matrix().transpose();
  return std::make_unique<UmfpackFactors<Index>>(std::move(klu->matrix()), method, fill,
                                                 std::move(order));
}

template <class Index>
std::unique_ptr<LibraryFactors> plan_with_index(CsrView<double> a, FactorMethod method) {
  if (const auto band = method == FactorMethod::sparse_lu ? narrow_band(a) : std::nullopt)
    return std::make_unique<KluFactors<Index>>(ByColumns<Index>(a), band->times(2, 2));
  if (method == FactorMethod::cholesky)
    return std::make_unique<CholmodFactors<Index>>(a);
  return plan_lu<Index>(a, method);
}

} // namespace

bool has_direct_solver() { return true; }

std::unique_ptr<LibraryFactors> plan_factors(CsrView<double> a, FactorMethod method) {
  return std::make_unique<WideningFactors>(a, [=](bool is_wide) {
    return is_wide ? plan_with_index<SuiteSparse_long>(a, method) : plan_with_index<int>(a, method);
  });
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
