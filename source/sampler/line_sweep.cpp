#include "sampler/line_sweep.hpp"

namespace graft {
namespace {

struct VectorLanes : Cpu::Team {
  static const double *fetch(ConstMatrix lines, int k) { return lines.row(k); }

  template <class Term>
  Interval intersect(int size, Term term) const {
    double low = -infinity;
    double high = infinity;
#pragma omp simd reduction(max : low) reduction(min : high)
    for (int i = 0; i < size; ++i) {
      const Interval interval = term(i);
      low = Greatest{}(low, interval.low);
      high = Least{}(high, interval.high);
    }
    return {low, high};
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
