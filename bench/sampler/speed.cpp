// The time to a correct posterior, with default settings.
#include "bench.hpp"
#include "core/stopwatch.hpp"
#include "slip_problem.hpp"

#include <graft/device.h>

#include <cstdio>
#include <cstdlib>
#include <string>

extern "C" __attribute__((weak)) void openblas_set_num_threads(int threads);

namespace bench {
namespace {

constexpr size_t timed_seeds = 5;

// The median over the seeds, which must all be correct.
double time_seeds(const SlipProblem &problem, const char *device, const char *move = "auto") {
  std::vector<double> seconds;
  double mean = 0;
  double sd = 0;
  double log_evidence = 0;
  for (size_t seed = 1; seed <= timed_seeds; ++seed) {
    const Run run = run_sampler(problem, {move, 0, seed});
    const test::Errors errors(run.posterior, problem.exact);
    require(run.is_converged && errors.in_tolerances() <= 1,
            graft::detail::join(problem.name, " by ", run.move, ", seed ", seed, ": mean ",
                                errors.mean, ", sd ", errors.sd, ", evidence ",
                                errors.log_evidence));
    seconds.push_back(run.seconds);
    mean = std::max(mean, errors.mean);
    sd = std::max(sd, errors.sd);
    if (std::abs(errors.log_evidence) > std::abs(log_evidence))
      log_evidence = errors.log_evidence;
    if (seed == timed_seeds)
      std::printf("%-18s %-10s %-10s %6zu %7zu", problem.name.c_str(), device, run.move.c_str(),
                  run.stages, run.steps);
  }
  const double median = gsl_stats_median(seconds.data(), 1, timed_seeds);
  std::printf(" %9.3f %7.3f %6.1f%% %+9.2f\n", median, mean, 100 * sd, log_evidence);
  return median;
}

// There is no reference, so the replicates must agree as two correct posteriors would.
void time_replicates(const SlipProblem &problem) {
  const Run first = run_sampler(problem, {});
  const Run second = run_sampler(problem, {"auto", 0, 1, 1});
  const test::Errors difference(first.posterior, second.posterior);
  require(first.is_converged && second.is_converged && difference.in_tolerances() <= 2,
          problem.name);
  std::printf("%s patches: two replicates take %.2f and %.2f s (%zu stages, %zu steps), and differ "
              "by %.3f sd in means, %.1f%% in sds and %.2f in log evidence\n",
              problem.name.c_str(), first.seconds, second.seconds, first.stages, first.steps,
              difference.mean, 100 * difference.sd, std::abs(difference.log_evidence));
}

void print_heading() {
  std::printf("%-18s %-10s %-10s %6s %7s %9s %7s %7s %9s\n", "problem", "device", "move", "stages",
              "steps", "seconds", "mean", "sd", "evidence");
}

void use_cores(int count) {
  setenv("OMP_NUM_THREADS", std::to_string(count).c_str(), 1);
  if (openblas_set_num_threads != nullptr)
    openblas_set_num_threads(count);
}

} // namespace

void time_gpu() {
  const graft::Stopwatch watch;
  if (!introduce_on_gpu(
          "Time to a correct posterior: the median and the worst errors of five seeds"))
    return;
  const double driver = watch.seconds();
  const SlipProblem bounded = read_slip_problem("patch-144", true);
  const SlipProblem normal = read_slip_problem("patch-144", false);
  print_heading();
  const double cold = run_sampler(bounded, {}).seconds;
  const double warm = time_seeds(bounded, "GPU");
  time_seeds(bounded, "GPU", "hmc");
  for (const char *move : {"auto", "hmc", "metropolis"})
    time_seeds(normal, "GPU", move);
  time_seeds(read_slip_problem("patch-9", false), "GPU");
  std::printf("Start-up: %.2f s to find the GPU, and %.2f s more in the first run\n", driver,
              cold - warm);
  const char *peer = std::getenv("NUTS_SECONDS");
  if (peer != nullptr && *peer != '\0')
    std::printf("NumPyro's NUTS takes %s s on %s: %.1f times as long\n", peer, bounded.name.c_str(),
                std::stod(peer) / warm);
  time_replicates(synthetic_slip_problem(576));
}

void time_million() {
  if (!introduce_on_gpu("A million samples on one GPU"))
    return;
  for (const bool is_bounded : {false, true}) {
    const SlipProblem problem = read_slip_problem("patch-144", is_bounded);
    run_sampler(problem, {});
    const Run run = run_sampler(problem, {"auto", 0, 1, 0, 1000000});
    const test::Errors errors(run.posterior, problem.exact);
    require(run.is_converged && errors.in_tolerances() <= 1, problem.name);
    std::printf("%s: %zu stages, %zu steps, %.2f s; errors of %.4f sd in means, %.2f%% in sds and "
                "%+.3f in log evidence\n",
                problem.name.c_str(), run.stages, run.steps, run.seconds, errors.mean,
                100 * errors.sd, errors.log_evidence);
  }
}

void time_cpu() {
  introduce("Time to a correct posterior on the CPU");
  graft::io::check(graft_set_device("cpu"));
  const SlipProblem small = read_slip_problem("patch-9", false);
  print_heading();
  use_cores(1);
  run_sampler(small, {});
  for (const char *move : {"auto", "hmc", "pcn", "metropolis"})
    time_seeds(small, "one core", move);
  use_cores(2);
  time_seeds(read_slip_problem("patch-144", true), "two cores");
}

} // namespace bench
