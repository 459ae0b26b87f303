// A rank's rows as multigrid takes them: the local part of each, and then the remote part, whose
// columns follow the rank's own.
#pragma once

#include <graft/detail/sparse/ghosts.hpp>
#include <graft/detail/sparse/halo.hpp>

namespace graft::detail {

// All members are public, as nvcc's lambdas require.
template <class Exec, class Scalar>
struct JoinedRows {
  // All ranks call this together. The values are not yet set.
  JoinedRows(Exec &exec, const Ranks &ranks, const PatternView &local, const RemoteRows &remote)
      : numbering(ranks, local.rows), pattern(local.rows, local.rows + remote.ghosts.size()) {
    for (const std::int64_t ghost : remote.ghosts)
      numbering.local(ghost);
    std::vector<int> starts(local.rows + 1);
    for (std::size_t k = 0; k < remote.rows.size(); ++k)
      starts[remote.rows[k] + 1] = remote.pattern.starts[k + 1] - remote.pattern.starts[k];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    far = {exec, {remote.ghosts.size(), std::move(starts), remote.pattern.indices}};
    join_patterns(exec, local);
    values.reserve(pattern.entries);
  }

  void join_patterns(Exec &exec, const PatternView &near) {
    const PatternView far = this->far;
    int *lengths = pattern.lengths();
    for_each_row(exec, near.rows, near.rows, [=] GRAFT_HOST_DEVICE(std::size_t i) {
      lengths[i] = near.starts[i + 1] - near.starts[i] + far.starts[i + 1] - far.starts[i];
    });
    join(exec, near, near.indices, far.indices, pattern.allot(exec));
    int *indices = pattern.index_storage.data();
    for_each_row(exec, near.rows, near.rows, [=] GRAFT_HOST_DEVICE(std::size_t i) {
      for (int k = far.starts[i]; k < far.starts[i + 1]; ++k)
        indices[near.starts[i + 1] + k] += static_cast<int>(near.rows);
    });
    exec.synchronize();
  }

  template <class T>
  void join(Exec &exec, const PatternView &near, const T *of_near, const T *of_far, T *to) const {
    const PatternView far = this->far;
    for_each_row(exec, near.rows, near.entries, [=] GRAFT_HOST_DEVICE(std::size_t i) {
      for (int k = near.starts[i]; k < near.starts[i + 1]; ++k)
        to[far.starts[i] + k] = of_near[k];
      for (int k = far.starts[i]; k < far.starts[i + 1]; ++k)
        to[near.starts[i + 1] + k] = of_far[k];
    });
  }

  SparseView<Scalar> take_values(Exec &exec, const SparseView<Scalar> &local,
                                 const Scalar *remote) {
    join<Scalar>(exec, local, local.values, remote, values.data());
    return {pattern, values.data()};
  }

  Numbering numbering;
  PatternOn<Exec> pattern, far; // the remote part, with its empty rows too
  Buffer<Exec, Scalar> values;
};

} // namespace graft::detail
