// Turns a method that makes residuals small into one that makes the error small.
//
// A mode that A barely resists, such as the level of a lens of sand in clay, can be all wrong under
// a tiny residual, and the iteration has not met it yet. So a probe solves A y = noise, in which
// every mode has its share, and |y| tells how far A^-1 can amplify a residual. Rounds of x += A^-1
// r then follow until the error is within its bound.
#pragma once

#include <graft/detail/krylov/error_bound.hpp>
#include <graft/detail/krylov/monitor.hpp>
#include <graft/detail/krylov/row_weights.hpp>

namespace graft::detail {

// All members are public, as nvcc's lambdas require.
template <template <class, class> class Method, class Exec, class Scalar>
struct ErrorControl {
  using Real = typename LanesOf<Scalar>::Real;
  using System = KrylovSystem<Scalar>;
  static constexpr int lanes = LanesOf<Scalar>::count;
  static constexpr double epsilon = std::numeric_limits<Real>::epsilon();
  // A preconditioner that takes longer is not as near the inverse as was thought.
  static constexpr int most_near_iterations = 60;
  using Limits = std::array<KrylovLimits, lanes>;

  template <class... Arguments>
  ErrorControl(Exec &exec, std::size_t size, Arguments... arguments)
      : size(size), method(exec, size, arguments...), norms(exec, method.monitor.vectors),
        rows(norms, size) {}

  KrylovReports<Scalar> solve(const System &system, const KrylovLimits &limits) {
    if (!(limits.tolerance >= 0) || limits.max_iterations < 0)
      throw Error(GRAFT_INVALID_ARGUMENT,
                  "the tolerance and the iteration limit must not be negative");
    if (!system.has_same_matrix) {
      has_weights = false;
      is_probed = {};
    }
    Limits each;
    each.fill(limits);
    KrylovReports<Scalar> reports = iterate(system, each);
    if (!limits.checks_error)
      return reports;
    for (int lane = 0; lane < lanes; ++lane) {
      KrylovReport &report = reports[lane];
      const bool is_b_zero = progress(lane).b_norm == 0;
      report.error = is_b_zero ? 0 : report.error;
      // Only rounding excuses a residual above the tolerance.
      const bool is_open = report.status == GRAFT_SUCCESS || progress(lane).has_met_target ||
                           (report.status == GRAFT_STAGNATION && report.residual < 1e-3);
      bounds[lane] = {limits, epsilon, report, is_open && !is_b_zero};
    }
    if (is_open())
      refine(system);
    for (int lane = 0; lane < lanes; ++lane)
      reports[lane] = bounds[lane].report;
    return reports;
  }

  KrylovReports<Scalar> iterate(const System &system, const Limits &limits) {
    return method.monitor.solve(system, limits, [&] { method.run_cycle(system); });
  }

  const auto &progress(int lane) const { return method.monitor.seen.data()[lane]; }

  bool is_open() const {
    return std::any_of(bounds.begin(), bounds.end(), [](const auto &b) { return b.is_open; });
  }

  void refine(const System &system) {
    residuals_found = 0;
    side.reserve(size);
    change.reserve(size);
    const bool is_near = system.is_preconditioner_near && system.preconditioner &&
                         std::all_of(bounds.begin(), bounds.end(), [](const auto &b) {
                           return !b.is_open || b.report.iterations <= most_near_iterations;
                         });
    if (is_near) {
      measure(system, true);
      for (ErrorBound &bound : bounds)
        if (bound.is_open && bound.report.status == GRAFT_SUCCESS &&
            bound.direct <= bound.wanted()) {
          bound.report.error = bound.direct / bound.x.below;
          bound.close(GRAFT_SUCCESS);
        }
      if (!is_open())
        return;
    }
    study(system, is_near);
    rows.weigh(system.b, side.data());
    const auto weighted_b = norms.of(system, side.data());
    const auto plain_b = norms.of(system, system.b);
    while (true) {
      measure(system, is_near);
      const auto plain = norms.of(system, side.data());
      const auto r = lanes_of(side.data());
      const auto sums =
          norms.sum(system, [=] GRAFT_HOST_DEVICE(std::size_t i, int lane) { return r(i, lane); });
      rows.weigh(side.data(), side.data());
      const auto weighted = rows.are_all_one ? plain : norms.of(system, side.data());
      Limits limits;
      for (int lane = 0; lane < lanes; ++lane) {
        if (ErrorBound &bound = bounds[lane]; bound.is_open) {
          bound.rows = rows.rows;
          bound.report.residual = plain[lane].two / plain_b[lane].two;
          bound.b = weighted_b[lane].two / rows.row_size[lane];
          bound.residual = weighted[lane].two / rows.row_size[lane];
          bound.may_be_rounding =
              !sensitivities[lane].is_singular ||
              (has_null_constant[lane] && std::fabs(sums[lane]) / std::sqrt(rows.rows) <=
                                              bound.limits.tolerance * plain_b[lane].two);
          bound.judge(sensitivities[lane]);
        }
        limits[lane] = bounds[lane].next_limits(sensitivities[lane]);
      }
      if (!is_open())
        return;
      correct(system, limits);
    }
  }

