// A Newton step of the diffusion example for 32 samples, alone and in ensembles.
#include "core/stopwatch.hpp"
#include "diffusion/simulation.hpp"
#include "executor.hpp"

namespace bench {
namespace {

using namespace diffusion;

constexpr int samples = 32, variables = 8;

#ifdef __CUDACC__
// Replays a preconditioner's kernels as one graph, which spares a small solve most of its launches.
// CG always gives it the same vectors.
template <class Map>
Map replayed(Exec &gpu, Map apply) {
  return [&gpu, apply, replay = std::shared_ptr<CUgraphExec_st>()](auto *b, auto *x) mutable {
    if (!replay) {
      cudaGraph_t graph = nullptr;
      cudaGraphExec_t made = nullptr;
      Exec::check(cudaStreamBeginCapture(gpu.stream(), cudaStreamCaptureModeThreadLocal),
                  "starting a graph");
      apply(b, x);
      Exec::check(cudaStreamEndCapture(gpu.stream(), &graph), "ending a graph");
      Exec::check(cudaGraphInstantiateWithFlags(&made, graph, 0), "preparing a graph");
      cudaGraphDestroy(graph);
      replay.reset(made, cudaGraphExecDestroy);
    }
    Exec::check(cudaGraphLaunch(replay.get(), gpu.stream()), "launching a graph");
  };
}
#endif

// Of all samples.
struct Round {
  std::array<double, 3> seconds{}; // of assembly, multigrid set-up and CG
  int iterations = 0;              // the most
  std::vector<double> steps;
};

// The aggregates are chosen once, in the first round, for solo solves and ensembles alike.
template <class Scalar>
std::function<Round(bool)> rounds_of(Exec &exec, const Problem &problem) {
  using Lanes = graft::LanesOf<Scalar>;
  const auto simulation = std::make_shared<Simulation<Exec, Scalar>>(exec, problem);
#ifdef __CUDACC__
  simulation->cycle = replayed(exec, simulation->cycle);
#endif
  return [&exec, simulation](bool keeps_steps) {
    Round round;
    const auto time = [&](int part, auto call) {
      const graft::Stopwatch stopwatch;
      call();
      exec.synchronize();
      round.seconds[part] += stopwatch.seconds();
    };
    for (int first = 0; first < samples; first += Lanes::count) {
      std::vector<Scalar> xi(variables);
      for (int m = 0; m < variables; ++m)
        for (int k = 0; k < Lanes::count; ++k)
          Lanes::of(xi[m], k) = 1.7 * std::sin((first + k + 1.0) * (first + k + m * m));
      time(0, [&] {
        simulation->start(xi);
        simulation->assemble();
      });
      time(1, [&] { simulation->precondition(); });
      time(2, [&] {
        for (const graft::KrylovReport &report : simulation->solve_linear(1e-8))
          round.iterations = std::max(round.iterations, report.iterations);
      });
      std::vector<Scalar> step = keeps_steps ? simulation->step() : std::vector<Scalar>{};
      for (int k = 0; k < Lanes::count; ++k)
        for (Scalar &entry : step)
          round.steps.push_back(Lanes::of(entry, k));
    }
    return round;
  };
}

template <int... widths>
void time_side(int side, int rounds) {
  Exec exec;
  const Problem problem{unit_cube(side), leading_modes(variables, 0.5, 1)};
  const std::array paths{rounds_of<double>(exec, problem),
                         rounds_of<graft::Ensemble<double, widths>>(exec, problem)...};
  // The widths take turns, and the first round is the warm-up.
  std::vector<std::vector<Round>> results(paths.size());
  for (int round = 0; round <= rounds; ++round)
    for (size_t k = 0; k < paths.size(); ++k)
      results[k].push_back(paths[k](round == 0));

  const std::string name = std::to_string(side) + "^3 cells";
  const Table table(
      name,
      "Microseconds for 32 samples on " + name + ", in ensembles of n. At 32^3 the target is " +
          (Exec::is_host ? "a gain on one core of 1.3 for the solve, and 2 for the whole"
                         : "a gain of 3 for the solve"),
      {"assembly", "set-up", "solve"}, {"iterations", "solve gain", "whole gain"});
  std::vector<double> solo;
  for (size_t k = 0; k < paths.size(); ++k) {
    const std::vector<double> &steps = results[k][0].steps;
    for (size_t i = 0; i < steps.size(); ++i)
      require(std::fabs(steps[i] - results[0][0].steps[i]) < 1e-7, "a member's Newton step");
    std::vector<double> medians;
    for (int part = 0; part < 3; ++part) {
      std::sort(results[k].begin() + 1, results[k].end(),
                [&](const Round &a, const Round &b) { return a.seconds[part] < b.seconds[part]; });
      medians.push_back(results[k][1 + rounds / 2].seconds[part]);
    }
    solo = k == 0 ? medians : solo;
    table.row(std::array{1, widths...}[k], medians,
              {1.0 * results[k][0].iterations, solo[2] / medians[2],
               (solo[0] + solo[1] + solo[2]) / (medians[0] + medians[1] + medians[2])});
  }
}

} // namespace

void ON_THIS_EXECUTOR(time_samples)() {
  if (!introduce_here("Ensembles of the diffusion example"))
    return;
#ifdef __CUDACC__
  for (const int side : {16, 32, 64})
    time_side<32>(side, 9);
#else
  for (const int side : {32, 64})
    time_side<4, 8, 16>(side, side == 32 ? 7 : 1);
#endif
}

} // namespace bench
