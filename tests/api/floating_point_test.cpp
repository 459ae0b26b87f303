// The C API in a program with floating-point traps, flushed subnormals or another rounding.
#include <graft/batch.h>
#include <graft/dense.h>
#include <graft/krylov.h>
#include <graft/legacy.h>
#include <graft/sampler.h>

#include <gsl/gsl_ieee_utils.h>

#include <array>
#include <cfenv>
#include <cstring>
#include <functional>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "support/harness.hpp"

namespace {

using Numbers = std::vector<double>;

void trap_everything() { feenableexcept(FE_ALL_EXCEPT); }
void round_upward() { std::fesetround(FE_UPWARD); }
void raise_flags() { std::feraiseexcept(FE_DIVBYZERO | FE_INVALID); }

// As GSL_IEEE_MODE=single-precision,round-to-zero does, which also traps subnormal operands.
void set_gsl_mode() {
  gsl_error_handler_t *const handler = gsl_set_error_handler_off();
  gsl_ieee_set_mode(GSL_IEEE_SINGLE_PRECISION, GSL_IEEE_ROUND_TO_ZERO, 0);
  gsl_set_error_handler(handler);
}

// As linking with -ffast-math does.
void flush_subnormals() {
#ifdef __x86_64__
  _mm_setcsr(_mm_getcsr() | 0x8040);
#endif
}

std::array<unsigned, 4> environment() {
  std::array<unsigned, 4> state{unsigned(fegetexcept()), unsigned(std::fegetround()),
                                unsigned(std::fetestexcept(FE_ALL_EXCEPT))};
#ifdef __x86_64__
  state[3] = _mm_getcsr();
#endif
  return state;
}

// The calls do no arithmetic of their own, and must give the same bits in every environment.
Numbers same_in_every_environment(size_t results, const std::function<int(double *)> &call,
                                  int status = 0) {
  Numbers expected(results);
  ck_assert_int_eq(call(expected.data()), status);
  for (const auto set :
       {trap_everything, round_upward, raise_flags, set_gsl_mode, flush_subnormals}) {
    Numbers found(results);
    std::fesetenv(FE_DFL_ENV);
    set();
    const auto before = environment();
    const int code = call(found.data());
    const auto after = environment();
    std::fesetenv(FE_DFL_ENV);
    ck_assert_int_eq(code, status);
    ck_assert(after == before);
    ck_assert(std::memcmp(found.data(), expected.data(), results * sizeof(double)) == 0);
  }
  return expected;
}

std::function<int(double *)> solving(const Numbers &a, const Numbers &b) {
  return [=](double *x) {
    const auto matrix = gsl_matrix_const_view_array(a.data(), b.size(), b.size());
    const auto side = gsl_vector_const_view_array(b.data(), b.size());
    auto result = gsl_vector_view_array(x, b.size());
    return graft_solve(&matrix.matrix, &side.vector, &result.vector);
  };
}

START_TEST(solves_succeed_and_fail_alike) {
  ASSERT_NEAR(same_in_every_environment(2, solving({3, 1, 1, 7}, {1, 2}))[1], 0.25, 1e-16);
  ck_assert(same_in_every_environment(2, solving({2, 0, 1, 1}, {0x1p-1030, 1}))[0] == 0x1p-1031);
  same_in_every_environment(2, solving({1, 2, 2, 4}, {1, 2}), GRAFT_SINGULAR);
  same_in_every_environment(2, solving({1, NAN, 2, 4}, {1, 2}), GRAFT_NOT_FINITE);
  const auto wrapper = [](double *inverse) {
    double a[] = {1, 2, 2, 4};
    return invert_matrix(a, inverse, 2);
  };
  same_in_every_environment(4, wrapper, GRAFT_SINGULAR);
}
END_TEST

START_TEST(the_threads_of_a_batch_are_covered) {
  constexpr size_t count = 20000, n = 4;
  Numbers a(count * n * n), b(count * n, 1);
  for (size_t k = 0; k < a.size(); ++k)
    a[k] = k / (n * n) % 100 == 0 ? 0 : std::cos(0.37 * static_cast<double>(k * k));
  const auto solve = [&](double *x) {
    return graft_solve_batched(count, n, a.data(), b.data(), x, nullptr);
  };
  same_in_every_environment(b.size(), solve, GRAFT_SINGULAR);
}
END_TEST

// It is NaN below 0, and at the end it leaves traps on.
double careless_likelihood(const gsl_vector *x, void * /*data*/) {
  fedisableexcept(FE_ALL_EXCEPT);
  const volatile double value = std::log(x->data[0]) - x->data[0];
  trap_everything();
  return value;
}

double likelihood(const gsl_vector *x, void * /*data*/) {
  return std::log(x->data[0]) - x->data[0];
}

int sample(double (*log_likelihood)(const gsl_vector *, void *), double *log_evidence) {
  graft_model *model = nullptr;
  graft_prior *prior = nullptr;
  graft_sampler_options *options = nullptr;
  graft_sampler *sampler = nullptr;
  graft_model_alloc_function(&model, log_likelihood, nullptr, 1);
  graft_prior_alloc(&prior);
  graft_prior_add_uniform(prior, 1, -1, 19);
  graft_sampler_options_alloc(&options);
  graft_sampler_options_set_samples(options, 512);
  int status = graft_sampler_alloc(&sampler, model, prior, options);
  while (status == 0 && graft_sampler_done(sampler) == 0)
    status = graft_sampler_iterate(sampler);
  graft_sampler_log_evidence(sampler, log_evidence);
  graft_sampler_free(sampler);
  graft_sampler_options_free(options);
  graft_prior_free(prior);
  graft_model_free(model);
  return status;
}

START_TEST(a_likelihood_may_return_nan) {
  const auto run = [](double *log_evidence) { return sample(likelihood, log_evidence); };
  ASSERT_NEAR(same_in_every_environment(1, run)[0], -std::log(20), 0.3);
}
END_TEST

START_TEST(a_likelihood_may_turn_traps_on) {
  const auto run = [](double *log_evidence) { return sample(careless_likelihood, log_evidence); };
  ASSERT_NEAR(same_in_every_environment(1, run)[0], -std::log(20), 0.3);
}
END_TEST

START_TEST(an_operator_may_turn_traps_on) {
  const graft_apply_fn apply = [](const double *x, double *y, void * /*data*/, void * /*stream*/) {
    const volatile double first = 3 * x[0], second = 7 * x[1];
    y[0] = first;
    y[1] = second;
    trap_everything();
    return 0;
  };
  const auto solve = [&](double *x) {
    double b[] = {1, 1};
    auto side = gsl_vector_view_array(b, 2), result = gsl_vector_view_array(x, 2);
    graft_operator *a = nullptr;
    graft_krylov *solver = nullptr;
    graft_operator_from_callback(2, apply, nullptr, &a);
    graft_krylov_alloc(&solver, GRAFT_CG, a, nullptr);
    const int status = graft_krylov_solve(solver, &side.vector, &result.vector);
    graft_krylov_free(solver);
    graft_operator_free(a);
    return status;
  };
  ASSERT_NEAR(same_in_every_environment(2, solve)[1], 1.0 / 7, 1e-15);
}
END_TEST

const test::Registration group({"floating-point",
                                test::on_both,
                                {solves_succeed_and_fail_alike, the_threads_of_a_batch_are_covered,
                                 a_likelihood_may_return_nan, a_likelihood_may_turn_traps_on,
                                 an_operator_may_turn_traps_on}});

} // namespace
