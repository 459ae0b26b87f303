// A Newton step of the diffusion example for 32 samples, alone and in ensembles.
#include "diffusion/simulation.hpp"
#include "executor.hpp"

#include <chrono>

namespace bench {
namespace {

using namespace diffusion;

constexpr int samples = 32, variables = 8;

struct Run {
  std::array<double, 3> seconds{}; // of assembly, multigrid set-up and CG
  int iterations = 0;              // the most
  std::vector<double> steps;       // of all samples
};

// The aggregates are chosen once, in the warm-up, for solo solves and ensembles alike.
template <class Scalar>
Run time_width(Exec &exec, const Problem &problem) {
  using Lanes = graft::LanesOf<Scalar>;
  constexpr int rounds = 3;
  Simulation<Exec, Scalar> simulation(exec, problem);
  std::vector<Run> runs(1 + rounds);
  for (Run &run : runs)
    for (int first = 0; first < samples; first += Lanes::count) {
      std::vector<Scalar> xi(variables);
      for (int m = 0; m < variables; ++m)
        for (int k = 0; k < Lanes::count; ++k)
          Lanes::of(xi[m], k) = 1.7 * std::sin((first + k + 1.0) * (first + k + m * m));
      const auto time = [&](int part, auto call) {
        const auto start = std::chrono::steady_clock::now();
        call();
        exec.synchronize();
        run.seconds[part] +=
            std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
      };
      time(0, [&] {
        simulation.start(xi);
        simulation.assemble();
      });
      time(1, [&] { simulation.precondition(); });
      time(2, [&] {
        for (const graft::KrylovReport &report : simulation.solve_linear(1e-8))
          run.iterations = std::max(run.iterations, report.iterations);
      });
      if (&run == runs.data()) {
        std::vector<Scalar> step = simulation.step();
        for (int k = 0; k < Lanes::count; ++k)
          for (Scalar &entry : step)
            run.steps.push_back(Lanes::of(entry, k));
      }
    }
  for (int part = 0; part < 3; ++part) {
    std::sort(runs.begin() + 1, runs.end(),
              [&](const Run &a, const Run &b) { return a.seconds[part] < b.seconds[part]; });
    runs[0].seconds[part] = runs[1 + rounds / 2].seconds[part];
  }
  return runs[0];
}

template <int... widths>
void time_side(int side, int threads) {
  Exec exec;
  exec.use_threads(threads);
  const Problem problem{unit_cube(side), leading_modes(variables, 0.5, 1)};
  const std::string name =
      graft::detail::join(side, "^3 cells", Exec::is_host ? " in " : "",
                          Exec::is_host ? std::to_string(threads) + " threads" : "");
  const Table table(name,
                    "Microseconds for 32 samples on " + name +
                        ", in ensembles of n. Targets at 32^3: " +
                        (Exec::is_host ? "gains of 1.3 for the solve and 2 for all"
                                       : "a gain of 3 for the solve"),
                    {"assembly", "set-up", "solve"}, {"iterations", "solve gain", "whole gain"});
  const Run solo = time_width<double>(exec, problem);
  const auto report = [&](int width, const Run &run) {
    for (size_t k = 0; k < run.steps.size(); ++k)
      require(std::fabs(run.steps[k] - solo.steps[k]) < 1e-7, "a member's Newton step");
    const auto whole = [](const Run &one) {
      return one.seconds[0] + one.seconds[1] + one.seconds[2];
    };
    table.row(width, {run.seconds.begin(), run.seconds.end()},
              {1.0 * run.iterations, solo.seconds[2] / run.seconds[2], whole(solo) / whole(run)});
  };
  report(1, solo);
  (report(widths, time_width<graft::Ensemble<double, widths>>(exec, problem)), ...);
}

} // namespace

void ON_THIS_EXECUTOR(time_samples)() {
  if (!introduce_here("Ensembles of the diffusion example"))
    return;
#ifdef __CUDACC__
  for (const int side : {16, 32, 64})
    time_side<32>(side, 1);
#else
  for (const int side : {32, 64})
    time_side<4, 8, 16>(side, 1);
#endif
}

} // namespace bench
