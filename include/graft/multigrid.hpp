// Smoothed-aggregation multigrid: a preconditioner for <graft/krylov.hpp>, for matrices like those
// of diffusion. It takes the scalar types of <graft/sparse.hpp>, on either executor. The lanes of
// an ensemble share their aggregates and nothing else.
#pragma once

#include <graft/detail/exact.hpp>

GRAFT_REQUIRE_EXACT
GRAFT_BEGIN_EXACT

#include <graft/detail/multigrid/hierarchy.hpp>
#include <graft/multigrid_options.hpp>
#include <graft/sparse.hpp>

namespace graft {

template <class Exec, class Scalar>
class Multigrid {
public:
  // Chooses the aggregates from a's present values, and is then ready to apply. The executor and a
  // must outlive it. It throws if no lane is usable or a cannot be coarsened.
  Multigrid(Exec &exec, SparseMatrix<Exec, Scalar> &a, const MultigridOptions &options = {})
      : hierarchy_(exec, a.view(), options) {
    work_.reserve(hierarchy_.work_size());
  }

  // Takes a's new values, and keeps the aggregates. A lane's status is GRAFT_SUCCESS,
  // GRAFT_NOT_FINITE, or GRAFT_SINGULAR for a zero on the diagonal.
  std::array<graft_status, LanesOf<Scalar>::count> update() { return hierarchy_.update(); }

  // Queues one V-cycle, x = M b, for vectors in the executor's memory that do not overlap. It does
  // not read a, which may have changed since the last update.
  void apply(const Scalar *b, Scalar *x) { hierarchy_.cycle(b, x, work_.data()); }

  struct LevelSize {
    std::size_t rows, entries;
  };

  // From the finest to the coarsest.
  std::vector<LevelSize> levels() const {
    std::vector<LevelSize> sizes;
    sizes.reserve(hierarchy_.levels.size());
    for (const auto &level : hierarchy_.levels)
      sizes.push_back({level.a.rows, level.a.entries});
    return sizes;
  }

private:
  detail::Hierarchy<Exec, Scalar> hierarchy_;
  Buffer<Exec, Scalar> work_;
};

} // namespace graft

GRAFT_END_EXACT
