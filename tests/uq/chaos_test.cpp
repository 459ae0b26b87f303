// Polynomial chaos against closed forms.
#include "uq/uq_study.hpp"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sf_bessel.h>

#include <random>
#include <set>

#include "support/harness.hpp"

using namespace test;

namespace {

std::vector<double> draws(const std::string &kinds, size_t samples) {
  std::mt19937 generator(7);
  std::vector<double> x;
  for (size_t i = 0; i < samples; ++i)
    for (const char kind : kinds) {
      const double u = (static_cast<double>(generator()) + 0.5) * 0x1p-32;
      const double z = gsl_cdf_ugaussian_Pinv(u);
      x.push_back(kind == 'n'   ? z
                  : kind == 'g' ? 1 + z / 2
                  : kind == 'b' ? 2 + 3 * u
                                : (kind == 'p' ? M_PI : 1) * (2 * u - 1));
    }
  return x;
}

double true_error(const Study &study, const std::string &kinds, const SampleFunction &function) {
  constexpr size_t samples = 4000;
  std::vector<double> x = draws(kinds, samples);
  std::vector<double> values(samples);
  const gsl_matrix_view points = gsl_matrix_view_array(x.data(), samples, kinds.size());
  gsl_matrix_view out = gsl_matrix_view_array(values.data(), samples, 1);
  ASSERT_OK(graft_uq_evaluate(study.result, &points.matrix, &out.matrix));
  double sum = 0;
  for (size_t i = 0; i < samples; ++i) {
    double value = 0;
    function(&x[i * kinds.size()], &value, nullptr);
    sum += std::pow(value - values[i], 2);
  }
  return std::sqrt(sum / samples);
}

// Samples of one output that a user already has.
struct Archive {
  Archive(std::vector<double> points, size_t inputs, const SampleFunction &function)
      : inputs(inputs), x(std::move(points)), values(x.size() / inputs), gradients(x.size()) {
    for (size_t i = 0; i < values.size(); ++i)
      function(&x[i * inputs], &values[i], &gradients[i * inputs]);
  }

  graft_status fit(Study &study, bool has_gradients) {
    const gsl_matrix_view points = gsl_matrix_view_array(x.data(), values.size(), inputs);
    const gsl_matrix_view y = gsl_matrix_view_array(values.data(), values.size(), 1);
    const gsl_matrix_view slopes = gsl_matrix_view_array(gradients.data(), gradients.size(), 1);
    graft_uq_result_free(study.result);
    return graft_uq_fit(&points.matrix, &y.matrix, has_gradients ? &slopes.matrix : nullptr,
                        study.inputs, study.options, &study.result);
  }

