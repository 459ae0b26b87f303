// <graft/distribution.h>, and distributions that are stated by name.
#include <graft/prior.h>

#include "distributions/table_examples.hpp"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>

#include <array>
#include <set>

#include "support/harness.hpp"

using namespace test;

namespace {

constexpr double open = HUGE_VAL;
using Curve = std::vector<std::array<double, 3>>;

graft_status tabulate(const char *family, const std::vector<double> &values, double low,
                      double high, Curve &curve) {
  gsl_matrix table = gsl_matrix_view_array(curve[0].data(), curve.size(), 3).matrix;
  return graft_distribution_tabulate(family, values.data(), values.size(), low, high, &table);
}

START_TEST(the_families_are_listed_once_with_their_keys) {
  std::set<std::string> names;
  for (size_t row = 0; const graft_family *family = graft_family_at(row); ++row) {
    ck_assert(names.insert(family->name).second);
    for (size_t k = 1; k < family->key_count; ++k)
      ck_assert(std::isnan(family->keys[k - 1].default_value) ||
                !std::isnan(family->keys[k].default_value));
  }
  ck_assert(names.count("cauchy") == 1 && graft_family_at(SIZE_MAX) == nullptr);
  ck_assert_str_eq(graft_family_at(0)->keys[1].name, "sd");
}
END_TEST

START_TEST(a_curve_has_the_density_and_the_probability) {
  Curve curve(20);
  ASSERT_OK(tabulate("lognormal", {1, 2}, -open, M_E, curve));
  ck_assert(curve[0] == (std::array{0.0, -open, 0.0}) && curve.back()[0] == M_E);
  ASSERT_NEAR(curve[1][2], 1e-9, 1e-17);
  for (size_t k = 1; k < curve.size(); ++k) {
    const auto [x, log_density, below] = curve[k];
    ASSERT_NEAR(log_density, std::log(2 * gsl_ran_lognormal_pdf(x, 1, 2)), 1e-10);
    ASSERT_NEAR(below, 2 * gsl_cdf_lognormal_P(x, 1, 2), 1e-10);
  }
}
END_TEST

START_TEST(every_row_is_a_prior_and_has_a_rising_curve) {
  graft_prior *prior = nullptr;
  ASSERT_OK(graft_prior_alloc(&prior));
  for (const auto &[family, values, low, high] : example_distributions()) {
    ASSERT_OK(graft_prior_add(prior, 2, family->name, values.data(), values.size(), low, high));
    for (const size_t points : {2, 3, 50}) {
      Curve curve(points);
      ASSERT_OK(tabulate(family->name, values, low, high, curve));
      ck_assert(curve[0][2] == 0 && curve.back()[2] == 1);
      for (size_t k = 1; k < points; ++k)
        ck_assert(curve[k][0] >= curve[k - 1][0] && curve[k][2] >= curve[k - 1][2]);
    }
  }
  graft_prior_free(prior);
}
END_TEST

START_TEST(every_row_refuses_nan_and_empty_bounds) {
  Curve curve(2);
  for (const auto &[family, values, low, high] : example_distributions()) {
    for (size_t k = 0; k < values.size(); ++k) {
      std::vector<double> faulty = values;
      faulty[k] = NAN;
      ASSERT_REFUSED(tabulate(family->name, faulty, low, high, curve), GRAFT_INVALID_ARGUMENT,
                     std::string(family->keys[k].name) + " = nan");
    }
    for (const double bound : {1.0, double{NAN}})
      ASSERT_REFUSED(tabulate(family->name, values, bound, 1, curve), GRAFT_INVALID_ARGUMENT,
                     "low < high");
  }
}
END_TEST

START_TEST(a_wrong_statement_is_named) {
  constexpr graft_status invalid = GRAFT_INVALID_ARGUMENT;
  Curve curve(4);
  const auto refuses = [&](const char *family, const std::vector<double> &values, const char *why) {
    ASSERT_REFUSED(tabulate(family, values, 5, open, curve), invalid, why);
  };
  refuses("gauss", {0, 1}, "family is \"gauss\", expected one of normal, uniform, ");
  refuses(nullptr, {0, 1}, "family is NULL");
  refuses("laplace", {},
          "a Laplace distribution takes the values location, scale, but was given 0");
  refuses("normal", {0, 1, 2}, "takes the values mean, sd, but was given 3");
  refuses("uniform", {0, 1}, "some of its support between them, not low = 5 and high = inf");
  ASSERT_REFUSED(graft_prior_add(nullptr, 1, "normal", nullptr, 2, 0, 1), invalid,
                 "values is NULL");
  const std::array values{0.0, 1.0};
  gsl_matrix narrow = gsl_matrix_view_array(curve[0].data(), 4, 2).matrix;
  ASSERT_REFUSED(graft_distribution_tabulate("normal", values.data(), 2, 0, 1, &narrow),
                 GRAFT_SHAPE_MISMATCH, "expected 4 x 3");
  curve.resize(1);
  refuses("normal", {0, 1}, "the number of rows is 1");
}
END_TEST

const Registration group({"families",
                          on_cpu,
                          {the_families_are_listed_once_with_their_keys,
                           a_curve_has_the_density_and_the_probability,
                           every_row_is_a_prior_and_has_a_rising_curve,
                           every_row_refuses_nan_and_empty_bounds, a_wrong_statement_is_named}});

} // namespace
