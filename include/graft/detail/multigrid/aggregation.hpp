// Which unknowns merge into one of the next level. Each member depends strongly on one that is
// nearer the root, so a vector of low energy is nearly constant on an aggregate, whatever the
// coefficients.
#pragma once

#include <graft/detail/multigrid/planting.hpp>

namespace graft::detail {

// All members are public, as nvcc's lambdas require.
template <class Exec>
struct Aggregates {
  Aggregates(Exec &exec, const Couplings &a) { choose(exec, a); }

  void choose(Exec &exec, const Couplings &a) {
    Buffer<Exec, int> spare;
    int *root = storage.reserve(a.rows), *other = spare.reserve(a.rows);
    plant(exec, a, root);
    grow(exec, a, root, other, false);
    grow(exec, a, other, root, true);
    int *number = other;
    for_each_row(exec, a.rows, a.rows, [=] GRAFT_HOST_DEVICE(std::size_t i) {
      number[i] = root[i] == static_cast<int>(i) ? 1 : 0;
    });
    exec.running_sum(number, a.rows);
    size = a.rows > 0 ? download(exec, number + a.rows - 1, 1)[0] : 0;
    for_each_row(exec, a.rows, a.rows, [=] GRAFT_HOST_DEVICE(std::size_t i) {
      root[i] = root[i] >= 0 ? number[root[i]] - 1 : -1;
    });
    exec.synchronize();
  }

  // A free unknown joins its strongest neighbour's aggregate. If it finds none in the last pass, it
  // stands alone, unless it depends only on boundary values.
  static void grow(Exec &exec, const Couplings &a, const int *from, int *to, bool is_last) {
    for_each_row(exec, a.rows, a.entries, [=] GRAFT_HOST_DEVICE(std::size_t i) {
      int root = from[i], strongest = 0;
      bool is_moving = false;
      if (root < 0)
        for (int k = a.starts[i]; k < a.starts[i + 1]; ++k) {
          const std::size_t j = a.indices[k];
          const int mark = a.marks[k], theirs = j < a.rows ? from[j] : -1;
          const bool is_better = (theirs >= 0) & (mark > strongest);
          is_moving |= mark >= Mark::moving;
          strongest = is_better ? mark : strongest;
          root = is_better ? theirs : root;
        }
      to[i] = root < 0 && is_last && is_moving ? static_cast<int>(i) : root;
    });
  }

  // The aggregate of each unknown, or -1 if the smoother alone deals with it.
  const int *of() const { return storage.data(); }

  Buffer<Exec, int> storage;
  std::size_t size = 0;
};

} // namespace graft::detail
