// Products of sparse matrices whose S lanes share a pattern, on the CPU.
#pragma once

#include <graft/detail/host_lanes.hpp>
#include <graft/detail/pattern.hpp>

namespace graft::detail {

template <class T, int S>
struct SparseLanes : PatternView {
  LaneView<T, S> values;
};

template <class Real, int S>
struct Store {
  LaneView<Real, S> y;

  GRAFT_HOST_DEVICE void operator()(std::size_t i, int lane, Real sum) const { y(i, lane) = sum; }
};

// Calls finish(i, lane, (A x)_i), which must not write x.
template <int S, class T, class Real, class Finish>
void multiply_rows(const LaneLoops<Cpu, S> &loops, SparseLanes<T, S> a, LaneView<Real, S> x,
                   Finish finish) {
  // Narrow scalars need several sums, since each addition waits for the last.
  constexpr int chains = S * sizeof(Real) > 64 ? 1 : S * sizeof(Real) > 32 ? 2 : 4;
  loops.share(a.rows, a.entries, [=](std::size_t first, std::size_t last) {
    const typename LaneLoops<Cpu, S>::Own own;
    for (std::size_t i = first; i < last; ++i) {
      std::remove_const_t<Real> sums[chains][S] = {};
      const auto add = [&](int chain, std::size_t k) {
        const std::size_t column = a.indices[k];
        own.each([&](int lane) { sums[chain][lane] += a.values(k, lane) * x(column, lane); });
      };
      const std::size_t end = a.starts[i + 1];
      std::size_t k = a.starts[i];
      for (; k + chains <= end; k += chains)
        for (int chain = 0; chain < chains; ++chain)
          add(chain, k + chain);
      for (; k < end; ++k)
        add(0, k);
      for (int chain = 1; chain < chains; ++chain)
        own.each([&](int lane) { sums[0][lane] += sums[chain][lane]; });
      own.each([&](int lane) { finish(i, lane, sums[0][lane]); });
    }
  });
}

// The values of C = A B, whose pattern is that of the product.
template <int S, class A, class B, class Real>
void multiply_matrices(const LaneLoops<Cpu, S> &loops, SparseLanes<A, S> a, SparseLanes<B, S> b,
                       SparseLanes<Real, S> c) {
  loops.share(a.rows, a.entries + c.entries, [=](std::size_t first, std::size_t last) {
    const typename LaneLoops<Cpu, S>::Own own;
    Buffer<Cpu, Real> storage;
    const LaneView<Real, S> row{storage.reserve(c.columns * S)};
    std::fill_n(row.data, c.columns * S, Real{});
    for (std::size_t i = first; i < last; ++i) {
      for (int k = a.starts[i]; k < a.starts[i + 1]; ++k) {
        Real factor[S];
        own.each([&](int lane) { factor[lane] = a.values(k, lane); });
        for (int m = b.starts[a.indices[k]], end = b.starts[a.indices[k] + 1]; m < end; ++m) {
          const std::size_t column = b.indices[m];
          own.each([&](int lane) { row(column, lane) += factor[lane] * b.values(m, lane); });
        }
      }
      for (int k = c.starts[i]; k < c.starts[i + 1]; ++k) {
        const std::size_t column = c.indices[k];
        own.each([&](int lane) {
          c.values(k, lane) = row(column, lane);
          row(column, lane) = 0;
        });
      }
    }
  });
}

} // namespace graft::detail
