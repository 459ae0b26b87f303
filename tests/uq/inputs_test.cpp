// Inputs of every family of the table, in every method.
#include "distributions/table_examples.hpp"
#include "uq/inputs.hpp"
#include "uq/uq_study.hpp"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>

#include "support/harness.hpp"

using namespace test;
using graft::Marginal;
using graft::uq::RandomInput;
using graft::uq::StandardVariable;

namespace {

constexpr double open = HUGE_VAL;

void add(Study &study, const char *family, const std::vector<double> &values, double low = -open,
         double high = open) {
  ASSERT_OK(graft_uq_inputs_add(study.inputs, 1, family, values.data(), values.size(), low, high));
  ++study.dimension;
}

void identity(const double *x, double *value, double *gradient) {
  *value = *x;
  if (gradient != nullptr)
    *gradient = 1;
}

void arctangent(const double *x, double *value, double *gradient) {
  *value = std::atan(*x);
  if (gradient != nullptr)
    *gradient = 1 / (1 + *x * *x);
}

struct ClosedForm {
  const char *family;
  std::vector<double> values;
  double low, high;
  SampleFunction model;
  double mean, second_moment;
  double tolerance; // of chaos at degree 20, relative to the sd
};

std::vector<ClosedForm> closed_forms() {
  const double density = gsl_ran_ugaussian_pdf(1);
  const double tail_mean = density / gsl_cdf_ugaussian_Q(1);
  const double middle = 1 - 2 * gsl_cdf_ugaussian_Q(1);
  const double angle = std::atan(2);
  return {
      {"lognormal", {1, 0.5}, -open, open, identity, std::exp(1.125), std::exp(2.5), 1e-9},
      {"log_uniform",
       {1, 100},
       -open,
       open,
       identity,
       99 / std::log(100),
       4999.5 / std::log(100),
       1e-9},
      {"truncated_normal", {0, 1}, 1, open, identity, tail_mean, 1 + tail_mean, 1e-5},
      {"normal", {0, 1}, -1, 1, identity, 0, 1 - 2 * density / middle, 1e-7},
      {"uniform", {0, 9}, 1, 3, identity, 2, 13.0 / 3, 1e-12},
      {"laplace", {0, 2}, 0, open, identity, 2, 8, 1e-5},
      {"laplace", {1, 2}, -open, open, identity, 1, 9, 1e-2},
      {"cauchy", {0, 1}, 0, 2, identity, std::log(5) / (2 * angle), 2 / angle - 1, 1e-7},
      {"cauchy", {0, 1}, -1e9, 1e9, arctangent, 0, M_PI * M_PI / 12, 1e-3},
  };
}

START_TEST(every_method_gives_the_closed_forms) {
  for (const ClosedForm &c : closed_forms())
    for (const std::string method : all_methods()) {
      const bool is_sampling = method == "sobol" || method == "monte-carlo";
      Study study("", method.c_str(), 20, is_sampling ? 4096 : 0);
      add(study, c.family, c.values, c.low, c.high);
      ASSERT_OK(study.run(c.model));
      const double variance = c.second_moment - c.mean * c.mean;
      const double mean_error = std::abs(graft_uq_mean(study.result, 0) - c.mean);
      const double variance_error = std::abs(graft_uq_variance(study.result, 0) - variance);
      ck_assert_msg(is_sampling ? mean_error < 3 * graft_uq_mean_error(study.result, 0) &&
                                      variance_error < 3 * graft_uq_variance_error(study.result, 0)
                                : mean_error < c.tolerance * std::sqrt(variance) &&
                                      variance_error < 2 * c.tolerance * variance,
                    "%s on [%g, %g] by %s: errors of %g and %g", c.family, c.low, c.high,
                    method.c_str(), mean_error, variance_error);
    }
}
END_TEST

// The product of independent factors with the means m and the variances v.
START_TEST(mixed_families_give_sobol_indices_and_a_surrogate) {
  const std::array m{std::exp(0.045), 2.0};
  const std::array v{std::expm1(0.09) * std::exp(0.09), 1.0};
  const double variance = v[0] * m[1] * m[1] + v[1] * m[0] * m[0] + v[0] * v[1];
  for (const char *method : chaos_methods) {
    Study study("", method, 10);
    add(study, "lognormal", {0, 0.3});
    add(study, "laplace", {1, 1}, 1);
    ASSERT_OK(study.run([](const double *x, double *value, double *gradient) {
      *value = x[0] * x[1];
      if (gradient != nullptr)
        std::reverse_copy(x, x + 2, gradient);
    }));
    ASSERT_NEAR(graft_uq_first_order_index(study.result, 0, 0), v[0] * m[1] * m[1] / variance,
                1e-4);
    ASSERT_NEAR(study.surrogate({1.2, 3}), 3.6, 1e-3);
    for (const double outside : {0.5, 1.0}) {
      ck_assert(std::isnan(study.surrogate({1.2, outside})));
      ASSERT_CONTAINS(graft_last_error(), "that input's range of 1 to inf");
    }
    ck_assert(std::isnan(study.surrogate({-1, 3})));
    ASSERT_CONTAINS(graft_last_error(), "outside that input's range of 0 to inf");
  }
}
END_TEST

START_TEST(every_row_has_its_mean_in_every_method) {
  constexpr int points = 2000;
  for (const auto &example : example_distributions()) {
    const Marginal marginal =
        Marginal::named("input", example.family->name, example.values, {example.low, example.high});
    if (!graft::uq::has_variance(marginal))
      continue;
    double mean = 0;
    for (int k = 0; k < points; ++k) {
      const double p = (k + 0.5) / points;
      mean += std::atan(marginal.transform.value(marginal.quantile({p, 1 - p}))) / points;
    }
    for (const std::string method : all_methods()) {
      Study study("", method.c_str(), 20);
      add(study, example.family->name, example.values, example.low, example.high);
      ASSERT_OK(study.run(arctangent));
      const double error = std::abs(graft_uq_mean(study.result, 0) - mean);
      ck_assert_msg(error < (method == "monte-carlo" ? 0.1 : 0.02), "%s by %s: an error of %g",
                    example.label().c_str(), method.c_str(), error);
    }
  }
}
END_TEST

START_TEST(an_input_without_a_variance_is_refused) {
  Study study("", "sobol", 1);
  const std::array standard{0.0, 1.0};
  for (const auto &[low, high] : {std::pair{-open, open}, {0.0, open}, {-open, 5.0}})
    ASSERT_REFUSED(graft_uq_inputs_add(study.inputs, 1, "cauchy", standard.data(), 2, low, high),
                   GRAFT_INVALID_ARGUMENT, "too heavy for it to have a variance");
  add(study, "cauchy", {0, 1}, -1e3, 1e3);
  add(study, "lognormal", {300, 5});
  add(study, "laplace", {1e10, 1e-1});
  add(study, "laplace", {0, 1}, 1e3);
}
END_TEST

START_TEST(every_row_has_its_slope_and_its_inverse) {
  constexpr double h = 1e-4;
  for (const auto &example : example_distributions()) {
    const RandomInput input(Marginal::named("input", example.family->name, example.values,
                                            {example.low, example.high}));
    const double reach = input.variable() == StandardVariable::uniform ? 1 : 4;
    for (const double xi : {-0.95 * reach, -0.3, 0.6, 0.95 * reach}) {
      const double difference = (input.physical(xi + h) - input.physical(xi - h)) / (2 * h);
      ck_assert_msg(std::abs(input.slope(xi) / difference - 1) < 1e-5 &&
                        std::abs(input.standard(input.physical(xi)) - xi) < 1e-7,
                    "%s at %g", example.label().c_str(), xi);
    }
  }
}
END_TEST

// A rule of degree 100 reaches 20 sds, where 1 - probability is 1.
START_TEST(both_tails_keep_their_digits) {
  const RandomInput exponential(Marginal::named("input", "laplace", {0, 1}, {0, open}));
  const RandomInput cauchy(Marginal::named("input", "cauchy", {0, 1}));
  const double tail = gsl_cdf_ugaussian_Q(20);
  ASSERT_NEAR(exponential.physical(20), -std::log(tail), 1e-10);
  ASSERT_NEAR(exponential.physical(-20) / tail, 1, 1e-10);
  ASSERT_NEAR(exponential.slope(20), gsl_ran_ugaussian_pdf(20) / tail, 1e-9);
  ASSERT_NEAR(cauchy.physical(20) * M_PI * tail, 1, 1e-10);
  for (const double xi : {-20.0, 20.0}) {
    ASSERT_NEAR(exponential.standard(exponential.physical(xi)), xi, 1e-10);
    ASSERT_NEAR(cauchy.standard(cauchy.physical(xi)), xi, 1e-10);
  }
}
END_TEST

const Registration
    group({"uq-inputs",
           on_cpu,
           {every_method_gives_the_closed_forms, mixed_families_give_sobol_indices_and_a_surrogate,
            every_row_has_its_mean_in_every_method, an_input_without_a_variance_is_refused,
            every_row_has_its_slope_and_its_inverse, both_tails_keep_their_digits}});

} // namespace
