// Time stepping with sensitivities, against closed forms and the complex step.
#include <graft/krylov.hpp>
#include <graft/transient.hpp>

#include "support/throws.hpp"

#include <array>
#include <complex>

#include "support/executor.hpp"

using namespace graft;

namespace {

using Triple = std::array<double, 3>;
constexpr std::array schemes{TimeScheme::backward_euler, TimeScheme::bdf2};

// u' = b cos t - a u^2 from u = c, v' = w - v from v = a c, and the constraint w = u^3. The stepper
// sees unknowns, parameters (a, b, c) and equations that are multiplied by their units.
struct Reaction {
  double unknown[3] = {1, 1, 1}, parameter[3] = {1, 1, 1}, equation[3] = {1, 1, 1};

  template <class At>
  GRAFT_HOST_DEVICE typename At::Scalar operator()(size_t i, const At &at) const {
    const auto u = at.u(0) / unknown[0], v = at.u(1) / unknown[1], w = at.u(2) / unknown[2];
    const auto a = at.parameter(0) / parameter[0], b = at.parameter(1) / parameter[1];
    const auto rate = at.rate(i) / unknown[i];
    return equation[i] * (i == 0   ? rate - b * std::cos(at.time()) + a * u * u
                          : i == 1 ? rate - w + v
                                   : w - u * u * u);
  }

  template <class T>
  GRAFT_HOST_DEVICE T operator()(size_t i, Parameters<T> p) const {
    const T a = p[0] / parameter[0], c = p[2] / parameter[2];
    return unknown[i] * (i == 0 ? c : i == 1 ? a * c : c * c * c);
  }

