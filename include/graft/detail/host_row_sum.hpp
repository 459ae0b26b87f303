// A sparse row times a vector, on the CPU. Compilers keep these sums in registers only if they are
// written with vector types.
#pragma once

#include <graft/detail/host_lanes.hpp>
#include <graft/detail/packs.hpp>

#include <utility>

namespace graft::detail {

#ifdef __CUDACC__
constexpr bool has_packs = false;
#else
constexpr bool has_packs = true;
#endif

// sum += values[n] x(n), for each place n of a pack
template <class Pack, class T, class X, std::size_t... n>
void add_products(Pack &sum, const T *values, X x, std::index_sequence<n...> /*places*/) {
  sum += Pack{values[n]...} * Pack{x(n)...};
}

// Both set sums[lane] to the sum over k < length of values(k, lane) x(columns[k], lane). With one
// lane, a pack holds neighbouring entries.
template <class T, class Real>
void sum_row(LaneView<const T, 1> values, const int *columns, std::size_t length,
             LaneView<const Real, 1> x, Real (&sums)[1]) {
  constexpr std::size_t size = 4;
  const std::size_t packed = length / size * size;
  Real rest = 0;
  for (std::size_t k = has_packs ? packed : 0; k < length; ++k)
    rest += values(k, 0) * x(columns[k], 0);
  if constexpr (has_packs) {
    typename scalars::PackOf<Real, size>::Type total{};
    for (std::size_t k = 0; k < packed; k += size)
      add_products(
          total, &values(k, 0), [&](std::size_t n) { return x(columns[k + n], 0); },
          std::make_index_sequence<size>{});
    rest += (total[0] + total[2]) + (total[1] + total[3]);
  }
  sums[0] = rest;
}

template <int S, class T, class Real>
void sum_row(LaneView<const T, S> values, const int *columns, std::size_t length,
             LaneView<const Real, S> x, Real (&sums)[S]) {
  constexpr int size = std::min(scalars::pack_size<Real>, S >= 8   ? 8
                                                          : S >= 4 ? 4
                                                                   : 2),
                packs = has_packs ? S / size : 0;
  if constexpr (packs > 0) {
    using Pack = scalars::PackOf<Real, size>;
    typename Pack::Type totals[packs] = {};
    for (std::size_t k = 0; k < length; ++k) {
      const Real *factors = &x(columns[k], 0);
      values.prefetch(k);
      GRAFT_UNROLL
      for (int p = 0; p < packs; ++p)
        add_products(
            totals[p], &values(k, p * size), [&](std::size_t n) { return factors[p * size + n]; },
            std::make_index_sequence<size>{});
    }
    GRAFT_UNROLL
    for (int p = 0; p < packs; ++p)
      *reinterpret_cast<typename Pack::Unaligned *>(sums + p * size) = totals[p];
    // Otherwise GCC may take the packs apart in place, and keep them in memory all along the row.
    asm("" : "+m"(sums));
  }
  for (int lane = packs * size; lane < S; ++lane) {
    Real sum = 0;
    for (std::size_t k = 0; k < length; ++k)
      sum += values(k, lane) * x(columns[k], lane);
    sums[lane] = sum;
  }
}

} // namespace graft::detail
