// Chooses the roots of the aggregates. An unknown may become a root if it has links, and it and all
// that it links to are free. root[i] then names it for all of those, and is -1 for the others.
#pragma once

#include <graft/detail/multigrid/couplings.hpp>
#include <graft/detail/scramble.hpp>

namespace graft::detail {

GRAFT_HOST_DEVICE inline bool may_plant(const Couplings &a, const int *root, std::size_t i) {
  if (root[i] >= 0)
    return false;
  bool has_link = false;
  for (int k = a.starts[i]; k < a.starts[i + 1]; ++k)
    if (a.is_link(k)) {
      if (root[a.indices[k]] >= 0)
        return false;
      has_link = true;
    }
  return has_link;
}

GRAFT_HOST_DEVICE inline void plant_at(const Couplings &a, int *root, std::size_t i) {
  root[i] = static_cast<int>(i);
  for (int k = a.starts[i]; k < a.starts[i + 1]; ++k)
    if (a.is_link(k))
      root[a.indices[k]] = static_cast<int>(i);
}

// In order, which packs the aggregates tightly.
inline void plant(Cpu & /*exec*/, const Couplings &a, int *root) {
  std::fill_n(root, a.rows, -1);
  for (std::size_t i = 0; i < a.rows; ++i)
    if (may_plant(a, root, i))
      plant_at(a, root, i);
}

#ifdef __CUDACC__
// In rounds. Each candidate bids for its unknowns, and is planted if it wins them all.
template <class Exec>
void plant(Exec &exec, const Couplings &a, int *root) {
  constexpr std::size_t fewest_rows = 1 << 15; // for which the rounds beat one core
  if (a.rows < fewest_rows) {
    const Pattern pattern = download(exec, a);
    const std::vector<std::uint8_t> marks = download(exec, a.marks, a.entries);
    std::vector<int> roots(a.rows);
    Cpu cpu;
    plant(cpu, {pattern.view(), marks.data()}, roots.data());
    exec.copy(as_row(roots.data(), a.rows), as_row(root, a.rows));
    return exec.synchronize();
  }
  using Bid = unsigned long long;
  Buffer<Exec, Bid> best_storage;
  Buffer<Exec, std::uint8_t> candidate_storage;
  Bid *best = best_storage.reserve(a.rows);
  std::uint8_t *is_candidate = candidate_storage.reserve(a.rows);
  exec.for_each(a.rows, [=] __device__(std::size_t i) {
    root[i] = -1;
    best[i] = 0;
    is_candidate[i] = 1;
  });
  for (Bid round = 1;; ++round) {
    exec.for_each(a.rows, [=] __device__(std::size_t i) {
      if (is_candidate[i] == 0 || (is_candidate[i] = may_plant(a, root, i)) == 0)
        return;
      const Bid bid = round << 32 | scramble(i);
      atomicMax(best + i, bid);
      for (int k = a.starts[i]; k < a.starts[i + 1]; ++k)
        if (a.is_link(k))
          atomicMax(best + a.indices[k], bid);
    });
    if (count(exec, a.rows,
              [=] GRAFT_HOST_DEVICE(std::size_t i) -> std::size_t { return is_candidate[i]; }) == 0)
      return;
    exec.for_each(a.rows, [=] __device__(std::size_t i) {
      const Bid bid = round << 32 | scramble(i);
      if (is_candidate[i] == 0 || best[i] != bid)
        return;
      for (int k = a.starts[i]; k < a.starts[i + 1]; ++k)
        if (a.is_link(k) && best[a.indices[k]] != bid)
          return;
      plant_at(a, root, i);
    });
  }
}
#endif

} // namespace graft::detail
