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

// From worst to best. A converged x is exact if its residual is also no more than rounding.
enum class Refined { failed, converged, exact };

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

// ---- The estimate of the error
//
// With factors M, a step of refinement turns an error e into G e, where G = I - M^-1 A. The last
// correction therefore measures the error only if G is small. If rounding has swamped a small rate,
// G has an eigenvalue near 1, and refinement stands still on a wrong x with a tiny residual. So G
// is tried on probes: M must recover p from A p. Rounding A p acts like a change in the last bits
// of A, so a matrix that such a change makes singular fails too.

// The error above which a result is inaccurate, as a share of its largest component.
constexpr double error_tolerance = 1e-6;

// Numbers in [1, 2) without a pattern, so that a structured matrix is unlikely to single them out.
// The factor is the root of cos x = x, whose multiples and products are never round.
GRAFT_HOST_DEVICE inline double probe_entry(std::size_t i) {
  const double turns = static_cast<double>((i + 1) * (i + 1)) * 0.7390851332151607;
  return 1 + (turns - std::floor(turns));
}

// A probe of sizes w passes if |G p| <= tolerance w. An eigenvalue near 1 escapes one probe with a
// chance of about the tolerance, so a loose rule needs several passes in a row.
struct ProbeRule {
  double tolerance;
  int passes, most_probes;
  // After a failure w is raised to this multiple of |G p|, and to this share of the largest |x|.
  double widening, floor;
  double least_size; // of w, where x is not 0
};

// Far from underflow.
constexpr double least_term = 0x1p-900;

constexpr ProbeRule strict_probes{1e-7, 1, 8, 1e10, 1e-60, least_term};
constexpr ProbeRule patient_probes{1.0 / 64, 4, 32, 1e3, 0, 0x1p-1022};

// The first probe is even, with w = 1, and suits most matrices. It vouches for x if the rows of
// A p, times the size of x, stay above least_term. The others are graded: they have the sizes that
// the error of x may have, and so take no notice of the scales of the columns.
GRAFT_HOST_DEVICE inline double graded_size(ProbeRule rule, double x, double correction) {
  const double size = 0x1p-53 * std::fabs(x) + std::fabs(correction);
  return size + (x != 0 ? rule.least_size : least_term);
}

// probe(number) returns whether that probe passes. widen() raises the sizes, and returns whether
// they still allow an accurate x.
template <class Probe, class Widen>
GRAFT_HOST_DEVICE bool recovers_probes(ProbeRule rule, Probe probe, Widen widen) {
  for (int number = 0, passes = 0; number < rule.most_probes; ++number) {
    passes = probe(number) ? passes + 1 : 0;
    if (passes == rule.passes)
      return true;
    if (passes == 0 && !widen())
      break;
  }
  return false;
}

// An inverse X has the error (X A - I) A^-1. It is taken as it is if p^T X A is this close to p^T,
// which in 170,000 small matrices with an error above the tolerance it never was.
constexpr double inverse_tolerance = 3e-8;

} // namespace graft
