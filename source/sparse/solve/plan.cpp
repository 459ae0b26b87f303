#include "sparse/solve/plan.hpp"

#include <graft/error.hpp>

#include <algorithm>
#include <cmath>

namespace graft::sparse {
namespace {

// A dense LU comes first up to the one size, and is the last resort up to the other.
constexpr size_t small_system = 4000, largest_dense_system = 20000;
constexpr size_t smallest_multigrid_system = 20000;

double entry_at(const Csr<double> &a, size_t row, size_t column) {
  const auto last = a.indices.begin() + a.starts[row + 1];
  const auto found =
      std::lower_bound(a.indices.begin() + a.starts[row], last, static_cast<int>(column));
  return found != last && *found == static_cast<int>(column) ? a.values[found - a.indices.begin()]
                                                             : 0;
}

// Names an entry that differs from its mirror image, or is empty. Assembly leaves rounding errors
// between the two triangles.
std::string find_asymmetry(const Csr<double> &a) {
  std::string fault;
  a.for_each_entry([&](size_t i, size_t j, double value) {
    const double gap = fault.empty() ? std::fabs(value - entry_at(a, j, i)) : 0;
    if (gap > 1e-10 * std::fabs(value) && gap > 1e-13 * std::sqrt(std::fabs(entry_at(a, i, i))) *
                                                    std::sqrt(std::fabs(entry_at(a, j, j))))
      fault = detail::join("entry (", i + 1, ", ", j + 1, ") differs from entry (", j + 1, ", ",
                           i + 1, "), counting from 1");
  });
  return fault;
}

bool has_positive_diagonal(const Csr<double> &a) {
  for (size_t i = 0; i < a.rows; ++i)
    if (entry_at(a, i, i) <= 0)
      return false;
  return true;
}

// Multigrid goes before ILU(0) on a large matrix like that of diffusion, most of whose rows
// add up to nearly zero.
bool suits_multigrid(const Csr<double> &a) {
  if (a.rows < smallest_multigrid_system)
    return false;
  size_t balanced = 0;
  for (size_t i = 0; i < a.rows; ++i) {
    const double diagonal = entry_at(a, i, i);
    if (diagonal == 0)
      return false;
    const double sum =
        std::accumulate(a.values.begin() + a.starts[i], a.values.begin() + a.starts[i + 1], 0.0);
    balanced += std::fabs(sum) < 0.01 * std::fabs(diagonal) ? 1 : 0;
  }
  return 2 * balanced > a.rows;
}

} // namespace

std::vector<Attempt> plan_attempts(const Csr<double> &a, const Settings &settings) {
  using P = Preconditioner;
  std::vector<Attempt> attempts;
  const auto add = [&](Method method, std::vector<P> preconditioners) {
    if (settings.preconditioner)
      preconditioners = {*settings.preconditioner};
    else if (preconditioners.front() == P::ilu0 && suits_multigrid(a))
      std::swap(preconditioners[0], preconditioners[1]);
    for (const P preconditioner : preconditioners)
      attempts.push_back({method, preconditioner});
  };
  const Attempt lu{Method::lu, P::none};
  if (settings.method == Method::lu) {
    if (settings.has_schedule)
      throw Error(GRAFT_INVALID_ARGUMENT, "a schedule is for CG and GMRES, and not for LU");
    return {lu};
  }
  if (settings.method == Method::cg)
    if (const std::string fault = find_asymmetry(a); !fault.empty())
      throw Error(GRAFT_NOT_POSITIVE_DEFINITE, "CG needs a symmetric matrix, but ", fault,
                  "; use the method gmres");
  if (settings.method) {
    add(*settings.method, {P::ilu0, P::multigrid, P::jacobi, P::none});
    return attempts;
  }

  const size_t n = a.rows;
  const bool is_lu_first = !settings.preconditioner && !settings.has_schedule &&
                           (n <= small_system || a.values.size() >= n * n / 10);
  if (is_lu_first)
    attempts.push_back(lu);
  if (has_positive_diagonal(a) && find_asymmetry(a).empty())
    add(Method::cg, {P::ilu0, P::multigrid, P::jacobi});
  add(Method::gmres, {P::ilu0, P::multigrid});
  if (!is_lu_first && n <= largest_dense_system)
    attempts.push_back(lu);
  if (!settings.preconditioner)
    add(Method::gmres, {P::jacobi, P::none});
  return attempts;
}

bool may_another_work(const Attempt &failed, graft_status status) {
  const bool is_large =
      failed.method == Method::lu || failed.preconditioner == Preconditioner::multigrid;
  return status == GRAFT_SINGULAR || status == GRAFT_NUMERICAL_FAILURE ||
         (status == GRAFT_NO_MEMORY && is_large);
}

} // namespace graft::sparse
