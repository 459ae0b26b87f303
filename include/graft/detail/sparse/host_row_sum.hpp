// A sparse row times a vector, on the CPU. Compilers keep these sums in registers only if they are
// written with vector types.
#pragma once

#include <graft/detail/scalars/packs.hpp>
#include <graft/detail/sparse/host_lanes.hpp>

#include <utility>

namespace graft::detail {

#ifdef __CUDACC__
constexpr bool has_packs = false;
#else
constexpr bool has_packs = true;
#endif

// AMD's cores follow entries of whole cache lines best by themselves, given the start of each row.
inline bool needs_every_prefetch([[maybe_unused]] std::size_t entry_bytes) {
#if defined(__x86_64__) && !defined(__CUDACC__)
  return entry_bytes < 64 || !__builtin_cpu_is("amd");
#else
  return true;
#endif
}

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
    constexpr int chains = packs <= 2 ? 2 : 1; // since each addition waits for the last
    typename Pack::Type totals[chains][packs] = {};
    prefetch_beyond(columns, 1);
    const bool is_each_fetched = needs_every_prefetch(S * sizeof(T));
    if (!is_each_fetched)
      prefetch_beyond(values.data, 1);
    const auto add = [&](int chain, std::size_t k) {
      const Real *factors = &x(columns[k], 0);
      GRAFT_UNROLL
      for (int p = 0; p < packs; ++p)
        add_products(
            totals[chain][p], &values(k, p * size),
            [&](std::size_t n) { return factors[std::size_t{size} * p + n]; },
            std::make_index_sequence<size>{});
    };
    std::size_t k = 0;
    for (; k + chains <= length; k += chains) {
      if (is_each_fetched)
        values.prefetch(k, chains);
      for (int chain = 0; chain < chains; ++chain)
        add(chain, k + chain);
    }
    if (chains > 1 && k < length)
      add(0, k);

    GRAFT_UNROLL
    for (int p = 0; p < packs; ++p)
      *reinterpret_cast<typename Pack::Unaligned *>(&sums[std::size_t{size} * p]) =
          // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): it mistakes the size of a pack
          chains > 1 ? totals[0][p] + totals[chains - 1][p] : totals[0][p];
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
