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
  double overall;     // max |d_i| / max |x_i|
  double worst;       // max |d_i / x_i|
  double spilled = 0; // max |d_i| / min |x_i|
};

// A step multiplies the error by about the first change, so nothing is gained after one this small.
constexpr Change last_change{1e-8, 1e-5};

// Whether the error that is left, the change times the rate of convergence, is small enough.
GRAFT_HOST_DEVICE inline bool is_last(double change, double before, double last) {
  return change * change <= last * last * (before < 1 ? before : 1) ||
         change <= last * last + rounding_share;
}

// The same for the rate that probes have found. The large components spill into the small ones.
GRAFT_HOST_DEVICE inline bool suits_rate(Change change, double rate) {
  return rate * (change.overall > rounding_share ? change.spilled : change.worst) <=
         last_change.worst * last_change.worst;
}

// From worst to best. A converged x is exact if its residual is also no more than rounding.
enum class Refined { failed, converged, exact };

// take_residual() returns whether all rows pass safely, and is_exact() whether that residual is all
// rounding. find_correction() solves for d, and correct() adds it. The last residual taken is the
// one to test.
template <class TakeResidual, class IsExact, class FindCorrection, class Correct>
GRAFT_HOST_DEVICE Refined refine(double rate, TakeResidual take_residual, IsExact is_exact,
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
        is_last(change.worst, last.worst, last_change.worst) && suits_rate(change, rate)) {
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

// A probe of sizes w misses by the most of |G p| / w, which is also about the rate of convergence.
// With an eigenvalue near 1, the chance of so small a miss is about the miss itself. Probes
// therefore go on until the product of their misses is this small.
constexpr double sure_chance = 1e-7;
// A matrix whose probes miss by more is singular but for rounding.
constexpr double most_miss = 1.0 / 64;

// So may one be that misses by more than this, if its diagonal is a rounded sum of so many terms.
// Their errors can add up, while those of A p average out over the rows.
GRAFT_HOST_DEVICE inline double safe_miss(double rows, double terms) {
  return std::fmin(std::fmax(0.1 / (terms * std::sqrt(rows)), sure_chance), most_miss);
}

// Far from underflow.
constexpr double least_term = 0x1p-900;

// The first probes are even, with w = 1, and suit most matrices. They vouch for x if the rows of
// A p, times the size of x, stay above least_term. Otherwise graded probes follow. They have the
// sizes that the error of x may have, and so take no notice of the scales of the columns.
struct ProbeRule {
  int most_probes;
  // After a failure w is raised to this multiple of |G p|, and to this share of the largest |x|.
  double widening, floor;
  double least_size; // of w, where x is not 0
};

constexpr ProbeRule quick_probes{8, 1e10, 1e-60, least_term};
constexpr ProbeRule patient_probes{32, 1e3, 0, 0x1p-1022};

GRAFT_HOST_DEVICE inline double graded_size(ProbeRule rule, double x, double correction) {
  const double size = 0x1p-53 * std::fabs(x) + std::fabs(correction);
  return size + (x != 0 ? rule.least_size : least_term);
}

// e = d + G e, where e is about as large as the probe. One probe's |G p| can be small by chance.
GRAFT_HOST_DEVICE inline double error_bound(double first_size, double missed) {
  return first_size + 1e4 * missed;
}

// The worst miss of a run of probes that is sure and stays below the limit; infinite if there is
// none. probe(number) returns the next miss after the first. widen() raises the sizes after a
// failure, and returns whether they still allow an accurate x.
template <class Probe, class Widen>
GRAFT_HOST_DEVICE double find_rate(ProbeRule rule, double limit, double first_miss, Probe probe,
                                   Widen widen) {
  double rate = first_miss < limit ? first_miss : 0;
  double chance = first_miss < limit ? first_miss : 1;
  for (int number = 1; number <= rule.most_probes && chance > sure_chance; ++number) {
    const double miss = probe(number);
    if (!(miss < limit) && !widen())
      break;
    rate = miss < limit ? std::fmax(rate, miss) : 0;
    chance = miss < limit ? chance * miss : 1;
  }
  return chance <= sure_chance ? rate : HUGE_VAL;
}

// An inverse X has the error (X A - I) A^-1. It is taken as it is if p^T X A is this close to p^T,
// which in 170,000 small matrices with an error above the tolerance it never was.
constexpr double inverse_tolerance = 3e-8;

} // namespace graft