  Transient<Exec, Reaction> start(Exec &exec, Triple p, const TransientOptions &options) const {
    return {
        exec, 3,      *this, *this, {p[0] * parameter[0], p[1] * parameter[1], p[2] * parameter[2]},
        0,    options};
  }
};

// From 0 to 1, in steps that are long and short by turns.
std::vector<double> uneven_times(int steps) {
  std::vector<double> times(steps + 1);
  for (int n = 0; n <= steps; ++n)
    times[n] = (n + 0.3 * (n % 2)) / steps;
  return times;
}

// Each step in closed form, with the rate as the slope of the polynomial through the last points.
using Complex = std::complex<double>;
std::array<Complex, 3> discrete_reaction(TimeScheme scheme, const std::vector<double> &t,
                                         const std::array<Complex, 3> &p) {
  const auto &[a, b, c] = p;
  std::vector<Complex> u{c}, v{a * c};
  for (size_t n = 1; n < t.size(); ++n) {
    const double near = t[n] - t[n - 1];
    const double far = scheme == TimeScheme::bdf2 && n > 1 ? t[n] - t[n - 2] : 0;
    const double own = 1 / near + (far > 0 ? 1 / far : 0);
    const auto past = [&](const std::vector<Complex> &y) {
      return far > 0 ? (far / near * y[n - 1] - near / far * y[n - 2]) / (far - near)
                     : y[n - 1] / near;
    };
    const Complex source = past(u) + b * std::cos(t[n]);
    u.push_back(2.0 * source / (own + std::sqrt(own * own + 4.0 * a * source)));
    v.push_back((past(v) + u[n] * u[n] * u[n]) / (own + 1));
  }
  return {u.back(), v.back(), u.back() * u.back() * u.back()};
}

// Returns the sums of the steps' reports.
StepReport assert_exact(Exec &exec, const Reaction &units, const Triple &p,
                        const TransientOptions &options) {
  const std::vector<double> times = uneven_times(10);
  auto run = units.start(exec, p, options);
  StepReport total;
  for (size_t n = 1; n < times.size(); ++n) {
    const StepReport report = run.step_to(times[n]);
    total.iterations += report.iterations;
    total.sensitivity_iterations += report.sensitivity_iterations;
    total.jacobian_updates += report.jacobian_updates;
  }
  for (size_t k = 0; k < 3; ++k) {
    std::array<Complex, 3> moved{p[0], p[1], p[2]};
    moved[k] += Complex(0, 1e-40);
    const std::array<Complex, 3> exact = discrete_reaction(options.scheme, times, moved);
    for (size_t i = 0; i < 3; ++i) {
      ASSERT_NEAR(run.state()[i] / units.unknown[i], exact[i].real(), 1e-10);
      ASSERT_NEAR(run.sensitivity(k)[i] / units.unknown[i] * units.parameter[k],
                  exact[i].imag() * 1e40, 1e-10);
    }
  }
  return total;
}

constexpr Triple usual{1.5, 0.4, 0.9};
constexpr Reaction wild_units{{1e19, 1e-25, 3}, {8.85e-12, 1e30, 1e-7}, {1e-30, 1, 1e24}};

START_TEST(sensitivities_are_those_of_the_scheme_in_any_units) {
  Exec exec;
  for (const TimeScheme scheme : schemes) {
    const StepReport plain = assert_exact(exec, {}, usual, {scheme});
    const StepReport wild = assert_exact(exec, wild_units, usual, {scheme});
    ASSERT_NEAR(wild.iterations, plain.iterations, 2);
    ASSERT_NEAR(wild.sensitivity_iterations, plain.sensitivity_iterations, 5);
  }
}
END_TEST

// With b = 0, u = c / (1 + a c t).
START_TEST(state_and_sensitivities_have_the_order_of_the_scheme) {
  Exec exec;
  const double a = 1.5, c = 0.9, u = c / (1 + a * c);
  for (const TimeScheme scheme : schemes) {
    const auto errors = [&](int steps) {
      const std::vector<double> times = uneven_times(steps);
      auto run = Reaction{}.start(exec, {a, 0, c}, {scheme});
      std::for_each(times.begin() + 1, times.end(), [&](double time) { run.step_to(time); });
      return Triple{run.state()[0] - u, run.sensitivity(0)[0] + u * u,
                    run.sensitivity(2)[0] - u * u / (c * c)};
    };
    const Triple coarse = errors(256), fine = errors(512);
    for (size_t k = 0; k < 3; ++k)
      ASSERT_NEAR(std::log2(coarse[k] / fine[k]), scheme == TimeScheme::bdf2 ? 2 : 1, 0.1);
  }
}
END_TEST

// Divides by a diagonal that ignores the state and every coupling, times `gain`.
JacobianSolver rough_solver(Exec &exec, const Reaction &units, const double *gain) {
  return {[&exec, units, gain](const StepJacobian &jacobian, const double *b, double *x) {
    std::vector<double> values = to_host(exec, as_row(b, 3));
    for (size_t i = 0; i < 3; ++i)
      values[i] *= *gain * units.unknown[i] / units.equation[i] / (i < 2 ? jacobian.shift : 1);
    exec.copy(as_row(values.data(), 3), as_row(x, 3));
    exec.synchronize();
  }};
}

// Neither a tiny b, whose sensitivity is not large, nor a zero one may loosen the test.
START_TEST(a_wrong_jacobian_costs_only_iterations) {
  Exec exec;
  const double gain = 0.3;
  for (const Reaction &units : {Reaction{}, wild_units})
    for (const double b : {0.4, 1e-13, 0.0}) {
      TransientOptions options;
      options.max_iterations = 200;
      const StepReport exact = assert_exact(exec, units, {1.5, b, 0.9}, options);
      options.solver = rough_solver(exec, units, &gain);
      const StepReport rough = assert_exact(exec, units, {1.5, b, 0.9}, options);
      ck_assert(rough.sensitivity_iterations > 3 * exact.sensitivity_iterations);
    }
}
END_TEST

START_TEST(a_failed_step_changes_nothing) {
  Exec exec;
  double gain = 1;
  TransientOptions options;
  options.solver = rough_solver(exec, {}, &gain);
  auto run = Reaction{}.start(exec, usual, options), twin = Reaction{}.start(exec, usual, options);
  for (auto *each : {&run, &twin})
    each->step_to(0.1);
  for (const auto &[bad_gain, cause] :
       {std::pair{0.0, "has stopped falling"}, {0.05, "is still falling"}, {-9.0, "NaN or inf"}}) {
    gain = bad_gain;
    const std::string message = test::message_from([&] { run.step_to(0.25); });
    ASSERT_CONTAINS(message, "the step from t = 0.1 to 0.25 failed: the state ");
    ASSERT_CONTAINS(message, cause);
    ck_assert(run.time() == 0.1 && to_host(exec, run.solution()) == to_host(exec, twin.solution()));
  }
  gain = 1;
  for (auto *each : {&run, &twin})
    each->step_to(0.2);
  ck_assert(to_host(exec, run.solution()) == to_host(exec, twin.solution()));
}
END_TEST

// A Jacobian from an earlier time gives NaN.
START_TEST(a_step_that_fails_with_an_old_jacobian_is_tried_with_a_new_one) {
  Exec exec;
  double gain = 1, updated = 0;
  const JacobianSolver rough = rough_solver(exec, {}, &gain);
  TransientOptions options{TimeScheme::backward_euler};
  options.solver.update = [&](const StepJacobian &jacobian) { updated = jacobian.time; };
  options.solver.solve = [&](const StepJacobian &jacobian, const double *b, double *x) {
    gain = jacobian.time == updated ? 1 : NAN;
    rough.solve(jacobian, b, x);
  };
  auto run = Reaction{}.start(exec, usual, options);
  run.step_to(0.1);
  run.step_to(0.2);
  ASSERT_NEAR(run.state()[0],
              discrete_reaction(options.scheme, {0, 0.1, 0.2}, {1.5, 0.4, 0.9})[0].real(), 1e-11);
}
END_TEST

// u' = p (u_(i-1) - 2 u_i + u_(i+1)) between cold walls, from 1 in the middle and 0 elsewhere.
struct Heat {
  static constexpr size_t size = 201;

