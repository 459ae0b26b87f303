// The levels of multigrid, and the V-cycle through them.
#pragma once

#include <graft/detail/multigrid/checks.hpp>

#include <optional>

namespace graft::detail {

// Steps x += omega W (b - A x) with these omegas make the Chebyshev polynomial that damps the upper
// part of the spectrum of W A.
template <class Real>
std::vector<Real> chebyshev_steps(int count) {
  const double pi = std::acos(-1.0), lowest = 0.25;
  std::vector<Real> omegas(count);
  for (int k = 0; k < count; ++k)
    omegas[k] =
        static_cast<Real>(2 / (1 + lowest + (1 - lowest) * std::cos(pi * (k + 0.5) / count)));
  return omegas;
}

// All members are public, as nvcc's lambdas require.
template <class Exec, class Scalar>
struct Hierarchy {
  using Real = typename LanesOf<Scalar>::Real;
  static constexpr int S = LanesOf<Scalar>::count;
  using Level = ScaledRows<Exec, Real, S>;
  using Coarsest = CoarseInverse<Exec, Real, S>;
  using Vector = LaneView<Real, S>;
  using ConstVector = LaneView<const Real, S>;

  // A level's strengths come from its values, so the symbolic and numeric parts take turns.
  Hierarchy(Exec &exec, SparseView<Scalar> a, const MultigridOptions &options)
      : loops(exec), faults(exec, a.rows) {
    require_sound(options, a);
    omegas = chebyshev_steps<Real>(options.smoothing_steps);
    Pattern pattern = download(exec, a);
    levels.emplace_back(exec, lanes_of(a), pattern).update(loops);
    faults.require_usable_lane(levels[0]);
    std::vector<int> fields(a.rows);
    for (std::size_t i = 0; i < a.rows; ++i)
      fields[i] = static_cast<int>(i % options.fields);
    const std::size_t most_entries = std::min<std::size_t>(16 * a.entries + 100000, INT_MAX);
    while (pattern.rows() > Coarsest::most_rows) {
      const Couplings couplings{pattern, fields, levels.back().strengths(exec, fields),
                                options.strength_threshold};
      const Aggregates aggregates(couplings);
      if (aggregates.count() == 0) {
        if (levels.size() == 1)
          require_dominance(couplings);
        return;
      }
      transfers.emplace_back(exec, pattern, Interpolation(couplings, aggregates), most_entries)
          .update(loops, levels.back());
      levels.emplace_back(exec, transfers.back().coarse.view(), pattern).update(loops);
      fields = aggregates.fields();
    }
    coarsest.emplace(exec, pattern.rows()).update(loops, levels.back());
  }

  std::array<graft_status, S> update() {
    for (std::size_t l = 0; l < levels.size(); ++l) {
      levels[l].update(loops);
      if (l < transfers.size())
        transfers[l].update(loops, levels[l]);
    }
    if (coarsest)
      coarsest->update(loops, levels.back());
    return faults.statuses(levels[0]);
  }

  // In scalars. A level has a spare vector, and a coarse one also its b and x.
  std::size_t work_size() const {
    std::size_t size = levels[0].a.rows;
    for (std::size_t l = 1; l < levels.size(); ++l)
      size += 3 * levels[l].a.rows;
    return size;
  }

  // A level's vectors. A smoothing step writes next, which then changes places with x.
  struct Stage {
    ConstVector b;
    Vector x, next;
  };

  // next = x + omega W (b - A x), or the residual b - A x if omega is zero.
  struct Sweep : Stage {
    Vector w;
    Real omega;

    GRAFT_HOST_DEVICE void operator()(std::size_t i, int lane, Real scaled_product) const {
      const Real change = w(i, lane) * this->b(i, lane) - scaled_product;
      this->next(i, lane) = omega != 0 ? this->x(i, lane) + omega * change : change / w(i, lane);
    }
  };

  // x = M b
  void cycle(const Scalar *b, Scalar *x, Scalar *work) const {
    std::array<Stage, 32> stages{}; // a level has at most half the rows of the one before
    stages[0] = {lanes_of(b), lanes_of(work), lanes_of(x)}; // the changes are odd in number
    work += levels[0].a.rows;
    const std::size_t last = transfers.size();
    start(stages[0]);
    for (std::size_t l = 0; l < last; ++l) {
      const std::size_t n = levels[l + 1].a.rows;
      stages[l + 1] = {lanes_of(work).as_const(), lanes_of(work + n), lanes_of(work + 2 * n)};
      smooth(l, stages[l], true);
      descend(l, stages[l].next, lanes_of(work), stages[l + 1].x);
      work += 3 * n;
    }
    solve_last(stages[last]);
    for (std::size_t l = last; l-- > 0;) {
      ascend(l, stages[l].x, stages[l + 1].x);
      smooth(l, stages[l], false);
    }
  }

  // The first step, from zero.
  void start(const Stage &stage) const {
    const Vector w = levels[0].weights();
    const Real omega = omegas[0];
    loops.for_each(levels[0].a.rows, [=] GRAFT_HOST_DEVICE(std::size_t i, int lane) {
      stage.x(i, lane) = omega * w(i, lane) * stage.b(i, lane);
    });
  }

  // On the way down the first step has been taken, and the residual is left in next.
  void smooth(std::size_t l, Stage &stage, bool is_going_down) const {
    std::array<Sweep, most_smoothing_steps> sweeps;
    const int count = static_cast<int>(omegas.size());
    for (int s = 0; s < count; ++s) {
      const int step = is_going_down ? s + 1 : s;
      sweeps[s] = {stage, levels[l].weights(), step < count ? omegas[step] : 0};
      if (step < count)
        std::swap(stage.x, stage.next);
    }
    sweep_rows(loops, levels[l].scaled(), levels[l].bandwidth, sweeps.data(), count);
  }

  // The next level's b = R r, and its first step.
  void descend(std::size_t l, Vector r, Vector b, Vector x) const {
    const Vector w = levels[l + 1].weights();
    const Real omega = omegas[0];
    multiply_rows(loops, transfers[l].r.view(), r,
                  [=] GRAFT_HOST_DEVICE(std::size_t i, int lane, Real sum) {
                    b(i, lane) = sum;
                    x(i, lane) = omega * w(i, lane) * sum;
                  });
  }

  void solve_last(Stage &stage) const {
    if (coarsest) {
      std::swap(stage.x, stage.next);
      multiply_rows(loops, coarsest->inverse.view(), stage.b, Store<Real, S>{stage.x});
    } else {
      smooth(transfers.size(), stage, true);
      smooth(transfers.size(), stage, false);
    }
  }

  // x += P (the next level's x)
  void ascend(std::size_t l, Vector x, Vector coarse_x) const {
    multiply_rows(loops, transfers[l].p.view(), coarse_x,
                  [=] GRAFT_HOST_DEVICE(std::size_t i, int lane, Real sum) { x(i, lane) += sum; });
  }

  LaneLoops<Exec, S> loops;
  FaultFinder<Exec, Scalar> faults;
  std::vector<Real> omegas;
  std::vector<Level> levels;
  std::vector<Transfer<Exec, Real, S>> transfers;
  std::optional<Coarsest> coarsest; // unless the smoother does for the last level
};

} // namespace graft::detail
