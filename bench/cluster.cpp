// The program under mpirun on a likelihood of 1 ms, and the cost of its checkpoints. Arguments
// select parts by name. MPIRUN names the launcher.
#include "bench.hpp"
#include "core/stopwatch.hpp"
#include "io/result/result_file.hpp"
#include "model/bell.hpp"
#include "support/shell.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <set>
#include <thread>

namespace {

using graft::detail::join;

constexpr size_t parameters = 4;
constexpr int most_ranks = 16;
const std::string sample = " graft sample p.toml --force --device cpu ";
const std::string fast = " env BELL_SECONDS=1e-3" + sample;
const std::string slow = " env BELL_SECONDS=1e-2" + sample;

struct Timing {
  double evaluations;       // of all samples
  double sampling, command; // seconds in the stages, and in all
  std::string checkpoints;
};

std::string checkpoint_line(const test::CommandResult &outcome) {
  bench::require(outcome.status == 0, "the run gave\n" + outcome.output);
  const size_t start = outcome.output.find("Checkpoints");
  return start == std::string::npos
             ? "No checkpoints"
             : outcome.output.substr(start, outcome.output.find('\n', start) - start);
}

// The first evaluation of each sample comes before the stages.
Timing time_bell(const std::string &command, size_t samples) {
  const test::Scratch scratch;
  scratch.write("p.toml", test::bell_problem(parameters, samples));
  const graft::Stopwatch clock;
  const test::CommandResult outcome = scratch.run(command);
  Timing timing{-static_cast<double>(samples), 0, clock.seconds(), checkpoint_line(outcome)};
  const graft::io::StoredResult result = graft::io::read_result(scratch.path("p.nc"));
  const test::Errors errors(
      test::describe(result.population(0), parameters, result.diagnostics.log_evidence),
      test::bell_posterior(parameters));
  bench::require(errors.in_tolerances() <= std::sqrt(8192 / static_cast<double>(samples)),
                 command + " is not correct");
  for (const graft::StageRecord &stage : result.stages[0]) {
    timing.evaluations += stage[GRAFT_STAGE_EVALUATIONS] * static_cast<double>(samples);
    timing.sampling += stage[GRAFT_STAGE_SECONDS];
  }
  return timing;
}

Timing median_of_three(const std::string &command, size_t samples) {
  std::array runs{time_bell(command, samples), time_bell(command, samples),
                  time_bell(command, samples)};
  std::sort(runs.begin(), runs.end(),
            [](const Timing &a, const Timing &b) { return a.command < b.command; });
  return runs[1];
}

// Runs differ in their numbers of evaluations, so they are compared by the time for each.
void time_ranks() {
  const int ranks =
      std::min<int>(most_ranks, static_cast<int>(std::thread::hardware_concurrency()));
  const Timing alone = time_bell(fast, 256);
  const double each = alone.sampling / alone.evaluations;
  std::printf("One process takes %.4f ms for each evaluation\n", 1e3 * each);
  std::printf("%5s %5s %-8s %7s %11s %9s %10s %9s %10s\n", "ranks", "slow", "split", "samples",
              "evaluations", "stages s", "efficiency", "command s", "efficiency");
  const auto compare = [&](bool has_slow, const char *split, size_t samples) {
    const std::string flag = join("--split ", split);
    const Timing timing =
        median_of_three(has_slow ? join(test::mpirun(ranks - 1), fast, flag, " : -n 1", slow, flag)
                                 : test::mpirun(ranks) + fast + flag,
                        samples);
    const double ideal = each / (ranks - (has_slow ? 0.9 : 0));
    std::printf("%5d %5d %-8s %7zu %11.0f %9.2f %9.1f%% %9.2f %9.1f%%  %s\n", ranks,
                has_slow ? 1 : 0, split, samples, timing.evaluations, timing.sampling,
                100 * ideal * timing.evaluations / timing.sampling, timing.command,
                100 * ideal * (timing.evaluations + static_cast<double>(samples)) / timing.command,
                timing.checkpoints.c_str());
  };
  const size_t samples = size_t{512} * ranks;
  compare(false, "static", samples);
  compare(true, "dynamic", samples);
  compare(true, "dynamic", samples / 16);
  compare(true, "static", samples / 16);
}

// One weak observation, so that each replicate makes 27 MB in four stages.
constexpr const char *quick_replicates = R"([model]
type = "linear"
green = [[1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]]
data = [1]
sigma = 0.2
[[parameters]]
name = "x"
count = 16
prior = { type = "normal", mean = 0, sd = 1 }
[sampler]
samples = 200000
replicates = 24
)";

constexpr const char *million_samples = R"([model]
type = "linear"
green = "patch-144/green.txt"
data = "patch-144/data.txt"
covariance = "patch-144/cd.txt"
[[parameters]]
name = "strike_slip"
count = 144
prior = { type = "normal", mean = 0, sd = 0.5 }
[[parameters]]
name = "dip_slip"
count = 144
prior = { type = "uniform", low = -0.1, high = 20 }
[sampler]
samples = 1000000
)";

void time_command(const char *title, const std::string &problem, const std::string &command) {
  const test::Scratch scratch;
  scratch.write("problem.toml", problem);
  const graft::Stopwatch clock;
  const std::string line = checkpoint_line(scratch.run(command));
  std::printf("%s, %.1f s in all. %s\n", title, clock.seconds(), line.c_str());
}

void time_cpu_checkpoints() {
  const std::string run = "graft sample problem.toml --device cpu";
  time_command("The slip example at 144 patches", "", "slip . 144 0 && " + run);
  time_command("Quick, large replicates on one thread", quick_replicates,
               "OMP_NUM_THREADS=1 " + run);
  time_command("The same on all cores", quick_replicates, run);
}

void time_gpu_checkpoints() {
  if (!bench::introduce_on_gpu("Checkpoints on the GPU"))
    return;
  const std::string run = " graft sample problem.toml --device gpu";
  const std::string slip = "slip . 576 0 && printf '[sampler]\\nreplicates = 8\\n' >>problem.toml;";
  time_command("Eight replicates of the slip example at 576 patches", "", slip + run);
  time_command("The same on two ranks of two threads", "",
               slip + test::mpirun(2) + " --bind-to none env OMP_NUM_THREADS=2" + run);
  if (std::getenv("GRAFT_TEST_DATA") != nullptr)
    time_command("A million samples of bounded patch-144", million_samples,
                 R"(ln -s "$GRAFT_TEST_DATA/slip/patch-144" . &&)" + run);
}

} // namespace

int main(int argc, char **argv) try {
  const std::set<std::string> wanted(argv + 1, argv + argc);
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  bench::introduce("Parallel efficiency, and checkpoints");
  if (wanted.empty() || wanted.count("ranks") != 0)
    time_ranks();
  if (wanted.empty() || wanted.count("cpu-checkpoints") != 0)
    time_cpu_checkpoints();
  if (wanted.empty() || wanted.count("gpu-checkpoints") != 0)
    time_gpu_checkpoints();
} catch (const std::exception &error) {
  std::fprintf(stderr, "bench-cluster: %s\n", error.what());
  return 1;
}
