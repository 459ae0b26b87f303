// Counts of the rows that bear on how multigrid is set up, and on how far it can be trusted.
#pragma once

#include <graft/detail/multigrid/level.hpp>

namespace graft::detail {

// Among some evenly spaced ones. A boundary value that has lost its row does not count.
template <class Exec, class Real, int S>
std::size_t count_unsymmetric_rows(Exec &exec, const Level<Exec, Real, S> &level) {
  const auto a = level.a;
  const auto w = level.weights();
  const auto wa = level.scaled().values;
  const int *diagonal = level.diagonal.data();
  const std::size_t spacing = a.rows / 1024 | 1;
  return count(exec, a.rows / spacing * S, [=] GRAFT_HOST_DEVICE(std::size_t item) -> std::size_t {
    const int i = static_cast<int>(item / S * spacing), lane = item % S;
    for (int k = a.starts[i]; k < a.starts[i + 1]; ++k)
      if (const std::size_t j = a.indices[k]; j < a.rows) {
        const int mirror = a.find(j, i);
        const Real gap = a.values(k, lane) - (mirror >= 0 ? a.values(mirror, lane) : 0);
        if (std::fabs(gap * w(i, lane)) > 1e-5F && wa(diagonal[j], lane) < 0.999F &&
            wa(diagonal[i], lane) < 0.999F)
          return 1;
      }
    return 0;
  });
}

template <class Exec>
std::size_t count_bits(Exec &exec, const std::uint8_t *flags, std::size_t size, int bit) {
  return count(exec, size, [=] GRAFT_HOST_DEVICE(std::size_t i) -> std::size_t {
    return (flags[i] & bit) != 0;
  });
}

// A row of diffusion adds up to zero or more. Its entries of the diagonal's sign are small, or else
// come from the shape of an element, and not from a constraint that a penalty enforces. A few rows
// may add up to less, where a boundary has taken such entries away.
template <class Exec, class Real, int S>
std::size_t count_rows_unlike_diffusion(Exec &exec, const Level<Exec, Real, S> &level) {
  const auto wa = level.scaled();
  const auto masses = level.masses();
  const int *diagonal = level.diagonal.data();
  Buffer<Exec, std::uint8_t> storage;
  std::uint8_t *is_unlike = storage.reserve(wa.rows);
  for_each_row(exec, wa.rows, wa.entries * S, [=] GRAFT_HOST_DEVICE(std::size_t i) {
    is_unlike[i] = 0;
    for (int lane = 0; lane < S; ++lane) {
      float sum = 0;
      for (int k = wa.starts[i]; k < wa.starts[i + 1]; ++k)
        sum += wa.values(k, lane);
      const float middle = wa.values(diagonal[i], lane), positive = (1 + sum) / 2 - middle;
      const bool is_short = sum < -1e-5F;
      bool is_odd = !(middle > 0 && sum > -0.1F) || (is_short && positive < 1e-3F);
      for (int k = wa.starts[i]; positive > 0.9F * middle && k < wa.starts[i + 1]; ++k)
        is_odd =
            is_odd || std::fabs(masses(i, lane)) > 1000 * std::fabs(masses(wa.indices[k], lane));
      is_unlike[i] |= (is_odd ? 1 : 0) | (is_short ? 2 : 0);
    }
  });
  const std::size_t short_rows = count_bits(exec, is_unlike, wa.rows, 2);
  return count_bits(exec, is_unlike, wa.rows, 1) + (8 * short_rows > wa.rows ? short_rows : 0);
}

// Rows with an entry that was strong when the aggregates were chosen, or on the lanes' average, and
// is now less than this share of the strongest in some lane.
template <class Exec, class Real, int S>
std::size_t count_broken_links(Exec &exec, const Level<Exec, Real, S> &level,
                               const std::uint8_t *marks, float share) {
  const auto wa = level.scaled();
  const int *diagonal = level.diagonal.data();
  return count(exec, marks != nullptr ? wa.rows * S : 0,
               [=] GRAFT_HOST_DEVICE(std::size_t item) -> std::size_t {
                 const int i = static_cast<int>(item / S), lane = item % S;
                 float strongest = 0, weakest = 1;
                 for (int k = wa.starts[i]; k < wa.starts[i + 1]; ++k) {
                   const float pull = -wa.values(k, lane), size = std::fabs(pull);
                   strongest = pull > strongest ? pull : strongest;
                   weakest = marks[k] != 0 && k != diagonal[i] && size < weakest ? size : weakest;
                 }
                 return weakest < share * strongest ? 1 : 0;
               });
}

// Rows with a very weak entry, or of a size far from that of the middle row.
template <class Exec, class Real, int S>
std::size_t count_contrasts(Exec &exec, const Level<Exec, Real, S> &level) {
  const auto wa = level.scaled();
  const auto w = level.weights();
  const int *diagonal = level.diagonal.data();
  return count(exec, wa.rows * S, [=] GRAFT_HOST_DEVICE(std::size_t item) -> std::size_t {
    const int i = static_cast<int>(item / S), lane = item % S;
    const Real ratio = w(i, lane) / w(wa.rows / 2, lane);
    bool has_contrast = wa.values(diagonal[i], lane) < 0.999F && !(ratio > 0.01F && ratio < 100);
    for (int k = wa.starts[i]; k < wa.starts[i + 1]; ++k)
      has_contrast = has_contrast || (wa.values(k, lane) < 0 && wa.values(k, lane) > -1e-4F);
    return has_contrast ? 1 : 0;
  });
}

// Those of a coarse level that are only rounding, or whose diagonal has lost its sign.
template <class Exec, class Real, int S>
std::size_t count_null_rows(Exec &exec, const Level<Exec, Real, S> &level) {
  const auto a = level.a;
  const auto masses = level.masses();
  const int *diagonal = level.diagonal.data();
  constexpr Real null = null_share<Real>;
  return count(exec, a.rows * S, [=] GRAFT_HOST_DEVICE(std::size_t k) -> std::size_t {
    return a.values(diagonal[k / S], k % S) / masses(k / S, k % S) > null ? 0 : 1;
  });
}

} // namespace graft::detail
