// Simulation-based calibration (Talts et al., 2018): if the truth is drawn from the prior and the
// data from the model, the truth's rank among a right posterior's samples is uniform.
#include "bench.hpp"
#include "slip_problem.hpp"

#include <graft/device.h>

#include <gsl/gsl_cdf.h>

#include <array>
#include <cstdio>

namespace bench {
namespace {

using graft::io::allocate;
using graft::io::check;
using test::Padded;

constexpr size_t data_sets = 2000;
constexpr size_t parameters = 5;
constexpr size_t observations = 4;
constexpr size_t bins = 16;
// The truth is ranked among every eighth sample, since neighbours may share a parent.
constexpr size_t thinning = 8;
constexpr size_t ranked = 4 * bins - 1;
constexpr double noise = 0.1;

struct Simulation {
  Padded green, truth, data;
  SlipProblem problem;

  explicit Simulation(const test::Random &r)
      : green(observations, parameters, r.normals(observations * parameters)),
        truth(parameters, 1,
              {1 + 2 * r.normal(), gsl_ran_flat(r, -1, 3), gsl_ran_flat(r, 0, 0.5),
               std::abs(r.normal()), -gsl_ran_ugaussian_tail(r, 3)}),
        data(observations, 1), problem{"", parameters, {}, allocate(graft_prior_alloc), {}} {
    for (size_t i = 0; i < observations; ++i)
      data(i) = predict(i, &truth(0), truth.vector()->stride) + noise * r.normal();
    graft_prior *prior = problem.prior.get();
    check(graft_prior_add_normal(prior, 1, 1, 2));
    check(graft_prior_add_uniform(prior, 1, -1, 3));
    check(graft_prior_add_uniform(prior, 1, 0, 0.5));
    check(graft_prior_add_truncated_normal(prior, 1, 0, 1, 0, HUGE_VAL));
    check(graft_prior_add_truncated_normal(prior, 1, 0, 1, -HUGE_VAL, -3));
    const Padded sd(observations, 1, std::vector<double>(observations, noise));
    problem.model = allocate(graft_model_alloc_linear_sd, static_cast<const gsl_matrix *>(green),
                             data.vector(), sd.vector());
  }

  double predict(size_t i, const double *x, size_t stride) const {
    double sum = 0;
    for (size_t k = 0; k < parameters; ++k)
      sum += green(i, k) * x[k * stride];
    return sum;
  }

  // A parameter or, past the last, the misfit, which shows errors in the correlations.
  double quantity(size_t k, const double *x, size_t stride) const {
    if (k < parameters)
      return x[k * stride];
    double misfit = 0;
    for (size_t i = 0; i < observations; ++i)
      misfit += std::pow(predict(i, x, stride) - data(i), 2);
    return misfit;
  }
};

void calibrate(const char *move) {
  const test::Random random(1);
  std::array<std::array<double, bins>, parameters + 1> counts{};
  size_t converged = 0;
  for (size_t seed = 0; seed < data_sets; ++seed) {
    const Simulation simulation(random);
    const Run run = run_sampler(simulation.problem, {move, 0, seed, 0, thinning * ranked});
    converged += static_cast<size_t>(run.is_converged);
    for (size_t k = 0; k < counts.size(); ++k) {
      const double truth =
          simulation.quantity(k, &simulation.truth(0), simulation.truth.vector()->stride);
      size_t rank = 0;
      for (size_t j = 0; j < ranked; ++j)
        rank += static_cast<size_t>(simulation.quantity(k, &run.samples(thinning * j), 1) < truth);
      ++counts.at(k).at(rank * bins / (ranked + 1));
    }
  }
  std::printf("%-10s %9zu  ", move, converged);
  for (const auto &histogram : counts) {
    constexpr double expected = static_cast<double>(data_sets) / bins;
    double chi_squared = 0;
    for (const double count : histogram)
      chi_squared += std::pow(count - expected, 2) / expected;
    const double p = gsl_cdf_chisq_Q(chi_squared, bins - 1);
    std::printf(" %6.3f", p);
    require(p > 1e-4, "the ranks are not uniform");
  }
  std::printf("\n");
}

} // namespace

void check_calibration() {
  introduce("Ranks of the truth in 2,000 simulated data sets, on the CPU");
  check(graft_set_device("cpu"));
  std::printf("%-10s %9s   %s\n", "move", "converged", "p of uniformity: five parameters, misfit");
  for (const char *move : {"gibbs", "hmc", "pcn", "metropolis"})
    calibrate(move);
}

} // namespace bench
