// Products of sparse matrices whose S lanes share a pattern, on the CPU.
#pragma once

#include <graft/detail/sparse/host_row_sum.hpp>
#include <graft/detail/sparse/pattern.hpp>

namespace graft::detail {

template <class T, int S>
struct SparseLanes : PatternView {
  LaneView<T, S> values;
};

template <class Exec, class T, int S>
struct OwnedLanes {
  OwnedLanes() = default;
  explicit OwnedLanes(PatternOn<Exec> made) : pattern(std::move(made)) {
    values.matrix(pattern.entries, S);
  }

  SparseLanes<T, S> view() const { return {pattern, {values.data()}}; }

  PatternOn<Exec> pattern;
  Buffer<Exec, T> values;
};

// body(i) for each i below size, where all of them together take about `steps`.
template <class Body>
void for_each_row(Cpu &exec, std::size_t size, std::size_t steps, const Body &body) {
  LaneLoops<Cpu, 1>(exec).for_each_item(size, steps, [=](std::size_t i, auto /*own*/) { body(i); });
}

template <class Real, int S>
struct Store {
  LaneView<Real, S> y;

  GRAFT_HOST_DEVICE void operator()(std::size_t i, int lane, Real sum) const { y(i, lane) = sum; }
};

template <int S, class T, class Real, class Finish>
void multiply_range(const SparseLanes<T, S> &a, LaneView<Real, S> x, const Finish &finish,
                    std::size_t first, std::size_t last, bool is_first_pass = true) {
  for (std::size_t i = first; i < last; ++i) {
    const std::size_t start = a.starts[i], length = a.starts[i + 1] - start;
    if (S == 1 && is_first_pass) { // wider values are fetched entry by entry
      prefetch_beyond(a.indices + start, length);
      a.values.prefetch(start, length);
    }
    using Sums = std::remove_const_t<Real>[S];
    const auto sum_into = [&](Sums &sums) {
      sum_row(LaneView<const T, S>{a.values.data + start * S}, a.indices + start, length,
              x.as_const(), sums);
    };
    if constexpr (std::is_same_v<Finish, Store<std::remove_const_t<Real>, S>>) {
      sum_into(reinterpret_cast<Sums &>(finish.y(i, 0)));
    } else {
      Sums sums;
      sum_into(sums);
      typename LaneLoops<Cpu, S>::Own{}.each([&](int lane) { finish(i, lane, sums[lane]); });
    }
  }
}

// Calls finish(i, lane, (A x)_i), which must not write x.
template <int S, class Rows, class Real, class Finish>
void multiply_rows(const LaneLoops<Cpu, S> &loops, Rows a, LaneView<Real, S> x, Finish finish) {
  loops.share(a.rows, a.entries, [=](std::size_t first, std::size_t last) {
    multiply_range(a, x, finish, first, last);
  });
}

// multiply_rows(loops, a, sweeps[s].x, sweeps[s]) for each s < count, in order. No entry of A is
// further than `bandwidth` from the diagonal, so on one thread each sweep can follow the last at
// that distance, and find the rows of A still in the cache.
template <int S, class Rows, class Sweep>
void sweep_rows(const LaneLoops<Cpu, S> &loops, Rows a, std::size_t bandwidth, const Sweep *sweeps,
                int count) {
  if (loops.parts(a.rows, a.entries) > 1) {
    for (int s = 0; s < count; ++s)
      multiply_rows(loops, a, sweeps[s].x, sweeps[s]);
    return;
  }
  run_vectorised([=] {
    constexpr std::size_t rows_at_once = S == 1 ? 64 : S < 16 ? 16 / S : 1;
    for (std::size_t front = 0; front < a.rows + (count - 1) * bandwidth; front += rows_at_once)
      for (int s = 0; s < count; ++s) {
        const auto behind = [&](std::size_t row) {
          return std::min(row - std::min(row, s * bandwidth), a.rows);
        };
        const Sweep sweep = sweeps[s];
        multiply_range(a, sweep.x, sweep, behind(front), behind(front + rows_at_once), s == 0);
      }
  });
}

} // namespace graft::detail
