// The arithmetic and the rules that every dense solver shares.
#pragma once

#include <graft/detail/compiler.hpp>

#include <cmath>
#include <cstddef>

namespace graft {

// ---- Sums of products in twice the working precision
//
// With grid = 4 (|a_1 x_1| + ... + |a_n x_n|), each high part is a product rounded to the last bit
// of grid. High parts therefore add up exactly, in any order, and only the low parts are rounded.

constexpr double grid_per_bound = 4;

GRAFT_HOST_DEVICE inline double high_part(double a, double x, double grid) {
  return std::fma(a, x, grid) - grid;
}

GRAFT_HOST_DEVICE inline double low_part(double a, double x, double high) {
  return std::fma(a, x, -high);
}

// ---- The residual test of the legacy solvers: relative to b, or absolute where b = 0

constexpr double residual_tolerance = 1e-6;

GRAFT_HOST_DEVICE inline double allowed_residual(double b) {
  return residual_tolerance * (b != 0 ? std::fabs(b) : 1);
}

// Rounding x moves a row's residual by at most this share of its bound, the row of |A| |x|.
constexpr double rounding_share = 0x1p-51;

// A residual below this share of its bound is not taken again after a small correction.
constexpr double close_share = 0x1p-47;

GRAFT_HOST_DEVICE inline bool is_close(double residual, double bound) {
  return std::fabs(residual) <= close_share * bound;
}

// Where b = 0 the row may hold only components that are noise in place of 0, and its residual then
// stays as large as its bound (Arioli, Demmel and Duff 1989).
GRAFT_HOST_DEVICE inline bool is_within(double share, double residual, double bound, double b) {
  return std::fabs(residual) <= share * bound || b == 0;
}

// Whether the row needs no second look after a small correction.
GRAFT_HOST_DEVICE inline bool passes_safely(double residual, double bound, double b) {
  const bool is_small = is_within(close_share, residual, bound, b);
  return std::fabs(residual) + rounding_share * bound <= allowed_residual(b) && is_small;
}

// Whether the row passes, or no x in double precision could be expected to do better in it.
GRAFT_HOST_DEVICE inline bool is_acceptable(double residual, double bound, double b) {
  return std::fabs(residual) <= std::fmax(allowed_residual(b), rounding_share * bound);
}

// p^T A^-1 A = p^T tests an inverse in O(n^2). Multiples of the golden ratio make a p in [1, 2)
// that a structured matrix is unlikely to single out.
GRAFT_HOST_DEVICE inline double probe_entry(std::size_t i) {
  const double turns = static_cast<double>(i * i) * 0.6180339887498949;
  return 1 + (turns - std::floor(turns));
}

// A row that is not close may also hide a wrong x: if rounding has swamped a small rate, the
// factors do not see the error, and refinement stands still. Factors that recover p from A p to
// within this have no such blind spot.
constexpr double recovery_tolerance = 1e-3;

// A pivot below this share of what was subtracted from it may be rounding noise in place of a 0.
constexpr double doubtful_share = 1e-11;

// ---- Iterative refinement

// Components below this share of the largest are measured against it, since they may be zeros.
constexpr double least_component = 1e-10;
// Stands in for the size of a solution that is 0.
constexpr double least_solution = 1e-290;

// The size of a correction d to x.
struct Change {
  double overall; // max |d_i| / max |x_i|
  double worst;   // max |d_i / x_i|
};

// A step multiplies the error by about the first change, so nothing is gained after one this small.
constexpr Change last_change{1e-8, 1e-5};

// Whether the error that is left, the change times the rate of convergence, is small enough.
GRAFT_HOST_DEVICE inline bool is_last(double change, double before, double last) {
  return change * change <= last * last * (before < 1 ? before : 1) ||
         change <= last * last + rounding_share;
}

// From worst to best. A converged x is exact if its residual is also no more than rounding, and
// unproven if that holds only where b is not 0 and the factors do not recover p.
enum class Refined { failed, converged, unproven, exact };

// take_residual() returns whether all rows pass safely, and is_exact() whether that residual is all
// rounding. find_correction() solves for d, and correct() adds it. The last residual taken is the
// one to test.
template <class TakeResidual, class IsExact, class FindCorrection, class Correct>
GRAFT_HOST_DEVICE Refined refine(TakeResidual take_residual, IsExact is_exact,
                                 FindCorrection find_correction, Correct correct) {
  constexpr int most_steps = 12;
  // For components below the floor, which matter where their columns are large.
  int spare_steps = 2;
  Change last{HUGE_VAL, 1};
  Refined state = Refined::failed;
  for (int step = 0;; ++step) {
    const bool is_safe = take_residual();
    if (state == Refined::converged && is_exact())
      return Refined::exact;
    if (step == most_steps || (state == Refined::converged && spare_steps-- == 0))
      return state;
    const Change change = find_correction();
    if (!(change.overall < last.overall / 2 || change.overall <= rounding_share))
      return state;
    correct();
    if (state == Refined::failed && is_last(change.overall, last.overall, last_change.overall) &&
        is_last(change.worst, last.worst, last_change.worst)) {
      if (is_safe)
        return Refined::exact;
      state = Refined::converged;
    }
    last = change;
  }
}

} // namespace graft