  template <class At>
  GRAFT_HOST_DEVICE auto operator()(size_t i, const At &at) const {
    return at.rate(i) - at.parameter(0) * ((i > 0 ? at.u(i - 1) : 0) - 2 * at.u(i) +
                                           (i + 1 < size ? at.u(i + 1) : 0));
  }

  template <class T>
  GRAFT_HOST_DEVICE T operator()(size_t i, Parameters<T> /*p*/) const {
    return i == size / 2 ? 1 : 0;
  }
};

// Backward Euler divides a sine mode by 1 + h p lambda in each step.
StepReport assert_heat(Exec &exec, TransientOptions options) {
  constexpr double p = 3, h = 0.5;
  constexpr int steps = 4;
  options.scheme = TimeScheme::backward_euler;
  Transient run(exec, Heat::size, Heat{}, Heat{}, {p}, 0, options);
  StepReport last;
  for (int n = 1; n <= steps; ++n)
    last = run.step_to(n * h);
  const std::vector<double> u = run.state(), z = run.sensitivity(0);
  for (size_t i = 0; i < Heat::size; ++i) {
    double exact_u = 0, exact_z = 0;
    for (size_t mode = 1; mode <= Heat::size; ++mode) {
      const double angle = M_PI * double(mode) / 202, lambda = 2 - 2 * std::cos(angle);
      const double term = std::sin(101 * angle) * std::sin(double(i + 1) * angle) / 101 /
                          std::pow(1 + h * p * lambda, steps);
      exact_u += term;
      exact_z -= term * steps * h * lambda / (1 + h * p * lambda);
    }
    ASSERT_NEAR(u[i], exact_u, 1e-11);
    ASSERT_NEAR(z[i], exact_z, 1e-11);
  }
  return last;
}

START_TEST(a_linear_problem_keeps_its_factors) {
  Exec exec;
  const StepReport last = assert_heat(exec, {});
  ck_assert(last.iterations == 1 && last.sensitivity_iterations == 1 && last.jacobian_updates == 0);
}
END_TEST

START_TEST(loose_krylov_solves_will_do) {
  Exec exec;
  Gmres<Exec, double> gmres(exec, Heat::size);
  TransientOptions options;
  options.sizes.assign(Heat::size, 1);
  options.solver.solve = [&](const StepJacobian &jacobian, const double *b, double *x) {
    gmres.solve({jacobian.multiply, b, x}, {1e-2});
  };
  ck_assert_int_gt(assert_heat(exec, options).sensitivity_iterations, 3);
}
END_TEST

struct Oddity {
  enum Kind { cancelling, idle_parameter, singular, steep } kind;

  template <class At>
  GRAFT_HOST_DEVICE auto operator()(size_t i, const At &at) const {
    const auto u = at.u(i), p = at.parameter(0);
    return kind == cancelling       ? at.rate(i) + p * (exp(u) - 1)
           : kind == idle_parameter ? at.rate(i) + u * p / p
           : kind == singular       ? at.rate(0) + p
                                    : at.rate(i) + u * sqrt(p - 3);
  }

