// Every prior, against quadrature, a closed form or importance sampling.
#include "distributions/weighted_sums.hpp"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_linalg.h>

#include <functional>

#include "sampler/sampler_run.hpp"

using namespace test;

namespace {

constexpr size_t samples = 2048;
constexpr double open = HUGE_VAL;

struct Case {
  std::function<graft_status(graft_prior *)> add;
  std::function<double(double)> density;
  double datum, sigma;
};

std::vector<Case> cases() {
  const auto within = [](double x, double low, double high) { return x >= low && x <= high; };
  return {
      {[](auto *p) { return graft_prior_add_lognormal(p, 1, 0.5, 2, -open, open); },
       [](double x) { return gsl_ran_lognormal_pdf(x, 0.5, 2); }, 0.8, 0.5},
      {[](auto *p) { return graft_prior_add_lognormal(p, 1, 0, 1, 1, open); },
       [](double x) { return x < 1 ? 0 : 2 * gsl_ran_lognormal_pdf(x, 0, 1); }, 0.8, 0.5},
      {[](auto *p) { return graft_prior_add_log_uniform(p, 1, 0.01, 1e6); },
       [=](double x) { return within(x, 0.01, 1e6) ? 1 / (x * std::log(1e8)) : 0; }, 1, 0.5},
      {[](auto *p) { return graft_prior_add_laplace(p, 1, 1, 0.3, -open, open); },
       [](double x) { return gsl_ran_laplace_pdf(x - 1, 0.3); }, 2, 0.5},
      {[](auto *p) { return graft_prior_add_laplace(p, 1, -900, 1, 0, 3); },
       [=](double x) { return within(x, 0, 3) ? std::exp(-x) / -std::expm1(-3) : 0; }, 2, 1},
      {[](auto *p) { return graft_prior_add_cauchy(p, 1, 1, 0.2, -open, open); },
       [](double x) { return gsl_ran_cauchy_pdf(x - 1, 0.2); }, 3, 0.8},
      {[](auto *p) { return graft_prior_add_cauchy(p, 1, 0, 2, 0, open); },
       [](double x) { return x < 0 ? 0 : 2 * gsl_ran_cauchy_pdf(x, 2); }, 0.3, 1},
      {[](auto *p) { return graft_prior_add_cauchy(p, 1, 0, 1, -open, open); },
       [](double x) { return gsl_ran_cauchy_pdf(x, 1); }, 40, 1e-9},
  };
}

START_TEST(each_prior_gives_the_posterior_and_the_evidence) {
  constexpr int points = 40000;
  for (const Case &c : cases()) {
    WeightedSums sums(1);
    for (int k = 0; k < points; ++k) {
      const double z = 16 * (k + 0.5) / points - 8;
      sums.add(c.density(c.datum + c.sigma * z) * gsl_ran_ugaussian_pdf(z), {z});
    }
    Posterior exact = sums.posterior(points / 16.0);
    exact.mean[0] = c.datum + c.sigma * exact.mean[0];
    exact.sd[0] *= c.sigma;

    for (const char *move : {"auto", "pcn", "metropolis"}) {
      Run run({{1, 1, {1}}, {1, 1, {c.datum}}, {1, 1, {c.sigma * c.sigma}}, {}, {}}, samples);
      ASSERT_OK(c.add(run.prior.get()));
      run.use(move);
      run.assert_gives(exact);
    }
  }
}
END_TEST

// Smooth: neighbours have a correlation of 0.95.
Padded smoothing(size_t n) {
  Padded covariance(n, n);
  for (size_t i = 0; i < n; ++i)
    for (size_t k = 0; k < n; ++k)
      covariance(i, k) = 4 * std::pow(0.95, std::max(i, k) - std::min(i, k));
  return covariance;
}

// The prior N(m, C) is the data set m = x + noise under a prior so wide that it is flat.
START_TEST(a_multivariate_normal_has_its_closed_form) {
  constexpr size_t n = 6;
  constexpr double wide = 1e5;
  LinearProblem problem = make_problem(4, std::vector<double>(n, 1), 0.3);
  const Padded mean(n, 1, {1, 1, 2, 2, 0, 0});
  const Padded covariance = smoothing(n);
  problem.prior_sd.assign(n, wide);
  Posterior exact =
      closed_form(stack(problem, {{n, n, scaled_identity(n, 1)}, mean, covariance, {}, {}}));
  exact.log_evidence += n * std::log(wide * std::sqrt(2 * M_PI));

  problem.prior_sd.clear();
  for (const char *move : move_names()) {
    Run run(problem, samples);
    ASSERT_OK(graft_prior_add_multivariate_normal(run.prior.get(), mean.vector(), covariance,
                                                  nullptr, nullptr));
    run.use(move);
    run.assert_gives(exact);
  }
}
END_TEST

START_TEST(a_multivariate_normal_may_have_bounds) {
  constexpr size_t n = 4;
  const Padded mean(n, 1, {-1, 0, 0, 0.5});
  const Padded low(n, 1, {0, 0, -open, 0});
  const Padded high(n, 1, {open, 2.5, open, open});
  Padded factor = smoothing(n);
  gsl_linalg_cholesky_decomp1(factor);

  WeightedSums sums(n);
  const Random random(4);
  constexpr int draws = 40000;
  for (int kept = 0; kept < draws;) {
    Padded x(n, 1, random.normals(n));
    gsl_blas_dtrmv(CblasLower, CblasNoTrans, CblasNonUnit, factor, x.vector());
    gsl_matrix_add(x, mean);
    if (x(0) < 0 || x(1) < 0 || x(1) > 2.5 || x(3) < 0)
      continue;
    sums.add(gsl_ran_gaussian_pdf(x(0) + x(3) - 1, 0.7), x.values());
    ++kept;
  }
  for (const char *move : move_names()) {
    Run run({{1, n, {1, 0, 0, 1}}, {1, 1, {1}}, {1, 1, {0.49}}, {}, {}}, samples);
    ASSERT_OK(graft_prior_add_multivariate_normal(run.prior.get(), mean.vector(), smoothing(n),
                                                  low.vector(), high.vector()));
    run.use(move);
    run.assert_gives(sums.posterior(draws));
  }
}
END_TEST

START_TEST(a_faulty_prior_is_refused_and_changes_nothing) {
  Run run(make_problem(3, {1, 1}, 1), 64);
  graft_prior *prior = run.prior.get();
  const auto refuses = [](graft_status status, const char *cause) {
    ASSERT_FAILS(status, GRAFT_INVALID_ARGUMENT, GRAFT_INVALID_ARGUMENT, cause);
  };
  refuses(graft_prior_add_log_uniform(prior, 1, 0, 1), "0 < low < high");
  refuses(graft_prior_add_lognormal(prior, 1, 3000, 1, 0, open), "natural logarithm");
  refuses(graft_prior_add_lognormal(prior, 1, 0, 1, -2, -1), "low < high");
  refuses(graft_prior_add_laplace(prior, 1, 0, -1, 0, open), "scale > 0");
  refuses(graft_prior_add_cauchy(prior, 1, NAN, 1, 0, open), "finite location");
  refuses(graft_prior_add_cauchy(prior, 1, 0, 1, 1e12, open), "mass");
  const Padded zeros(2, 1);
  refuses(graft_prior_add_multivariate_normal(prior, zeros.vector(), smoothing(2), zeros.vector(),
                                              Padded(2, 1, {1, -1}).vector()),
          "low < high");
  ASSERT_REFUSED(graft_prior_add_multivariate_normal(prior, zeros.vector(),
                                                     Padded(2, 2, {1, 2, 2, 1}), nullptr, nullptr),
                 GRAFT_NOT_POSITIVE_DEFINITE, "not positive definite");
  run.start();
  ck_assert_str_eq(graft_sampler_move(run.sampler.get()), "gibbs");
}
END_TEST

const Registration group(
    {"priors",
     on_both,
     {each_prior_gives_the_posterior_and_the_evidence, a_multivariate_normal_has_its_closed_form,
      a_multivariate_normal_may_have_bounds, a_faulty_prior_is_refused_and_changes_nothing}});

} // namespace
