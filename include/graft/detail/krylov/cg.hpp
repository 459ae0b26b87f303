// Preconditioned conjugate gradients.
#pragma once

#include <graft/detail/krylov/monitor.hpp>

namespace graft::detail {

// Stops a lane unless v . A v, or the same for M, is positive.
template <class Real>
GRAFT_HOST_DEVICE void require_positive(KrylovProgress<Real> &lane, Real form) {
  if (lane.is_active && !std::isfinite(form))
    lane.stop(GRAFT_BREAKDOWN);
  else if (lane.is_active && form <= 0)
    lane.stop(GRAFT_NOT_POSITIVE_DEFINITE);
}

template <class Exec, class Scalar>
struct CgMethod {
  using Monitor = KrylovMonitor<Exec, Scalar>;
  using System = KrylovSystem<Scalar>;
  using Real = typename Monitor::Real;

  struct Scalars {
    Scalar sums[2]; // r . z and r . r, or p . q
    Scalar rho, alpha, x_step, beta;
  };

  CgMethod(Exec &exec, std::size_t size) : monitor(exec, size) {
    direction.reserve(size);
    product.reserve(size);
    scalars.reserve(1);
  }

  // A turn also counts the iteration before it, which saves an exchange of sums. Near the end the
  // count comes first, so that the last iteration does not apply M in vain.
  enum Turn { first, counting, counted };

  void run_cycle(const System &system) {
    bool is_turn_due = true;
    monitor.iterate(INT_MAX, [&](int iteration) {
      if (is_turn_due)
        turn(system, iteration == 0 ? first : counted);
      advance(system);
      is_turn_due = system.preconditioner && monitor.is_ending;
      if (is_turn_due)
        count(system);
      else
        turn(system, counting);
    });
  }

  // q = A p, alpha = rho / p . q, x += alpha p, r -= alpha q
  void advance(const System &system) {
    const auto x = lanes_of(system.x), r = lanes_of(monitor.residual.data()),
               p = lanes_of(direction.data()), q = lanes_of(product.data());
    Scalars *s = scalars.data();
    auto *shared = monitor.scalars.data();
    auto *all = monitor.progress.data();
    system.a(direction.data(), product.data());
    monitor.vectors.sum(s->sums, [=] GRAFT_HOST_DEVICE(std::size_t i, int lane) {
      return p(i, lane) * q(i, lane);
    });
    monitor.complete(system, s->sums, 1);
    monitor.vectors.for_each_lane([=] GRAFT_HOST_DEVICE(std::size_t lane) {
      const auto curvature = lane_of(s->sums[0], lane);
      require_positive(all[lane], curvature);
      const auto alpha = all[lane].is_active ? lane_of(s->rho, lane) / curvature : 0;
      lane_of(s->alpha, lane) = alpha;
      lane_of(s->x_step, lane) = alpha != 0 ? alpha / lane_of(shared->scale, lane) : 0;
    });
    monitor.vectors.sum(s->sums + 1, [=] GRAFT_HOST_DEVICE(std::size_t i, int lane) {
      const Real entry = r(i, lane) - lane_of(s->alpha, lane) * q(i, lane);
      x(i, lane) = add_masked(x(i, lane), lane_of(s->x_step, lane), p(i, lane));
      r(i, lane) = entry;
      return entry * entry;
    });
  }

  void count(const System &system) {
    Scalars *s = scalars.data();
    auto *all = monitor.progress.data();
    monitor.complete(system, s->sums + 1, 1);
    monitor.vectors.for_each_lane([=] GRAFT_HOST_DEVICE(std::size_t lane) {
      if (all[lane].is_active)
        all[lane].count_iteration(std::sqrt(lane_of(s->sums[1], lane)));
    });
  }

  // z = M r, rho = r . z, p = z + rho / (the last rho) p
  void turn(const System &system, Turn kind) {
    const bool is_first = kind == first, counts = kind == counting;
    const auto r = lanes_of(monitor.residual.data()), p = lanes_of(direction.data()),
               z = system.preconditioner ? lanes_of(product.data()) : r;
    Scalars *s = scalars.data();
    auto *all = monitor.progress.data();
    if (system.preconditioner)
      system.preconditioner(monitor.residual.data(), product.data());
    // Without M, r . z is the r . r that advance left.
    const int at = system.preconditioner || is_first ? 0 : 1;
    if (at == 0)
      monitor.vectors.sum(s->sums, [=] GRAFT_HOST_DEVICE(std::size_t i, int lane) {
        return r(i, lane) * z(i, lane);
      });
    monitor.complete(system, s->sums + at, counts ? 2 - at : 1);
    monitor.vectors.for_each_lane([=] GRAFT_HOST_DEVICE(std::size_t lane) {
      const auto rho = lane_of(s->sums[at], lane);
      if (counts && all[lane].is_active)
        all[lane].count_iteration(std::sqrt(lane_of(s->sums[1], lane)));
      require_positive(all[lane], rho);
      lane_of(s->beta, lane) = !is_first && all[lane].is_active ? rho / lane_of(s->rho, lane) : 0;
      lane_of(s->rho, lane) = rho;
    });
    monitor.vectors.for_each([=] GRAFT_HOST_DEVICE(std::size_t i, int lane) {
      p(i, lane) = is_first ? z(i, lane) : z(i, lane) + lane_of(s->beta, lane) * p(i, lane);
    });
  }

  Monitor monitor;
  Buffer<Exec, Scalar> direction, product;
  Buffer<Exec, Scalars> scalars;
};

} // namespace graft::detail