  template <class T>
  GRAFT_HOST_DEVICE T operator()(size_t i, Parameters<T> p) const {
    return 1 / (1.0 + double(i)) + (p[0] > 0 ? 0 : sqrt(p[0]));
  }
};

auto start(Exec &exec, Oddity::Kind kind, double p, const TransientOptions &options = {},
           size_t size = 16) {
  return Transient(exec, size, Oddity{kind}, Oddity{kind}, {p}, 0, options);
}

// The terms of exp(u) - 1 stay near 1 as u vanishes, and those of d(u p / p)/dp cancel.
START_TEST(rounding_errors_do_not_stop_a_run) {
  Exec exec;
  auto decay = start(exec, Oddity::cancelling, 3), idle = start(exec, Oddity::idle_parameter, 7e-9);
  for (int n = 1; n <= 60; ++n)
    for (auto *run : {&decay, &idle})
      run->step_to(0.3 * n);
  ASSERT_NEAR(decay.state()[0], 0, 1e-14);
  ASSERT_NEAR(decay.sensitivity(0)[0], 0, 1e-14);
  for (size_t i = 0; i < 16; ++i)
    ASSERT_NEAR(idle.sensitivity(0)[i] * 7e-9 / idle.state()[i], 0, 1e-12);
}
END_TEST

// Unknowns 0 and 1 drive the others so strongly that pivoting mixes them, yet do not depend on p.
struct Upstream {
  double start;

  template <class At>
  GRAFT_HOST_DEVICE auto operator()(size_t i, const At &at) const {
    const auto x = at.u(0), y = at.u(1), v = at.u(2), w = at.u(3);
    return at.rate(i) + (i == 0   ? 31 * x - 17 * y
                         : i == 1 ? 13 * y - 29 * x
                         : i == 2 ? 300 * y - 1000 * x + at.parameter(0) * v * w
                                  : 0.7 * v - 1000 * y);
  }

  template <class T>
  GRAFT_HOST_DEVICE T operator()(size_t i, Parameters<T> /*p*/) const {
    return i < 2 ? start : 1.3;
  }
};

START_TEST(what_should_stay_zero_does) {
  Exec exec;
  for (const Upstream upstream : {Upstream{0}, Upstream{1}}) {
    Transient run(exec, 4, upstream, upstream, {0.7});
    for (int n = 1; n <= 20; ++n)
      run.step_to(0.01 * n);
    const std::vector<double> u = run.state(), z = run.sensitivity(0);
    ck_assert(z[0] == 0 && z[1] == 0 && z[2] < 0 && (u[0] == 0) == (upstream.start == 0));
  }
}
END_TEST

// Two levels trade at the rate k, and the second also loses p (1 + 3 t) v^2. Their flux is one
// term, whose rounding cancels between the equations, or two.
struct Exchange {
  double k;
  bool shares_flux;

  template <class At>
  GRAFT_HOST_DEVICE auto operator()(size_t i, const At &at) const {
    const auto own = at.u(i), other = at.u(1 - i);
    const auto slow = at.rate(i) + double(i) * at.parameter(0) * (1 + 3 * at.time()) * own * own;
    return shares_flux ? slow + k * (own - other) : slow + k * own - k * other;
  }

