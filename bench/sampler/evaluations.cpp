// What a correct patch-9 costs a model that offers only its likelihood.
#include "api/sampler/handles.hpp"
#include "bench.hpp"
#include "model/linear_model.hpp"
#include "sampler/tempering.hpp"
#include "slip_problem.hpp"

#include <cstdio>

namespace bench {
namespace {

using namespace graft;

constexpr size_t seeds = 5;

struct BlackBox final : Model {
  BlackBox(Cpu &cpu, const TriangularSystem &reduced, size_t &evaluations)
      : model(cpu, reduced), evaluations(evaluations) {}

  void log_likelihood(ConstMatrix x, double *result) override {
    evaluations += x.columns;
    model.log_likelihood(x, result);
  }

  LinearModel<Cpu> model;
  size_t &evaluations;
};

// Prints a row. Returns the mean evaluations per sample, or 0 unless every seed is correct.
double cost(const SlipProblem &problem, const std::string &move, size_t steps) {
  const size_t n = problem.parameters;
  SamplerOptions options;
  options.move = move;
  options.steps = steps;
  size_t evaluations = 0;
  double worst = 0;
  for (options.seed = 1; options.seed <= seeds; ++options.seed) {
    Tempering<Cpu> sampler(
        [&](Cpu &cpu) {
          return Target(std::make_shared<BlackBox>(
              cpu, combine(cpu, {problem.model->parts.data()}, n), evaluations));
        },
        Prior(n, problem.prior->blocks[0].marginal), options, std::make_shared<SingleProcess>());
    while (!sampler.progress().is_done())
      sampler.iterate();
    std::vector<double> samples(options.samples * n);
    sampler.copy_samples({samples.data(), options.samples, n}, {});
    const test::Posterior found = test::describe(samples, n, sampler.progress().log_evidence);
    worst = std::max(worst, test::Errors(found, problem.exact).in_tolerances());
  }
  const double mean =
      static_cast<double>(evaluations) / static_cast<double>(seeds * options.samples);
  std::printf("%-10s %7s %12.0f %11.2f\n", move.c_str(),
              steps == 0 ? "adapted" : std::to_string(steps).c_str(), mean, worst);
  return worst <= 1 ? mean : 0;
}

double least_cost(const SlipProblem &problem, const std::string &move) {
  for (size_t steps = 1;; steps += steps / 2 + 1)
    if (const double evaluations = cost(problem, move, steps); evaluations > 0)
      return evaluations;
}

} // namespace

void count_evaluations() {
  introduce("Likelihood evaluations per sample for patch-9 as a black box, over five seeds");
  const SlipProblem problem = read_slip_problem("patch-9", false);
  std::printf("%-10s %7s %12s %11s\n", "move", "steps", "evaluations", "tolerances");
  const double walk = cost(problem, "metropolis", 0);
  const double ours = cost(problem, "auto", 0);
  require(walk > 0 && ours > 0, "patch-9 with default settings");
  const double least_walk = least_cost(problem, "metropolis");
  const double least_ours = least_cost(problem, "auto");
  std::printf(
      "The random walk needs %.1f times as many by default, and %.1f times as many when each "
      "has the fewest steps that are correct\n",
      walk / ours, least_walk / least_ours);
}

} // namespace bench
