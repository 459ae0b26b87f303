// The V-cycle through the levels of multigrid.
#pragma once

#include <graft/detail/multigrid/hierarchy.hpp>

namespace graft::detail {

// All members are public, as nvcc's lambdas require.
template <class Exec, class Scalar>
struct Cycle {
  using Real = typename LanesOf<Scalar>::Real;
  static constexpr int S = LanesOf<Scalar>::count;
  using Vector = LaneView<Real, S>;
  using ConstVector = LaneView<const Real, S>;

  // In scalars. A level has an x and a spare one, with their ghosts, and a coarse one also its b.
  // Without ghosts, the caller's x serves the finest.
  std::size_t work_size() const {
    std::size_t size = (is_split(0) ? 2 : 1) * h.levels[0].a.columns;
    for (std::size_t l = 1; l < h.levels.size(); ++l)
      size += 3 * h.levels[l].a.columns;
    return size;
  }

  bool is_split(std::size_t l) const { return h.levels[l].numbering.is_split(); }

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
  void run(const Scalar *b, Scalar *x, Scalar *work) const {
    const auto take = [&](std::size_t l) {
      return std::exchange(work, work + h.levels[l].a.columns);
    };
    std::array<Stage, most_levels> stages{};
    Scalar *result = is_split(0) ? take(0) : x;
    stages[0] = {lanes_of(b), lanes_of(take(0)), lanes_of(result)}; // the changes are odd in number
    const std::size_t last = h.transfers.size(), rows = h.levels[0].a.rows;
    start(stages[0]);
    for (std::size_t l = 0; l < last; ++l) {
      const Vector coarse_b = lanes_of(take(l + 1));
      stages[l + 1] = {coarse_b.as_const(), lanes_of(take(l + 1)), lanes_of(take(l + 1))};
      smooth(l, stages[l], true);
      descend(l, stages[l].next, coarse_b, stages[l + 1].x);
    }
    solve_last(stages[last]);
    for (std::size_t l = last; l-- > 0;) {
      ascend(l, stages[l].x, stages[l + 1].x);
      smooth(l, stages[l], false);
    }
    if (result != x)
      h.loops.exec.copy(as_row(result, rows), as_row(x, rows));
  }

  void fill_ghosts(std::size_t l, Vector v) const {
    h.levels[l].ghosts.run_quickly(h.loops.exec, v);
  }

  // The first step, from zero.
  void start(const Stage &stage) const {
    const Vector w = h.levels[0].weights();
    const Real omega = h.omegas[0];
    h.loops.for_each(h.levels[0].a.rows, [=] GRAFT_HOST_DEVICE(std::size_t i, int lane) {
      stage.x(i, lane) = omega * w(i, lane) * stage.b(i, lane);
    });
  }

  // On the way down the first step has been taken, and the residual is left in next.
  void smooth(std::size_t l, Stage &stage, bool is_going_down) const {
    const auto &level = h.levels[l];
    std::array<Sweep, most_smoothing_steps + 1> sweeps;
    const int count = static_cast<int>(h.omegas.size());
    for (int s = 0; s < count; ++s) {
      const int step = is_going_down ? s + 1 : s;
      sweeps[s] = {stage, level.weights(), step < count ? h.omegas[step] : 0};
      if (step < count)
        std::swap(stage.x, stage.next);
    }
    for (int s = 0, at_once = is_split(l) ? 1 : count; s < count; s += at_once) {
      fill_ghosts(l, sweeps[s].x);
      sweep_rows(h.loops, level.streamed.view(), level.bandwidth, &sweeps[s], at_once);
    }
  }

  // The next level's b = R r, and its first step.
  void descend(std::size_t l, Vector r, Vector b, Vector x) const {
    const Vector w = h.levels[l + 1].weights();
    const Real omega = h.omegas[0];
    fill_ghosts(l, r);
    multiply_rows(h.loops, h.transfers[l].restriction->view(), r,
                  [=] GRAFT_HOST_DEVICE(std::size_t i, int lane, Real sum) {
                    b(i, lane) = sum;
                    x(i, lane) = omega * w(i, lane) * sum;
                  });
  }

  void solve_last(Stage &stage) const {
    if (h.coarsest) {
      std::swap(stage.x, stage.next);
      multiply_rows(h.loops, h.coarsest->inverse.view(), stage.b, Store<Real, S>{stage.x});
    } else {
      smooth(h.transfers.size(), stage, true);
      smooth(h.transfers.size(), stage, false);
    }
  }

  // x += P (the next level's x)
  void ascend(std::size_t l, Vector x, Vector coarse_x) const {
    fill_ghosts(l + 1, coarse_x);
    multiply_rows(h.loops, h.transfers[l].interpolation->view(), coarse_x,
                  [=] GRAFT_HOST_DEVICE(std::size_t i, int lane, Real sum) { x(i, lane) += sum; });
  }

  const Hierarchy<Exec, Scalar> &h;
};

} // namespace graft::detail