  size_t inputs;
  std::vector<double> x, values, gradients;
};

// (offset + x_0 / 2 - x_1 / 3 + x_2 / 4 ...)^degree has every term of its total degree.
SampleFunction full_polynomial(size_t inputs, size_t degree) {
  return [=](const double *x, double *value, double *gradient) {
    const auto rate = [](size_t k) { return (k % 2 != 0 ? -1 : 1) / static_cast<double>(k + 2); };
    double base = 0.3;
    for (size_t k = 0; k < inputs; ++k)
      base += rate(k) * x[k];
    *value = std::pow(base, degree);
    for (size_t k = 0; gradient != nullptr && k < inputs; ++k)
      gradient[k] = static_cast<double>(degree) * std::pow(base, degree - 1) * rate(k);
  };
}

START_TEST(every_method_gives_ishigamis_indices) {
  for (const char *method : chaos_methods) {
    Study study("ppp", method, 12);
    ASSERT_OK(study.run(ishigami::function));
    ASSERT_NEAR(graft_uq_mean(study.result, 0), ishigami::mean, 1e-4);
    ASSERT_NEAR(graft_uq_variance(study.result, 0), ishigami::variance, 1e-3);
    for (size_t k = 0; k < 3; ++k) {
      ASSERT_NEAR(graft_uq_first_order_index(study.result, 0, k), ishigami::first_order[k], 5e-5);
      ASSERT_NEAR(graft_uq_total_index(study.result, 0, k), ishigami::total[k], 5e-5);
    }
  }
}
END_TEST

START_TEST(polynomials_of_mixed_inputs_are_reproduced) {
  for (const char *method : chaos_methods)
    for (const std::string kinds : {"g", "bn", "ugbn"})
      for (const size_t degree : {1, 2, 5}) {
        const SampleFunction polynomial = full_polynomial(kinds.size(), degree);
        Study study(kinds, method, degree);
        ASSERT_OK(study.run(polynomial));
        ASSERT_NEAR(true_error(study, kinds, polynomial), 0, 1e-11);
        ASSERT_NEAR(graft_uq_surrogate_error(study.result, 0), 0, 1e-10);
      }
}
END_TEST

// exp(a x + b y) = exp(a^2 / 2) sum of a^m He_m(x) / m! times sum of (2 n + 1) i_n(b) P_n(y)
START_TEST(coefficients_are_those_of_orthonormal_polynomials) {
  constexpr double a = 0.4, b = 0.7;
  for (const char *method : chaos_methods) {
    Study study("nu", method, 12);
    ASSERT_OK(study.run(exponential({a, b})));
    const size_t terms = graft_uq_terms(study.result);
    ck_assert_uint_eq(terms, method == std::string("tensor") ? 169 : 91);
    for (size_t term = 0; term < terms; ++term) {
      std::array<size_t, 2> degrees{9, 9};
      ASSERT_OK(graft_uq_term_degrees(study.result, term, degrees.data()));
      const auto m = static_cast<double>(degrees[0]);
      const auto n = static_cast<int>(degrees[1]);
      ck_assert((term == 0) == (m == 0 && n == 0));
      ASSERT_NEAR(graft_uq_coefficient(study.result, 0, term),
                  std::exp(a * a / 2) * std::pow(a, m) / std::sqrt(std::tgamma(m + 1)) *
                      std::sqrt(2 * n + 1) * gsl_sf_bessel_il_scaled(n, b) * std::exp(b),
                  1e-8);
    }
  }
}
END_TEST

// The logarithm has mean 0.6 and variance 0.09 + 0.16.
START_TEST(a_lognormal_has_its_moments_and_quantiles) {
  for (const char *method : chaos_methods) {
    Study study("gn", method, 10);
    ASSERT_OK(study.run(exponential({0.6, 0.4})));
    ASSERT_NEAR(graft_uq_mean(study.result, 0), std::exp(0.725), 1e-7);
    ASSERT_NEAR(graft_uq_variance(study.result, 0), std::expm1(0.25) * std::exp(1.45), 1e-6);
    ASSERT_NEAR(graft_uq_first_order_index(study.result, 0, 0), std::expm1(0.09) / std::expm1(0.25),
                1e-6);
    for (const double probability : {0.05, 0.5})
      ASSERT_NEAR(std::log(study.quantile(probability)),
                  0.6 + 0.5 * gsl_cdf_ugaussian_Pinv(probability), 2e-3);
  }
}
END_TEST

START_TEST(the_highest_degree_is_accurate) {
  for (const char *method : {"tensor", "regression"}) {
    Study study("n", method, 100, 600);
    ASSERT_OK(study.run([](const double *x, double *y, double *) { *y = std::cos(3 * *x); }));
    ASSERT_NEAR(graft_uq_mean(study.result, 0), std::exp(-4.5), 1e-12);
    ASSERT_NEAR(graft_uq_variance(study.result, 0), (1 + std::exp(-18)) / 2 - std::exp(-9), 1e-12);
  }
}
END_TEST

START_TEST(each_node_runs_once_and_the_cost_is_known) {
  for (const char *method : {"tensor", "smolyak"})
    for (const std::string kinds : {"u", "un", "uun", "nnnn"})
      for (const size_t degree : {1, 2, 3, 4, 6}) {
        Study study(kinds, method, degree);
        ASSERT_OK(graft_uq_options_set_validation_samples(study.options, 0));
        size_t cost = 0;
        ASSERT_OK(graft_uq_cost(study.inputs, study.options, &cost));
        ASSERT_OK(study.run(exponential({1})));
        ck_assert_uint_eq(graft_uq_evaluations(study.result), cost);
        ck_assert_uint_eq(study.points.size(), cost);
        ck_assert_uint_eq(std::set(study.points.begin(), study.points.end()).size(), cost);
        ck_assert(std::isnan(graft_uq_surrogate_error(study.result, 0)));
        ASSERT_CONTAINS(graft_last_error(), "no validation samples");
      }
}
END_TEST

START_TEST(hundreds_of_inputs_work) {
  constexpr size_t inputs = 200;
  for (const char *method : {"smolyak", "regression", "gradient-regression"}) {
    Study study(std::string(inputs, 'n'), method, 1);
    ASSERT_OK(graft_uq_options_set_quantile_samples(study.options, 4000));
    ASSERT_OK(study.run(full_polynomial(inputs, 1)));
    const double variance = graft_uq_variance(study.result, 0);
    ASSERT_NEAR(graft_uq_total_index(study.result, 0, 198) * variance, 1.0 / 200 / 200, 1e-14);
    ASSERT_NEAR(study.quantile(0.8413), 0.3 + std::sqrt(variance), 0.08);
  }
}
END_TEST

START_TEST(the_surrogate_error_is_near_the_true_one) {
  for (const char *method : chaos_methods)
    for (const std::string kinds : {"ppp", "ngu"}) {
      const SampleFunction function =
          kinds == "ppp" ? ishigami::function : exponential({0.3, 0.6, 1});
      Study study(kinds, method, kinds == "ppp" ? 7 : 4);
      ASSERT_OK(study.run(function));
      const double ratio =
          graft_uq_surrogate_error(study.result, 0) / true_error(study, kinds, function);
      ck_assert_msg(ratio > 0.6 && ratio < 1.7, "%s on %s: %g", method, kinds.c_str(), ratio);
    }
}
END_TEST

START_TEST(leaving_out_a_sample_is_as_fitting_without_it) {
  constexpr size_t samples = 14;
  const SampleFunction function = exponential({0.5, -0.8});
  const Archive all(draws("bg", samples), 2, function);
  for (const bool has_gradients : {false, true}) {
    Study study("bg", "regression", 3);
    double sum = 0;
    for (size_t i = 0; i < samples; ++i) {
      std::vector<double> x = all.x;
      const auto place = x.begin() + static_cast<std::ptrdiff_t>(2 * i);
      x.erase(place, place + 2);
      ASSERT_OK(Archive(x, 2, function).fit(study, has_gradients));
      sum += std::pow(study.surrogate({all.x[2 * i], all.x[2 * i + 1]}) - all.values[i], 2);
    }
    ASSERT_OK(Archive(all).fit(study, has_gradients));
    ASSERT_NEAR(graft_uq_surrogate_error(study.result, 0) / std::sqrt(sum / samples), 1, 1e-8);
  }
}
END_TEST

START_TEST(gradients_match_the_error_with_a_quarter_of_the_runs) {
  const SampleFunction function = exponential({0.4, 0.3, 0.3, 0.2, 0.2, 0.15, 0.1, 0.1});
  for (const std::string kinds : {"uuuuuuuu", "nnnnnnnn"}) {
    const auto error = [&](const char *method, size_t samples) {
      double sum = 0;
      for (const int seed : {1, 2, 3, 4}) {
        Study study(kinds, method, 3, samples);
        ASSERT_OK(graft_uq_options_set_seed(study.options, seed));
        ASSERT_OK(study.run(function));
        sum += true_error(study, kinds, function);
      }
      return sum;
    };
    ck_assert_double_lt(error("gradient-regression", 83), error("regression", 332));
  }
}
END_TEST

// Among the cases are those in which gradients need more samples than a count would suggest.
START_TEST(the_least_samples_suffice_and_fewer_are_refused) {
  const std::vector<std::array<size_t, 4>> cases{// inputs, degree, least without and with gradients
                                                 {1, 4, 5, 3},   {5, 1, 6, 1},   {8, 2, 45, 9},
                                                 {2, 4, 15, 6},  {3, 4, 35, 10}, {4, 3, 35, 8},
                                                 {4, 4, 70, 15}, {8, 3, 165, 19}};
  for (const auto &[inputs, degree, without, with] : cases)
    for (const bool has_gradients : {false, true}) {
      const size_t least = has_gradients ? with : without;
      const std::string kinds(inputs, 'u');
      const SampleFunction polynomial = full_polynomial(inputs, degree);
      Study study(kinds, has_gradients ? "gradient-regression" : "regression", degree, least);
      ASSERT_OK(study.run(polynomial));
      ASSERT_NEAR(true_error(study, kinds, polynomial), 0, 1e-9);
      ck_assert(std::isinf(graft_uq_surrogate_error(study.result, 0)));
      if (least == 1)
        continue;
      ASSERT_OK(graft_uq_options_set_samples(study.options, least - 1));
      ASSERT_REFUSED(study.run(polynomial), GRAFT_INVALID_ARGUMENT,
                     "need at least " + std::to_string(least));
      ck_assert(study.points.empty() && study.result == nullptr);
    }
}
END_TEST

START_TEST(impossible_sizes_are_refused_before_any_run) {
  const auto assert_refused = [](size_t inputs, const char *method, size_t degree, size_t outputs,
                                 graft_status status, const char *message) {
    Study study(std::string(inputs, 'u'), method, degree);
    ASSERT_REFUSED(study.run(exponential({}), outputs), status, message);
    ck_assert(study.points.empty());
  };
  assert_refused(20, "tensor", 2, 1, GRAFT_INVALID_ARGUMENT, "needs 3486784401 evaluations");
  assert_refused(2000, "tensor", 9, 1, GRAFT_INVALID_ARGUMENT, "needs over 1e+300 evaluations");
  assert_refused(100, "smolyak", 20, 1, GRAFT_INVALID_ARGUMENT, "of degree 20 in 100 inputs needs");
  assert_refused(100, "regression", 20, 1, GRAFT_INVALID_ARGUMENT, "needs 2.95e+22 terms");
  assert_refused(40, "regression", 6, 1, GRAFT_NO_MEMORY, "for the 9366819 terms");
  assert_refused(8, "smolyak", 5, 2000000000, GRAFT_NO_MEMORY, "MiB");
}
END_TEST

START_TEST(given_samples_are_fitted) {
  const SampleFunction polynomial = full_polynomial(3, 4);
  Study study("bgu", "sobol", 4);
  for (const size_t samples : {50, 14}) {
    ASSERT_OK(Archive(draws("bgu", samples), 3, polynomial).fit(study, samples < 35));
    ASSERT_NEAR(true_error(study, "bgu", polynomial), 0, 1e-10);
    ck_assert_uint_eq(graft_uq_evaluations(study.result), samples);
  }
  Study ends("b", "regression", 3);
  ASSERT_OK(Archive({2, 5}, 1, full_polynomial(1, 3)).fit(ends, true));
  ASSERT_NEAR(ends.surrogate({3}), std::pow(1.8, 3), 1e-12);
}
END_TEST

START_TEST(poor_samples_are_refused) {
  Study study("uu", "regression", 2);
  const Archive good(draws("uu", 20), 2, exponential({1, 1}));
  ASSERT_REFUSED(Archive(draws("uu", 5), 2, exponential({1, 1})).fit(study, false),
                 GRAFT_INVALID_ARGUMENT, "5 samples are too few for the 6 terms");
  Archive two_levels = good;
  for (size_t i = 0; i < 20; ++i)
    two_levels.x[2 * i + 1] = i % 2 != 0 ? 0.3 : -1;
  ASSERT_REFUSED(two_levels.fit(study, false), GRAFT_SINGULAR, "term of degree 2 in input 1");
  Archive bad = good;
  bad.x[7] = 1.5;
  ASSERT_REFUSED(bad.fit(study, false), GRAFT_INVALID_ARGUMENT, "1.5 in row 3, column 1, outside");
  bad = good;
  bad.gradients[9] = INFINITY;
  ASSERT_REFUSED(bad.fit(study, true), GRAFT_NOT_FINITE, "gradients is infinite in row 9");
  bad.values[4] = NAN;
  ASSERT_REFUSED(bad.fit(study, false), GRAFT_NOT_FINITE, "values is NaN in row 4");
  bad = good;
  bad.gradients.pop_back();
  ASSERT_REFUSED(bad.fit(study, true), GRAFT_SHAPE_MISMATCH, "is 39 x 1, expected 40 x 1");
}
END_TEST

const Registration group(
    {"chaos",
     on_cpu,
     {every_method_gives_ishigamis_indices, polynomials_of_mixed_inputs_are_reproduced,
      coefficients_are_those_of_orthonormal_polynomials, a_lognormal_has_its_moments_and_quantiles,
      the_highest_degree_is_accurate, each_node_runs_once_and_the_cost_is_known,
      hundreds_of_inputs_work, the_surrogate_error_is_near_the_true_one,
      leaving_out_a_sample_is_as_fitting_without_it,
      gradients_match_the_error_with_a_quarter_of_the_runs,
      the_least_samples_suffice_and_fewer_are_refused, impossible_sizes_are_refused_before_any_run,
      given_samples_are_fitted, poor_samples_are_refused}});

} // namespace
