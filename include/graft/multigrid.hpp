// Smoothed-aggregation multigrid: a preconditioner for <graft/krylov.hpp>, for matrices like those
// of diffusion and elasticity. It takes the scalar types of <graft/sparse.hpp>, on either executor.
// The lanes of an ensemble share their aggregates and nothing else.
#pragma once

#include <graft/detail/exact.hpp>

GRAFT_REQUIRE_EXACT
GRAFT_BEGIN_EXACT

#include <graft/detail/multigrid/cycle.hpp>
#include <graft/detail/multigrid/joined_rows.hpp>
#include <graft/multigrid_options.hpp>
#include <graft/sparse.hpp>

namespace graft {

template <class Exec, class Scalar>
class DistributedMatrix;

template <class Exec, class Scalar>
class Multigrid {
public:
  // Chooses the aggregates from a's present values, and is then ready to apply. The executor and a
  // must outlive it. It throws if no lane is usable or a cannot be coarsened.
  Multigrid(Exec &exec, SparseMatrix<Exec, Scalar> &a, const MultigridOptions &options = {})
      : Multigrid(exec, a.view(), {}, options) {}

  // With levels that span the ranks. All of them make it, update it and apply it together, and if
  // it throws on one it throws on all. The near-null vectors are split as the rows are.
  Multigrid(Exec &exec, DistributedMatrix<Exec, Scalar> &a, const MultigridOptions &options = {})
      : Multigrid(exec, a.local().view(), a.remote(), options) {}

  // Both of those come to this.
  Multigrid(Exec &exec, SparseView<Scalar> local, const detail::RemotePart<Scalar> &remote,
            const MultigridOptions &options)
      : local_(local), remote_values_(remote.values), ranks_(remote.ranks) {
    ranks_.together([&] {
      if (ranks_.size() == 1 || is_too_scattered(local, remote)) {
        hierarchy_ = std::make_unique<Hierarchy>(exec, local,
                                                 detail::Numbering(Ranks(), local.rows), options);
      } else {
        joined_ = std::make_unique<JoinedRows>(exec, ranks_, local, *remote.rows);
        hierarchy_ = std::make_unique<Hierarchy>(
            exec, joined_->take_values(exec, local, remote.values), joined_->numbering, options);
      }
      work_.reserve(work_size());
    });
  }

  // Takes a's new values, and keeps the aggregates. A lane's status is GRAFT_SUCCESS,
  // GRAFT_NOT_FINITE, or GRAFT_SINGULAR for a zero on the diagonal.
  std::array<graft_status, LanesOf<Scalar>::count> update() {
    std::array<graft_status, LanesOf<Scalar>::count> statuses{};
    ranks_.together([&] {
      if (joined_)
        joined_->take_values(hierarchy_->loops.exec, local_, remote_values_);
      statuses = hierarchy_->update();
    });
    return statuses;
  }

  // Queues one V-cycle, x = M b, for vectors in the executor's memory that do not overlap. It does
  // not read a, which may have changed since the last update.
  void apply(const Scalar *b, Scalar *x) { apply(b, x, work_.data()); }

  // The same with the caller's workspace of work_size() scalars, so that cycles can share streams.
  void apply(const Scalar *b, Scalar *x, Scalar *work) const { Cycle{*hierarchy_}.run(b, x, work); }
  std::size_t work_size() const { return Cycle{*hierarchy_}.work_size(); }

  // For KrylovSystem::is_preconditioner_near, with the values of the last update.
  bool is_near_inverse() const {
    bool is_near = false;
    ranks_.together(
        [&] { is_near = (joined_ || ranks_.size() == 1) && hierarchy_->is_near_inverse(); });
    return is_near;
  }

  // Whether the couplings that were strong on this rank when the aggregates were chosen still are.
  // If not, a new Multigrid would converge faster.
  bool fits_values() const { return hierarchy_->fits_values(); }

  struct LevelSize {
    std::size_t rows, entries;
  };

  // From the finest to the coarsest, as this rank holds them.
  std::vector<LevelSize> levels() const {
    std::vector<LevelSize> sizes;
    sizes.reserve(hierarchy_->levels.size());
    for (const auto &level : hierarchy_->levels)
      sizes.push_back({level.a.rows, level.a.entries});
    return sizes;
  }

private:
  using Hierarchy = detail::Hierarchy<Exec, Scalar>;
  using JoinedRows = detail::JoinedRows<Exec, Scalar>;
  using Cycle = detail::Cycle<Exec, Scalar>;

  // If couplings mostly cross ranks, every rank ends up with the whole matrix. Where that is large,
  // each keeps to its own block instead.
  bool is_too_scattered(const SparseView<Scalar> &local,
                        const detail::RemotePart<Scalar> &remote) const {
    const std::size_t near = detail::total_over(ranks_, local.entries),
                      far = detail::total_over(ranks_, remote.rows->pattern.indices.size());
    return near + far > 5'000'000 && 2 * far > near;
  }

  SparseView<Scalar> local_;
  const Scalar *remote_values_;
  Ranks ranks_;
  std::unique_ptr<JoinedRows> joined_;
  std::unique_ptr<Hierarchy> hierarchy_;
  Buffer<Exec, Scalar> work_;
};

} // namespace graft

GRAFT_END_EXACT