  // Leaves b - A x in side. The iteration has fitted x to the rounding of its own product, which
  // then hides. So this takes A (c x) / c, which rounds differently for each c.
  void find_residual(const System &system) {
    const Real c = 1 + noise<Real>(residuals_found++, 5) / 8;
    const auto b = lanes_of(system.b);
    const auto x = lanes_of(system.x), scaled = lanes_of(change.data()), r = lanes_of(side.data());
    norms.vectors.for_each(
        [=] GRAFT_HOST_DEVICE(std::size_t i, int lane) { scaled(i, lane) = c * x(i, lane); });
    system.a(change.data(), side.data());
    norms.vectors.for_each([=] GRAFT_HOST_DEVICE(std::size_t i, int lane) {
      r(i, lane) = b(i, lane) - r(i, lane) / c;
    });
  }

  void measure(const System &system, bool is_near) {
    const auto x = norms.of(system, system.x);
    for (int lane = 0; lane < lanes; ++lane) {
      bounds[lane].x = x[lane];
      bounds[lane].direct = is_near ? 0 : ErrorBound::unknown;
    }
    // An estimate that passes narrowly may owe that to the luck of the rounding, and gets a second.
    const auto is_narrow = [](const ErrorBound &b) {
      return b.is_open && b.direct <= b.wanted() && 100 * b.direct > b.wanted();
    };
    for (int draw = 0; draw < 2; ++draw) {
      find_residual(system);
      if (!is_near)
        return;
      system.preconditioner(side.data(), change.data());
      const auto z = norms.of(system, change.data());
      for (int lane = 0; lane < lanes; ++lane)
        if (const double error = z[lane].above * bounds[lane].condition();
            !(error <= bounds[lane].direct))
          bounds[lane].direct = error;
      if (std::none_of(bounds.begin(), bounds.end(), is_narrow))
        return;
    }
  }

  // change = A^-1 S^-1 side, without any null constant
  KrylovReports<Scalar> solve_for_change(const System &system, const Limits &limits) {
    const auto d = lanes_of(change.data());
    norms.vectors.for_each([=] GRAFT_HOST_DEVICE(std::size_t i, int lane) { d(i, lane) = 0; });
    const auto reports = iterate(rows.weighted(system, side.data(), change.data()), limits);
    rows.weigh(change.data(), change.data());
    if (std::count(has_null_constant.begin(), has_null_constant.end(), true) > 0) {
      const auto means = norms.mean(
          system, rows.rows, [=] GRAFT_HOST_DEVICE(std::size_t i, int lane) { return d(i, lane); });
      const Real *mean =
          norms.share([&](int lane) { return has_null_constant[lane] ? means[lane] : 0; });
      norms.vectors.for_each(
          [=] GRAFT_HOST_DEVICE(std::size_t i, int lane) { d(i, lane) -= mean[lane]; });
    }
    return reports;
  }

  // Where the correction is the only measure of the error, a residual that happens to round to zero
  // must not pass for an exact one.
  void add_rounding() {
    const Real *level = norms.share([&](int lane) {
      const ErrorBound &bound = bounds[lane];
      const bool is_needed = sensitivities[lane].factor == ErrorBound::unknown &&
                             bound.direct == ErrorBound::unknown && bound.is_at_rounding();
      return is_needed ? epsilon / 4 * bound.x.two / std::sqrt(rows.rows) * rows.row_size[lane] : 0;
    });
    const auto r = lanes_of(side.data());
    norms.vectors.for_each([=] GRAFT_HOST_DEVICE(std::size_t i, int lane) {
      r(i, lane) += level[lane] * noise<Real>(i, 4);
    });
  }

  void correct(const System &system, const Limits &limits) {
    add_rounding();
    const auto reports = solve_for_change(system, limits);
    const auto sizes = norms.of(system, change.data());
    for (int lane = 0; lane < lanes; ++lane)
      if (bounds[lane].is_open)
        bounds[lane].count_round(reports[lane].iterations,
                                 progress(lane).has_met_target ? limits[lane].tolerance
                                                               : reports[lane].residual,
                                 sizes[lane].above);
    const Real *step = norms.share([&](int lane) { return bounds[lane].is_open; });
    const auto x = lanes_of(system.x), d = lanes_of(change.data());
    norms.vectors.for_each([=] GRAFT_HOST_DEVICE(std::size_t i, int lane) {
      x(i, lane) = add_masked(x(i, lane), step[lane], d(i, lane));
    });
  }

