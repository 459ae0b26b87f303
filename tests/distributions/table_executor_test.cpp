// Every row of the table of distributions, against quadrature of its own density.
#include "distributions/marginal.hpp"
#include "distributions/table_examples.hpp"

#include <gsl/gsl_integration.h>

#include "support/executor.hpp"

using namespace graft;

namespace {

Marginal marginal_of(const test::ExampleDistribution &example) {
  return Marginal::named("prior", example.family->name, example.values,
                         {example.low, example.high});
}

double quantile(const Marginal &marginal, double p) { return marginal.quantile({p, 1 - p}); }

// To about 1e-10 of itself. Each side of the mode is taken alone, as there may be a corner.
double integral(Marginal marginal, double from, double to) {
  gsl_function density{
      [](double t, void *data) { return std::exp(static_cast<Marginal *>(data)->log_density(t)); },
      &marginal};
  gsl_integration_cquad_workspace *room = gsl_integration_cquad_workspace_alloc(200);
  const auto piece = [&](double a, double b) {
    double value = 0;
    if (a < b)
      gsl_integration_cquad(&density, a, b, 0, 1e-11, room, &value, nullptr, nullptr);
    return value;
  };
  const double peak = std::clamp(marginal.mode, from, to);
  const double sum = piece(from, peak) + piece(peak, to);
  gsl_integration_cquad_workspace_free(room);
  return sum;
}

// Where the density has fallen to exp(-600), or the bound.
Interval reach_of(const Marginal &marginal) {
  const auto end = [&](double side) {
    double t = marginal.mode;
    while (marginal.log_density(t) > marginal.log_height - 600)
      t += side * marginal.sd;
    return marginal.clamp(t);
  };
  return {end(-1), end(1)};
}

#define ASSERT_CLOSE(example, found, expected, tolerance)                                          \
  ck_assert_msg(std::abs((found) - (expected)) <= (tolerance), "%s: %s is %.15g, expected %.15g",  \
                (example).label().c_str(), #found, found, expected)

START_TEST(each_density_integrates_to_one_within_its_support) {
  for (const auto &example : test::example_distributions()) {
    const Marginal marginal = marginal_of(example);
    const auto [from, to] = reach_of(marginal);
    ASSERT_CLOSE(example, integral(marginal, from, to), 1.0, 1e-9);
    ASSERT_CLOSE(example, marginal.log_density(marginal.mode), marginal.log_height, 1e-14);
    ck_assert(marginal.low == -infinity || marginal.log_density(marginal.low - 1e-9) == -infinity);
    ck_assert(marginal.high == infinity || marginal.log_density(marginal.high + 1e-9) == -infinity);
    const Interval support = marginal.support();
    ck_assert(support.low >= example.low && support.high <= example.high);
    ck_assert(marginal.transform.value(from) >= support.low);
    ck_assert(marginal.transform.value(to) <= support.high);
    ck_assert((example.family->is_logarithmic != 0) == (marginal.transform.kind == Transform::exp));
    const double width = quantile(marginal, 0.84) - quantile(marginal, 0.16);
    ASSERT_CLOSE(example, std::log10(2 * marginal.sd / width), 0.0, 0.7);
  }
}
END_TEST

START_TEST(each_slope_agrees_with_differences) {
  constexpr double h = 1e-6;
  for (const auto &example : test::example_distributions()) {
    const Marginal marginal = marginal_of(example);
    for (const double p : {0.013, 0.21, 0.47, 0.77, 0.991}) {
      const double t = quantile(marginal, p);
      const double fall = (marginal.log_density(t - h) - marginal.log_density(t + h)) / (2 * h);
      ASSERT_CLOSE(example, marginal.slope(t), fall, 1e-6 * (1 + std::abs(fall)));
    }
  }
}
END_TEST

// Beside a bound, a quantile can be right only to the spacing of doubles.
START_TEST(each_quantile_inverts_the_integral_far_into_both_tails) {
  for (const auto &example : test::example_distributions()) {
    const Marginal marginal = marginal_of(example);
    const auto [from, to] = reach_of(marginal);
    for (const double p : {1e-150, 1e-30, 1e-9, 0.003, 0.3, 0.5}) {
      const auto tolerance = [&](double t) {
        return 1e-8 * p + 4e-16 * std::abs(t) * std::exp(marginal.log_density(t));
      };
      const double lower = marginal.quantile({p, 1 - p});
      const double upper = marginal.quantile({1 - p, p});
      ASSERT_CLOSE(example, integral(marginal, from, lower), p, tolerance(lower));
      ASSERT_CLOSE(example, integral(marginal, upper, to), p, tolerance(upper));
      ASSERT_CLOSE(example, marginal.probabilities(lower).below, p, tolerance(lower));
      ASSERT_CLOSE(example, marginal.probabilities(upper).above, p, tolerance(upper));
    }
    ck_assert(quantile(marginal, 0) == marginal.low && quantile(marginal, 1) == marginal.high);
  }
}
END_TEST

// Rows of draws, their log densities and their slopes.
std::vector<double> draw_on_executor(const Marginal &marginal, size_t count) {
  Exec exec;
  Buffer<Exec> buffer;
  const Matrix rows = buffer.matrix(3, count);
  const RandomStream random(1, 0, 0, Purpose::prior);
  exec.for_each(count, [=] GRAFT_HOST_DEVICE(size_t j) {
    rows(0, j) = marginal.draw(random, j, 0);
    rows(1, j) = marginal.log_density(rows(0, j));
    rows(2, j) = marginal.slope(rows(0, j));
  });
  return to_host(exec, rows);
}

START_TEST(each_family_draws_its_quantiles_and_agrees_with_the_host) {
  constexpr size_t count = 20000;
  for (const auto &example : test::example_distributions()) {
    const Marginal marginal = marginal_of(example);
    const std::vector<double> rows = draw_on_executor(marginal, count);
    for (const double p : {0.002, 0.05, 0.3, 0.5, 0.7, 0.95, 0.998}) {
      const double t = quantile(marginal, p);
      const auto below =
          std::count_if(rows.begin(), rows.begin() + count, [=](double x) { return x < t; });
      ASSERT_CLOSE(example, static_cast<double>(below) / count, p,
                   4.5 * std::sqrt(p * (1 - p) / count));
    }
    for (size_t j = 0; j < 20; ++j) {
      ASSERT_CLOSE(example, rows[count + j], marginal.log_density(rows[j]), 1e-11);
      ASSERT_CLOSE(example, rows[2 * count + j], marginal.slope(rows[j]), 1e-11);
    }
  }
}
END_TEST

START_TEST(quantiles_keep_their_digits_beside_zero_and_beyond_a_distant_bound) {
  const auto named = [](const char *family, double location, Interval bounds) {
    return Marginal::named("prior", family, {location, 1}, bounds);
  };
  const Interval positive{0, infinity};
  ASSERT_NEAR(quantile(named("laplace", 0, positive), 1e-100) / 1e-100, 1, 1e-10);
  ASSERT_NEAR(quantile(named("cauchy", 0, positive), 1e-100) / 1e-100, M_PI / 2, 1e-10);
  ASSERT_NEAR(quantile(named("normal", 0, positive), 1e-100) / 1e-100, std::sqrt(M_PI / 2), 1e-10);
  ASSERT_NEAR(quantile(named("laplace", -900, positive), 0.75), std::log(4), 1e-10);
  ASSERT_NEAR(quantile(named("normal", -1e6, positive), 0.75) * 1e6, std::log(4), 1e-9);
  ASSERT_NEAR(quantile(named("normal", 0, {-1e100, 1e100}), 0.025), -1.959963984540054, 1e-10);
}
END_TEST

START_TEST(each_transform_inverts_and_has_its_slope) {
  constexpr double h = 1e-6;
  for (const Transform::Kind kind :
       {Transform::none, Transform::exp, Transform::sinh, Transform::logistic}) {
    const Transform map{kind, Transform{}.range, 0.3, 1.7};
    for (const double t : {-4.0, 0.2, 3.0}) {
      ASSERT_NEAR(map.coordinate(map.value(t)), t, 1e-12);
      ASSERT_NEAR(map.slope(t), (map.value(t + h) - map.value(t - h)) / (2 * h), 1e-7);
    }
  }
}
END_TEST

const test::Registration group({"distributions",
                                on_this_executor,
                                {each_density_integrates_to_one_within_its_support,
                                 each_slope_agrees_with_differences,
                                 each_quantile_inverts_the_integral_far_into_both_tails,
                                 each_family_draws_its_quantiles_and_agrees_with_the_host,
                                 quantiles_keep_their_digits_beside_zero_and_beyond_a_distant_bound,
                                 each_transform_inverts_and_has_its_slope}});

} // namespace
