// What CG and GMRES share. A method runs in cycles, each from the true residual until its own
// estimate meets the target. Only the true residual, between cycles, can declare it met.
#pragma once

#include <graft/buffer.hpp>
#include <graft/krylov_system.hpp>

#ifdef __CUDACC__
#include <graft/detail/krylov/device_vectors.cuh>
#else
#include <graft/detail/krylov/host_vectors.hpp>
#endif

#include <climits>
#include <cmath>
#include <cstring>
#include <limits>

namespace graft::detail {

// x + factor y, but just x if the factor is zero, when y may hold anything.
template <class Real>
GRAFT_HOST_DEVICE Real add_masked(Real x, Real factor, Real y) {
  return x + (factor != 0 ? factor * y : 0);
}

// Of one lane. The residuals are relative to |b|.
template <class Real>
struct KrylovProgress {
  static constexpr Real epsilon = std::numeric_limits<Real>::epsilon();
  static constexpr auto least_gain = static_cast<Real>(0.999); // of a cycle that is not idle
  static constexpr int most_idle_cycles = 3;

  KrylovLimits limits;
  graft_status status = GRAFT_INCOMPLETE;
  bool is_active = false; // in this cycle; otherwise the lane's steps have length zero
  int iterations = 0, idle_cycles = 0;
  bool is_best = false; // whether x has the least residual so far
  // By the method's own estimate, while rounding holds up the true residual. That ends the solve
  // if its error will be checked.
  bool has_met_target = false;
  Real b_norm = 0, residual = 0, best = 0, estimate = 0, least_estimate = 0, target = 0;
  Real largest_product = 0; // of A M with a unit vector, in this cycle

  GRAFT_HOST_DEVICE void judge(Real norm) {
    const bool seemed_met =
        status == GRAFT_INCOMPLETE && iterations > 0 && estimate <= limits.tolerance;
    residual = estimate = least_estimate = norm == 0 ? 0 : norm / b_norm;
    has_met_target = has_met_target || (limits.checks_error && seemed_met && residual < 0.1);
    const bool has_fallen = iterations == 0 || residual < least_gain * best;
    idle_cycles = has_fallen ? 0 : idle_cycles + 1;
    is_best = iterations == 0 || residual <= best || has_met_target;
    best = is_best ? residual : best;
    if (residual <= limits.tolerance)
      status = GRAFT_SUCCESS;
    else if (status == GRAFT_INCOMPLETE)
      status = verdict();
    is_active = status == GRAFT_INCOMPLETE;
    // An estimate means nothing below the rounding of the residual that it began from.
    target =
        std::fmax(std::fmin(static_cast<Real>(limits.tolerance), residual / 2), epsilon * residual);
    largest_product = 0;
  }

  GRAFT_HOST_DEVICE graft_status verdict() const {
    if (!std::isfinite(residual))
      return iterations == 0 ? GRAFT_NOT_FINITE : GRAFT_BREAKDOWN;
    if (has_met_target)
      return GRAFT_STAGNATION;
    if (iterations >= limits.max_iterations)
      return GRAFT_NOT_CONVERGED;
    return idle_cycles < most_idle_cycles ? GRAFT_INCOMPLETE : GRAFT_STAGNATION;
  }

  GRAFT_HOST_DEVICE void count_iteration(Real estimated_norm) {
    estimate = estimated_norm / b_norm;
    least_estimate = std::fmin(least_estimate, estimate);
    // CG's residual can rise by the root of the condition number, so more shows a singular matrix.
    const bool is_diverging = estimate * std::sqrt(epsilon) > least_estimate;
    is_active = ++iterations < limits.max_iterations && estimate > target && !is_diverging;
    if (is_active && limits.gives_up_early && is_hopeless())
      stop(GRAFT_NOT_CONVERGED);
  }

  // Convergence often starts slowly, so half of the iterations need give only a fifth of the
  // digits.
  GRAFT_HOST_DEVICE bool is_hopeless() const {
    const double spent = 1.0 * iterations / limits.max_iterations, due = spent * spent - 0.05;
    return due > 0 && std::log(1.0 * least_estimate) > due * std::log(limits.tolerance);
  }

  GRAFT_HOST_DEVICE void stop(graft_status cause) {
    status = cause;
    is_active = false;
  }
};

// All members are public, as nvcc's lambdas require.
template <class Exec, class Scalar>
struct KrylovMonitor {
  using Real = typename LanesOf<Scalar>::Real;
  using Lane = KrylovProgress<Real>;
  using System = KrylovSystem<Scalar>;
  static constexpr int lanes = LanesOf<Scalar>::count;
  using Limits = std::array<KrylovLimits, lanes>;

  struct Scalars {
    Scalar sum;
    Scalar scale; // 1 / |b|_1. Residuals carry it, so that their squares stay in range.
    Scalar is_b_zero;
  };

  KrylovMonitor(Exec &exec, std::size_t size) : exec(exec), size(size), vectors(exec, size) {
    residual.reserve(size);
    best_x.reserve(size);
    scalars.reserve(1);
    // So that the padding, which is copied too, is never uninitialised.
    std::memset(static_cast<void *>(seen.reserve(lanes)), 0, lanes * sizeof(Lane));
    progress.reserve(lanes);
  }

  template <class Cycle>
  KrylovReports<Scalar> solve(const System &system, const Limits &limits, Cycle run_cycle) {
    start(system, limits);
    for (judge(system); is_active(); judge(system))
      run_cycle();
    restore_best(system);
    KrylovReports<Scalar> reports{};
    for (int k = 0; k < lanes; ++k) {
      const Lane &lane = seen.data()[k];
      reports[k] = {lane.status, lane.iterations, lane.best};
    }
    return reports;
  }

