#include "sampler/moves/line_sweep.hpp"

#include <array>
#include <numeric>

namespace graft {
namespace {

// Reductions keep a partial result in each of several lanes. The compiler would keep one vector of
// sums, and wait for each addition, and it does not vectorise minima at all.
struct VectorLanes : Cpu::Team {
  static constexpr int lanes = 8;
  using Partial = std::array<double, lanes>;

  template <class Body>
  static void across_lanes(int size, Body body) {
    int first = 0;
    for (; first + lanes <= size; first += lanes) {
#pragma omp simd
      for (int lane = 0; lane < lanes; ++lane)
        body(lane, first + lane);
    }
    for (; first < size; ++first)
      body(0, first);
  }

  static const double *fetch(ConstMatrix lines, int k) { return lines.row(k); }

  template <class Term>
  double sum(int size, Term term) const {
    Partial sums{};
    across_lanes(size, [&](int lane, int i) { sums[lane] += term(i); });
    return std::reduce(sums.begin(), sums.end());
  }

  template <class Term>
  Interval intersect(int size, Term term) const {
    Partial low;
    Partial high;
    low.fill(-infinity);
    high.fill(infinity);
    across_lanes(size, [&](int lane, int i) {
      const auto [from, to] = term(i);
      low[lane] = from > low[lane] ? from : low[lane];
      high[lane] = to < high[lane] ? to : high[lane];
    });
    return {std::reduce(low.begin(), low.end(), -infinity, Greatest{}),
            std::reduce(high.begin(), high.end(), infinity, Least{})};
  }

  template <class Attempt>
  double first_success(Attempt attempt) const {
    return graft::first_success(attempt);
  }
};

} // namespace

void sweep_lines(Cpu &cpu, const LineSweeps &sweeps) {
  cpu.for_each_team(sweeps.y.columns, [&](Cpu::Team /*team*/, size_t j) {
    std::vector<double> point(sweeps.y.rows);
    sweeps.run(VectorLanes{}, j, point.data());
  });
}

} // namespace graft
