// Monte Carlo and Sobol sampling, and their error bars.
#include "uq/uq_study.hpp"

#include <gsl/gsl_cdf.h>

#include <set>

#include "support/harness.hpp"

using namespace test;

namespace {

START_TEST(both_methods_give_ishigamis_indices) {
  for (const char *method : sampling_methods) {
    const double tolerance = method == std::string("sobol") ? 0.01 : 0.03;
    Study study("ppp", method, 3, 16384);
    ASSERT_OK(graft_uq_options_set_indices(study.options, 1));
    ASSERT_OK(study.run(ishigami::function));
    ck_assert_uint_eq(graft_uq_evaluations(study.result), study.points.size());
    ck_assert_uint_eq(study.points.size(), size_t{5} * 16384);
    ASSERT_NEAR(graft_uq_variance(study.result, 0) / ishigami::variance, 1, tolerance);
    for (size_t k = 0; k < 3; ++k) {
      ASSERT_NEAR(graft_uq_first_order_index(study.result, 0, k), ishigami::first_order[k],
                  tolerance);
      ASSERT_NEAR(graft_uq_total_index(study.result, 0, k), ishigami::total[k], tolerance);
    }
  }
}
END_TEST

// Over 300 seeds, a share of 0.9 has a standard deviation of 0.017.
START_TEST(error_bars_cover_as_often_as_they_claim) {
  constexpr int seeds = 300;
  for (const char *method : sampling_methods) {
    Study study("ppp", method, 3, 512);
    ASSERT_OK(graft_uq_options_set_indices(study.options, 1));
    ASSERT_OK(graft_uq_options_set_confidence(study.options, 0.9));
    std::array<double, 4> covered{};
    for (int seed = 0; seed < seeds; ++seed) {
      ASSERT_OK(graft_uq_options_set_seed(study.options, seed));
      ASSERT_OK(study.run(ishigami::function));
      const graft_uq_result *r = study.result;
      const auto count = [](double found, double exact, double bar) {
        return std::abs(found - exact) <= bar ? 1.0 / seeds : 0;
      };
      covered[0] += count(graft_uq_mean(r, 0), ishigami::mean, graft_uq_mean_error(r, 0));
      covered[1] +=
          count(graft_uq_variance(r, 0), ishigami::variance, graft_uq_variance_error(r, 0));
      covered[2] += count(graft_uq_first_order_index(r, 0, 0), ishigami::first_order[0],
                          graft_uq_first_order_index_error(r, 0, 0));
      covered[3] += count(graft_uq_total_index(r, 0, 2), ishigami::total[2],
                          graft_uq_total_index_error(r, 0, 2));
    }
    for (const double share : covered)
      ASSERT_NEAR(share, 0.9, 0.05);
  }
}
END_TEST

// Student's t for 3 degrees of freedom is 3.1824.
START_TEST(monte_carlo_gives_the_textbook_interval) {
  Study study("n", "monte-carlo", 3, 4);
  const std::array values{1, 2, 3, 6};
  ASSERT_OK(study.run(
      [&](const double *, double *y, double *) { *y = values.at(study.points.size() - 1); }));
  ASSERT_NEAR(graft_uq_mean(study.result, 0), 3, 1e-14);
  ASSERT_NEAR(graft_uq_variance(study.result, 0), 14.0 / 3, 1e-14);
  ASSERT_NEAR(graft_uq_mean_error(study.result, 0), 3.1824 * std::sqrt(14.0 / 12), 1e-4);
}
END_TEST

START_TEST(sobol_points_beat_random_ones) {
  std::vector<double> bars;
  for (const char *method : sampling_methods) {
    Study study("gn", method, 3, 16384);
    ASSERT_OK(study.run(exponential({0.6, 0.4})));
    bars.push_back(graft_uq_mean_error(study.result, 0));
    ASSERT_NEAR(graft_uq_mean(study.result, 0), std::exp(0.725), 2 * bars.back());
    ASSERT_NEAR(std::log(study.quantile(0.9)), 0.6 + 0.5 * gsl_cdf_ugaussian_Pinv(0.9), 0.02);
  }
  ck_assert_double_lt(10 * bars[1], bars[0]);
}
END_TEST

// Scrambling keeps one point in each of 64 slices of any input, and of 8 x 8 cells of the first
// two.
START_TEST(each_replicate_is_a_net) {
  Study study(std::string(40, 'u'), "sobol", 3, 128);
  ASSERT_OK(graft_uq_options_set_replicates(study.options, 2));
  ASSERT_OK(study.run(exponential({1})));
  const auto slice = [](double x, int slices) { return static_cast<int>((x + 1) / 2 * slices); };
  std::set<std::array<size_t, 4>> cells;
  for (size_t i = 0; i < 128; ++i) {
    const std::vector<double> &x = study.points[i];
    for (size_t k = 0; k < 40; ++k)
      cells.insert({i % 2, k, size_t(slice(x[k], 64)), 0});
    cells.insert({i % 2, 40, size_t(slice(x[0], 8)), size_t(slice(x[1], 8))});
  }
  ck_assert_uint_eq(cells.size(), size_t{128} * 41);
}
END_TEST

START_TEST(limits_are_refused) {
  const auto assert_refused = [](size_t inputs, const char *method, size_t samples, int indices,
                                 const char *message) {
    Study study(std::string(inputs, 'n'), method, 3, samples);
    ASSERT_OK(graft_uq_options_set_indices(study.options, indices));
    ASSERT_REFUSED(study.run(exponential({1})), GRAFT_INVALID_ARGUMENT, message);
    ck_assert(study.points.empty());
  };
  assert_refused(2, "monte-carlo", 3, 0, "need at least 4");
  assert_refused(2, "sobol", 31, 0, "16 replicates, which need at least 32");
  assert_refused(41, "sobol", 64, 0, "41 inputs are too many for the Sobol sequence");
  assert_refused(21, "sobol", 64, 1, "half that with indices");

  Study field("u", "monte-carlo", 3, 1000);
  ASSERT_OK(
      field.run([](const double *x, double *y, double *) { std::fill_n(y, 9000, *x); }, 9000));
  ck_assert(std::isnan(field.quantile(0.5)));
  ASSERT_CONTAINS(graft_last_error(), "at most 8388608");
}
END_TEST

const Registration group({"uq-sampling",
                          on_cpu,
                          {both_methods_give_ishigamis_indices,
                           error_bars_cover_as_often_as_they_claim,
                           monte_carlo_gives_the_textbook_interval, sobol_points_beat_random_ones,
                           each_replicate_is_a_net, limits_are_refused}});

} // namespace
