// Runs that are given too few steps: whether they say so, and whether their evidence is biased.
#include "bench.hpp"
#include "slip_problem.hpp"

#include <cstdio>

namespace bench {

void check_alarm() {
  if (!introduce_on_gpu("Fixed steps: a run that is off by over two tolerances must not converge"))
    return;
  const std::vector<std::pair<const char *, std::vector<size_t>>> plans{
      {"gibbs", {1, 2, 3, 5}},
      {"hmc", {1, 2, 3, 5, 10}},
      {"pcn", {3, 10, 30, 100, 300}},
      {"metropolis", {100, 300, 600, 1000, 2000}}};
  std::printf("%-18s %-10s %6s %11s %7s %7s %9s %10s  %s\n", "problem", "move", "steps",
              "correlation", "mean", "sd", "evidence", "tolerances", "verdict");
  for (const bool bounded : {false, true}) {
    const SlipProblem problem = read_slip_problem("patch-144", bounded);
    for (const auto &[move, counts] : plans)
      for (const size_t steps : counts) {
        const Run run = run_sampler(problem, {move, steps});
        const test::Errors errors(run.posterior, problem.exact);
        std::printf("%-18s %-10s %6zu %11.3f %7.3f %6.1f%% %+9.2f %10.1f  %s\n",
                    problem.name.c_str(), move, steps, run.correlation, errors.mean,
                    100 * errors.sd, errors.log_evidence, errors.in_tolerances(),
                    run.is_converged ? "converged" : "not converged");
        require(!run.is_converged || errors.in_tolerances() <= 2, "a wrong run passed");
      }
  }
}

// An unbiased evidence has a logarithm that is low by half its variance.
void measure_bias() {
  if (!introduce_on_gpu("The error of the log evidence with few steps, over eight seeds"))
    return;
  constexpr size_t seeds = 8;
  const std::vector<std::pair<bool, Settings>> plans{
      {false, {"gibbs", 1}},         {false, {"hmc", 2}},  {false, {"pcn", 110}},
      {false, {"metropolis", 1000}}, {true, {"gibbs", 2}}, {true, {"hmc", 2}}};
  std::printf("%-18s %-10s %6s %11s %8s %15s\n", "problem", "move", "steps", "correlation", "mean",
              "standard error");
  for (auto [bounded, settings] : plans) {
    const SlipProblem problem = read_slip_problem("patch-144", bounded);
    std::vector<double> errors;
    double correlation = 0;
    for (settings.seed = 1; settings.seed <= seeds; ++settings.seed) {
      const Run run = run_sampler(problem, settings);
      errors.push_back(run.posterior.log_evidence - problem.exact.log_evidence);
      correlation = std::max(correlation, run.correlation);
    }
    std::printf("%-18s %-10s %6zu %11.3f %+8.2f %15.2f\n", problem.name.c_str(), settings.move,
                settings.steps, correlation, gsl_stats_mean(errors.data(), 1, seeds),
                gsl_stats_sd(errors.data(), 1, seeds) / std::sqrt(seeds));
  }
}

} // namespace bench
