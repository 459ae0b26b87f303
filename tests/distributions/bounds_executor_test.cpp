// The truncated normal, against GSL's logarithm of erfc, and the map that removes bounds.
#include "distributions/marginal.hpp"
#include "sampler/moves/soft_bounds.hpp"

#include <gsl/gsl_sf_erf.h>

#include "support/executor.hpp"

using namespace graft;

namespace {

// The middle, short and long; both tails, near and far, open and closed.
const std::vector<Interval> supports{
    {-1, 2},       {-1e-3, 1e-3}, {-infinity, 0.3}, {-50, 50},         {0, infinity}, {2.5, 2.6},
    {8, infinity}, {-40.01, -40}, {1e3, infinity},  {-infinity, -1e3}, {-1e-9, 30}};

double log_upper_tail(double z) {
  return z == infinity ? -infinity : z == -infinity ? 0 : gsl_sf_log_erfc(z / M_SQRT2) - M_LN2;
}

// Of the standard normal, from whichever tail keeps the digits.
double log_mass(Interval z) {
  if (z.high < 0)
    z = {-z.high, -z.low};
  return log_upper_tail(z.low) +
         std::log(-std::expm1(log_upper_tail(z.high) - log_upper_tail(z.low)));
}

// Kolmogorov's statistic, which passes 2.2 once in 8,000 times.
template <class Cdf>
double distance_from(std::vector<double> draws, Cdf cdf) {
  std::sort(draws.begin(), draws.end());
  const auto size = static_cast<double>(draws.size());
  double largest = 0;
  for (size_t k = 0; k < draws.size(); ++k)
    largest = std::max(std::abs(cdf(draws[k]) - (static_cast<double>(k) + 0.5) / size), largest);
  return largest * std::sqrt(size);
}

std::vector<double> draw(TruncatedNormal p, std::uint32_t count = 30011, size_t step = 0,
                         bool evenly = false) {
  Exec exec;
  Buffer<Exec> buffer;
  const Matrix draws = buffer.matrix(1, count);
  const RandomStream random(1, 0, 0, Purpose::propose);
  exec.for_each(count, [=] GRAFT_HOST_DEVICE(size_t j) {
    draws(0, j) = first_success([&](int k) {
      const RandomStream::DrawIndex place(j, step, k);
      return RatioOfUniforms(p).attempt(evenly ? random.even_uniforms(place, count)
                                               : random.uniforms(place));
    });
  });
  return to_host(exec, draws);
}

START_TEST(draws_are_right_far_into_both_tails) {
  for (const Interval support : supports) {
    const double distance = distance_from(draw({1, 0, support}), [&](double z) {
      return std::exp(log_mass({support.low, z}) - log_mass(support));
    });
    ck_assert_msg(distance < 2.2, "%g on [%g, %g]", distance, support.low, support.high);
  }
}
END_TEST

START_TEST(without_curvature_draws_are_exponential_or_uniform) {
  const auto rising = [](double t) { return std::exp(1e9 * t); };
  ck_assert(distance_from(draw({0, -1e9, {-infinity, 0}}), rising) < 2.2);
  ck_assert(distance_from(draw({0, 0, {2, 6}}), [](double t) { return (t - 2) / 4; }) < 2.2);
  ck_assert(draw({1, 5, {3, 3}})[7] == 3);
}
END_TEST

// Over 64 populations, the variance of the mean is a fraction of what independent draws give.
START_TEST(even_uniforms_steady_the_mean) {
  double variance = 0;
  for (size_t step = 0; step < 64; ++step) {
    const std::vector<double> draws = draw({0, 1, {0, infinity}}, 1000, step, true);
    variance += std::pow(gsl_stats_mean(draws.data(), 1, draws.size()) - 1, 2) * 1000 / 64;
  }
  ck_assert_msg(variance < 0.6, "the ratio is %g", variance);
  ck_assert(distance_from(draw({0, 1, {0, infinity}}, 30011, 0, true),
                          [](double t) { return -std::expm1(-t); }) < 2.2);
}
END_TEST

START_TEST(a_truncated_prior_is_normalised) {
  for (const auto [low, high] : supports) {
    const Marginal prior = Marginal::truncated_normal(5, 2, 5 + 2 * low, 5 + 2 * high);
    const double x = prior.clamp(5);
    const double z = (x - 5) / 2;
    const double expected = -(z * z + log_two_pi) / 2 - M_LN2 - log_mass({low, high});
    ASSERT_NEAR(prior.log_density(x), expected, 1e-8);
  }
  ASSERT_NEAR(Marginal::truncated_normal(0, 1, 0, infinity).sd, std::sqrt(1 - 2 / M_PI), 1e-10);
  ASSERT_NEAR(Marginal::truncated_normal(0, 1, 1e4, infinity).sd, 1e-4, 1e-10);
}
END_TEST

START_TEST(soft_bounds_invert_and_have_the_slopes_that_they_claim) {
  constexpr double h = 1e-5;
  for (const Interval bounds : {Interval{0, 1}, {0, infinity}, {-infinity, 1}, {-1e30, 0.5}}) {
    const SoftBounds map(bounds, 0.7);
    const auto slope = [&](double z) { return (map.to_x(z + h) - map.to_x(z - h)) / (2 * h); };
    const auto f = [&](double z) { return 3 * map.to_x(z) + map.log_slope(z); };
    for (const double z : {-4.0, -0.2, 0.4, 1.1, 5.0}) {
      ASSERT_NEAR(map.to_z(map.to_x(z)), z, 1e-11);
      ASSERT_NEAR(map.log_slope(z) - map.log_slope(0), std::log(slope(z) / slope(0)), 1e-7);
      ASSERT_NEAR(map.pull_back(z, 3), (f(z + h) - f(z - h)) / (2 * h), 1e-7);
    }
    ck_assert(std::isfinite(map.to_z(std::isfinite(bounds.high) ? bounds.high : bounds.low)));
  }
}
END_TEST

const test::Registration group({"bounds",
                                on_this_executor,
                                {draws_are_right_far_into_both_tails,
                                 without_curvature_draws_are_exponential_or_uniform,
                                 even_uniforms_steady_the_mean, a_truncated_prior_is_normalised,
                                 soft_bounds_invert_and_have_the_slopes_that_they_claim}});

} // namespace
