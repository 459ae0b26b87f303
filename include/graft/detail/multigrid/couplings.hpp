// Which entries of a matrix are strong enough for their unknowns to merge.
#pragma once

#include <graft/sparse.hpp>

#include <cmath>
#include <cstdint>

namespace graft::detail {

// An entry's mark is 0 if it is weak. Otherwise it ranks the entry: its low bits hold the strength.
struct Mark {
  static constexpr std::uint8_t strongest = 63,
                                moving =
                                    64, // the neighbour depends on others, unlike a boundary value
      mutual = 128; // and the entry would be strong in its row too, so no jump lies between them
};

// For a kernel to capture. Columns beyond the rows belong to other ranks.
struct Couplings : PatternView {
  const std::uint8_t *marks;

  GRAFT_HOST_DEVICE bool is_link(int k) const { return marks[k] >= Mark::mutual; }
};

// The unknowns whose strong neighbours all belong to other ranks.
template <class Exec>
std::size_t count_stranded(Exec &exec, const Couplings &a) {
  return count(exec, a.rows, [=] GRAFT_HOST_DEVICE(std::size_t i) -> std::size_t {
    bool has_ghost = false;
    for (int k = a.starts[i]; k < a.starts[i + 1]; ++k)
      if (a.marks[k] >= Mark::moving) {
        if (static_cast<std::size_t>(a.indices[k]) < a.rows)
          return 0;
        has_ghost = true;
      }
    return has_ghost ? 1 : 0;
  });
}

// The strength of a_ij is -a_ij / a_ii as a share of the largest in its row and field, averaged
// over the lanes. One that is unusable in this row, or whose diagonal dominates it by far, has no
// say. Unknowns of different fields, such as the components of a displacement, never merge.
template <class Exec, class Real, int S>
Buffer<Exec, std::uint8_t> mark_couplings(Exec &exec, SparseLanes<Real, S> a, const int *diagonal,
                                          const int *fields, double threshold) {
  Buffer<Exec, Real> storage;
  const LaneView<Real, S> scales{storage.reserve(a.rows * S)}; // -1 / the strongest entry, or 0
  for_each_row(exec, a.rows, a.entries * S, [=] GRAFT_HOST_DEVICE(std::size_t i) {
    constexpr auto dominant = static_cast<Real>(0.8);
    for (int lane = 0; lane < S; ++lane) {
      const Real middle = a.values(diagonal[i], lane), sign = middle < 0 ? 1 : -1;
      Real size = 0, largest = 0;
      for (int k = a.starts[i]; k < a.starts[i + 1]; ++k) {
        const bool is_kin = fields == nullptr || fields[a.indices[k]] == fields[i];
        const Real pull = is_kin ? sign * a.values(k, lane) : 0;
        size += std::fabs(a.values(k, lane));
        largest = pull > largest ? pull : largest;
      }
      const bool has_say =
          middle != 0 && std::fabs(middle) < dominant * size && largest > 0 && 0 * size == 0;
      scales(i, lane) = has_say ? sign / largest : 0;
    }
  });
  Buffer<Exec, std::uint8_t> result;
  std::uint8_t *marks = result.reserve(a.entries);
  const auto least = static_cast<Real>(threshold);
  for_each_row(exec, a.rows, a.entries * S, [=] GRAFT_HOST_DEVICE(std::size_t i) {
    // Copies, which a store of bytes cannot be thought to change.
    const auto m = a;
    const auto scale = scales;
    const int *field = fields;
    std::uint8_t *mark = marks;
    Real voters = 0;
    for (int lane = 0; lane < S; ++lane)
      voters += scale(i, lane) != 0 ? 1 : 0;
    const Real share = voters > 1 ? 1 / voters : 1, needed = least / share;
    for (int k = m.starts[i], end = m.starts[i + 1]; k < end; ++k) {
      const std::size_t j = m.indices[k];
      const bool is_own = j < m.rows;
      Real here = 0, there = 0;
      for (int lane = 0; lane < S; ++lane) {
        const Real entry = m.values(k, lane), ours = entry * scale(i, lane),
                   theirs = std::fabs(entry * scale(is_own ? j : i, lane));
        here += S == 1 || ours > 0 ? ours : 0;
        there += S == 1 ? theirs : ours > 0 ? (theirs < 1 ? theirs : 1) : 0;
      }
      const bool is_strong = (here >= needed) & (field == nullptr || field[j] == field[i]);
      const int rank = static_cast<int>((is_strong ? here : 0) * share * (Mark::strongest - 1)) + 1;
      mark[k] =
          static_cast<std::uint8_t>(is_strong * (rank | (there > 0) * Mark::moving |
                                                 (is_own & (there >= needed)) * Mark::mutual));
    }
    mark[diagonal[i]] = 1;
  });
  exec.synchronize();
  return result;
}

} // namespace graft::detail