  template <class T>
  GRAFT_HOST_DEVICE T operator()(size_t /*i*/, Parameters<T> /*p*/) const {
    return 1;
  }
};

// For a large k the levels are equal, and u' = -p (1 + 3 t) u^2 / 2.
void assert_slow_loss(Exec &exec, const Exchange &levels, double tolerance) {
  constexpr double p = 0.7, h = 0.1;
  Transient run(exec, 2, levels, levels, {p}, 0, {TimeScheme::backward_euler});
  double u = 1, z = 0;
  for (int n = 1; n <= 10; ++n) {
    run.step_to(n * h);
    const double g = h * (1 + 3 * n * h) / 2;
    u = 2 * u / (1 + std::sqrt(1 + 4 * p * g * u));
    z = (z - g * u * u) / (1 + 2 * p * g * u);
  }
  ASSERT_NEAR(run.state()[0], u, tolerance);
  ASSERT_NEAR(run.sensitivity(0)[0], z, tolerance);
}

START_TEST(fast_rates_do_not_hide_a_slow_one) {
  Exec exec;
  for (const double k : {1e9, 1e11, 1e13, 1e15})
    assert_slow_loss(exec, {k, true}, 1e-8);
  assert_slow_loss(exec, {1e9, false}, 1e-7);
}
END_TEST

START_TEST(a_step_that_rounding_decides_is_refused) {
  Exec exec;
  for (const double k : {1e14, 1e15, 1e16})
    ASSERT_THROWS(assert_slow_loss(exec, {k, false}, 1e-6), "the Jacobian is so nearly singular");
}
END_TEST

// Such slivers come from rounding in a caller's times.
START_TEST(a_sliver_of_a_step_costs_no_accuracy) {
  Exec exec;
  auto run = Reaction{}.start(exec, usual, {}), twin = Reaction{}.start(exec, usual, {});
  for (int n = 1; n <= 10; ++n) {
    for (auto *each : {&run, &twin})
      each->step_to(0.1 * n);
    run.step_to(std::nextafter(0.1 * n, 2));
  }
  ASSERT_NEAR(run.state()[0], twin.state()[0], 1e-10);
  ASSERT_NEAR(run.sensitivity(0)[0], twin.sensitivity(0)[0], 1e-10);
}
END_TEST

START_TEST(a_decay_stays_positive_on_steps_that_grow_tenfold) {
  Exec exec;
  auto run = start(exec, Oddity::steep, 4, {}, 1);
  for (int power = -6; power <= 6; ++power) {
    run.step_to(std::pow(10, power));
    ck_assert(run.state()[0] > 0);
  }
}
END_TEST

START_TEST(failures_name_their_cause) {
  Exec exec;
  ASSERT_THROWS(start(exec, Oddity::singular, 1).step_to(2),
                "t = 0 to 2 failed: the Jacobian is singular at unknown 1");
  ASSERT_THROWS(start(exec, Oddity::steep, 2).step_to(1),
                "the state or its residual is NaN or infinite in equation 0 after 0 iterations");
  auto run = start(exec, Oddity::steep, 3);
  const std::vector<double> before = run.state();
  ASSERT_THROWS(run.step_to(1), "the sensitivity to parameter 0 or its residual is NaN");
  ck_assert(run.state() == before && run.time() == 0);
  for (const double time : {0.0, -1.0, 1e-320, HUGE_VAL, not_a_number})
    ASSERT_THROWS(run.step_to(time), "needs a finite, positive length");
  ASSERT_THROWS(run.sensitivity(1), "no parameter 1 among 1");
}
END_TEST

START_TEST(bad_problems_are_refused) {
  Exec exec;
  constexpr Oddity::Kind kind = Oddity::cancelling;
  constexpr TimeScheme bdf2 = TimeScheme::bdf2;
  ASSERT_THROWS(start(exec, kind, -1), "the state starts as NaN or infinite at unknown 0");
  ASSERT_THROWS(start(exec, kind, 0), "the sensitivity to parameter 0 starts as NaN");
  ASSERT_THROWS(start(exec, kind, NAN), "parameter 0 is nan");
  ASSERT_THROWS(start(exec, kind, 1, {}, 0), "no unknowns");
  ASSERT_THROWS(start(exec, kind, 1, {}, 1000000), "without a JacobianSolver, 1000000 unknowns");
  ASSERT_THROWS(start(exec, kind, 1, {bdf2, 0}), "the tolerance is 0");
  ASSERT_THROWS(start(exec, kind, 1, {bdf2, 1e-9, 0}), "the iteration limit is 0");
  ASSERT_THROWS(start(exec, kind, 1, {bdf2, 1e-9, 9, {1}}), "1 sizes, expected 16");
  ASSERT_THROWS(start(exec, kind, 1, {bdf2, 1e-9, 9, {-1}}, 1), "a size is -1");
  ASSERT_THROWS(start(exec, kind, 1, {bdf2, 1e-9, 9, {}, {{}, [](const StepJacobian &) {}}}),
                "update but no solve");
}
END_TEST

const test::Registration group(
    {"transient",
     on_this_executor,
     {sensitivities_are_those_of_the_scheme_in_any_units,
      state_and_sensitivities_have_the_order_of_the_scheme, a_wrong_jacobian_costs_only_iterations,
      a_failed_step_changes_nothing, a_step_that_fails_with_an_old_jacobian_is_tried_with_a_new_one,
      a_linear_problem_keeps_its_factors, loose_krylov_solves_will_do,
      rounding_errors_do_not_stop_a_run, what_should_stay_zero_does,
      fast_rates_do_not_hide_a_slow_one, a_step_that_rounding_decides_is_refused,
      a_sliver_of_a_step_costs_no_accuracy, a_decay_stays_positive_on_steps_that_grow_tenfold,
      failures_name_their_cause, bad_problems_are_refused}});

} // namespace