  // Calls step(0), step(1), ... until no lane is active, and returns their number. Some of the last
  // may find every lane at rest.
  template <class Step>
  int iterate(int most, Step step) {
    int done = 0;
    is_ending = false;
    for (int batch = 1; done < most && is_active();) {
      std::array<Lane, lanes> before{};
      std::copy_n(seen.data(), lanes, before.begin());
      for (const int end = done + std::min(batch, most - done); done < end;)
        step(done++);
      look();
      batch = look_ahead(before);
    }
    return done;
  }

  // Gives the steps before the next look: on a GPU, half of those that the slowest lane seems to
  // need. All ranks see the same, and so agree.
  int look_ahead(const std::array<Lane, lanes> &before) {
    double steps = 1;
    is_ending = true;
    for (int k = 0; k < lanes; ++k)
      if (const Lane &lane = seen.data()[k]; lane.is_active) {
        const double fall =
            std::log(before[k].estimate / lane.estimate) / (lane.iterations - before[k].iterations);
        const double left = fall > 0 ? std::log(lane.estimate / lane.target) / fall : INT_MAX;
        is_ending = is_ending && left < 2;
        steps =
            std::max(steps, std::min<double>({left / 2, 16, 1.0 * lane.iterations,
                                              1.0 * lane.limits.max_iterations - lane.iterations}));
      }
    return Exec::is_host ? 1 : static_cast<int>(steps);
  }

  void complete(const System &system, Scalar *sums, std::size_t count) const {
    if (system.complete_inner_products)
      system.complete_inner_products(sums, count);
  }

  void start(const System &system, const Limits &limits) {
    for (int lane = 0; lane < lanes; ++lane)
      seen.data()[lane] = Lane{limits[lane]};
    exec.copy(as_row(seen.data(), lanes), as_row(progress.data(), lanes));
    const auto b = lanes_of(system.b);
    const auto x = lanes_of(system.x);
    Scalars *s = scalars.data();
    Lane *all = progress.data();
    vectors.sum(&s->sum,
                [=] GRAFT_HOST_DEVICE(std::size_t i, int lane) { return std::fabs(b(i, lane)); });
    complete(system, &s->sum, 1);
    constexpr Real least = std::numeric_limits<Real>::min();
    vectors.for_each_lane([=] GRAFT_HOST_DEVICE(std::size_t lane) {
      lane_of(s->scale, lane) =
          1 / std::fmin(std::fmax(lane_of(s->sum, lane), least), 0x1p-16F / least);
      lane_of(s->is_b_zero, lane) = lane_of(s->sum, lane) == 0;
    });
    vectors.sum(&s->sum, [=] GRAFT_HOST_DEVICE(std::size_t i, int lane) {
      if (lane_of(s->is_b_zero, lane) != 0)
        x(i, lane) = 0;
      const Real entry = lane_of(s->scale, lane) * b(i, lane);
      return entry * entry;
    });
    complete(system, &s->sum, 1);
    vectors.for_each_lane([=] GRAFT_HOST_DEVICE(std::size_t lane) {
      all[lane].b_norm = std::sqrt(lane_of(s->sum, lane));
    });
  }

  // r = scale (b - A x), and sum = r . r
  void judge(const System &system) {
    const auto b = lanes_of(system.b);
    const auto r = lanes_of(residual.data());
    Scalars *s = scalars.data();
    Lane *all = progress.data();
    system.a(system.x, residual.data());
    vectors.sum(&s->sum, [=] GRAFT_HOST_DEVICE(std::size_t i, int lane) {
      const Real entry = lane_of(s->scale, lane) * (b(i, lane) - r(i, lane));
      r(i, lane) = entry;
      return entry * entry;
    });
    complete(system, &s->sum, 1);
    vectors.for_each_lane([=] GRAFT_HOST_DEVICE(std::size_t lane) {
      all[lane].judge(std::sqrt(lane_of(s->sum, lane)));
    });
    look();
    if (is_active())
      copy_lanes(true, system.x, best_x.data());
  }

  void restore_best(const System &system) {
    if (std::any_of(seen.data(), seen.data() + lanes,
                    [](const Lane &lane) { return !lane.is_best; }))
      copy_lanes(false, best_x.data(), system.x);
  }

  void copy_lanes(bool are_best, Scalar *from, Scalar *to) {
    const Lane *all = progress.data();
    vectors.for_each([=] GRAFT_HOST_DEVICE(std::size_t i, int lane) {
      if (all[lane].is_best == are_best)
        lane_of(to[i], lane) = lane_of(from[i], lane);
    });
  }

  void look() {
    exec.copy(as_row(progress.data(), lanes), as_row(seen.data(), lanes));
    exec.synchronize();
  }

  bool is_active() const {
    return std::any_of(seen.data(), seen.data() + lanes,
                       [](const Lane &lane) { return lane.is_active; });
  }

  Exec &exec;
  std::size_t size;
  Vectors<Exec, Scalar> vectors;
  Buffer<Exec, Scalar> residual, best_x;
  Buffer<Exec, Scalars> scalars;
  Buffer<Exec, Lane> progress;
  Buffer<typename Exec::Pinned, Lane> seen; // the host's copy
  bool is_ending = false;                   // whether the next step may well be the cycle's last
};

} // namespace graft::detail