  // Finds what is not yet known of A.
  void study(const System &system, bool is_near) {
    if (!has_weights) {
      rows.measure(system, side.data());
      find_null_constants(system);
      has_weights = true;
    }
    if (!is_near)
      probe(system);
  }

  // As in a Neumann problem, the commonest singular one.
  void find_null_constants(const System &system) {
    const auto one = lanes_of(change.data());
    norms.vectors.for_each([=] GRAFT_HOST_DEVICE(std::size_t i, int lane) { one(i, lane) = 1; });
    system.a(change.data(), side.data());
    rows.weigh(side.data(), side.data());
    const auto sums = norms.of(system, side.data());
    for (int lane = 0; lane < lanes; ++lane) {
      has_null_constant[lane] =
          sums[lane].two <= 4 * epsilon * std::sqrt(rows.rows) * rows.row_size[lane];
      sensitivities[lane] = {ErrorBound::unknown, has_null_constant[lane]};
    }
  }

  void probe(const System &system) {
    // A mode's share of the noise is normal with variance 1, and below this once in 600 times.
    constexpr double unseen_share = 2e-3;
    // A draw is as likely to fall short of a standard deviation as to exceed it.
    constexpr double safety = 3;
    Limits limits;
    bool is_needed = false;
    for (int lane = 0; lane < lanes; ++lane) {
      limits[lane] = bounds[lane].limits;
      limits[lane].tolerance = unseen_share / std::sqrt(rows.rows);
      limits[lane].gives_up_early = false;
      // x may have come quickly, from a good guess or a smooth b.
      limits[lane].max_iterations =
          static_cast<int>(std::clamp(4.0 * bounds[lane].report.iterations + 100,
                                      1.0 * limits[lane].max_iterations, 1.0 * INT_MAX));
      if (bounds[lane].is_open && !is_probed[lane])
        is_needed = true;
      else
        limits[lane].max_iterations = 0;
    }
    if (!is_needed)
      return;
    draw_noise(system);
    const auto reports = solve_for_change(system, limits);
    const auto y = norms.of(system, change.data());
    for (int lane = 0; lane < lanes; ++lane) {
      if (!bounds[lane].is_open || is_probed[lane])
        continue;
      const KrylovReport &report = reports[lane];
      const double rounding = epsilon * y[lane].two * rows.row_size[lane];
      const bool is_solved = report.status == GRAFT_SUCCESS || progress(lane).has_met_target ||
                             report.residual <= std::min(0.1, 8 * rounding / std::sqrt(rows.rows));
      bounds[lane].report.probe_iterations = report.iterations;
      // Among rows that differ enormously, what looks like a null vector is more often a mode that
      // the small rows alone hold in place.
      // So it is in single precision, where many a regular matrix looks singular.
      const bool may_be_singular =
          has_null_constant[lane] || (!rows.are_extreme[lane] && sizeof(Real) > sizeof(float));
      if (is_solved && (rounding < 0.1 || !may_be_singular))
        sensitivities[lane].factor = safety * y[lane].above * rows.row_size[lane];
      else if (report.status == GRAFT_NOT_CONVERGED)
        bounds[lane].close(GRAFT_NOT_CONVERGED);
      else if (may_be_singular)
        sensitivities[lane].is_singular = true;
      else
        bounds[lane].close(GRAFT_INACCURATE);
      is_probed[lane] = bounds[lane].is_open;
    }
  }

  // Into side. Under a null constant, S^-1 side adds up to zero, so that it has a solution.
  void draw_noise(const System &system) {
    const auto s = rows.weights(), w = lanes_of(side.data());
    const auto total = norms.sum(system, [=] GRAFT_HOST_DEVICE(std::size_t i, int lane) {
      return noise<Real>(i, 0) / s(i, lane);
    });
    const auto weight = norms.sum(
        system, [=] GRAFT_HOST_DEVICE(std::size_t i, int lane) { return 1 / s(i, lane); });
    const Real *mean = norms.share(
        [&](int lane) { return has_null_constant[lane] ? total[lane] / weight[lane] : 0; });
    norms.vectors.for_each([=] GRAFT_HOST_DEVICE(std::size_t i, int lane) {
      w(i, lane) = noise<Real>(i, 0) - mean[lane];
    });
  }

  std::size_t size;
  Method<Exec, Scalar> method;
  LaneNorms<Exec, Scalar> norms;
  RowWeights<Exec, Scalar> rows;
  Buffer<Exec, Scalar> side, change;
  std::array<ErrorBound, lanes> bounds{};
  std::size_t residuals_found = 0; // in this solve
  // Of the matrix
  bool has_weights = false;
  std::array<bool, lanes> is_probed{}, has_null_constant{};
  std::array<ErrorBound::Sensitivity, lanes> sensitivities{};
};

} // namespace graft::detail
