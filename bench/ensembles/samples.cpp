// 32 samples of a diffusion problem, in ensembles and one by one. It is compiled for each executor.
#include "grid_problems.hpp"
#include "parts.hpp"

#include <graft/ensemble.hpp>
#include <graft/krylov.hpp>

#include <thread>

namespace bench {
namespace {

#ifdef __CUDACC__
using Exec = graft::Gpu;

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
#else
using Exec = graft::Cpu;
#endif

constexpr int samples = 32;

class Comparison {
public:
  explicit Comparison(int side)
      : grid_(side, test::Grid::trilinear), runs_(!Exec::is_host ? 7
                                                  : side <= 32   ? 3
                                                                 : 1),
        name_(std::to_string(side) + "^3 cells on " + (Exec::is_host ? "one core" : "the GPU")),
        table_(name_, "32 samples on " + name_ + ", n at a time, in microseconds per sample",
               {"product", "set-up", "solve"},
               {"iterations", "set-up gain", "solve gain", "both"}) {
    const int threads =
        std::clamp<int>(static_cast<int>(std::thread::hardware_concurrency()), 1, samples);
    graft::Cpu::run_in_parts(samples, threads, [&](std::size_t first, std::size_t last) {
      for (std::size_t k = first; k < last; ++k)
        matrices_[k] = grid_.values({test::smooth_field(static_cast<int>(k))});
    });
  }

  // The solo solves come first.
  template <class Scalar>
  void add_row() {
    constexpr int width = graft::LanesOf<Scalar>::count;
    test::GridSystem<Exec, Scalar> system(exec_, grid_, grid_.load(),
                                          [&](int lane) { return matrices_[lane]; });
    graft::Multigrid multigrid(exec_, system.a);
    graft::Cg<Exec, Scalar> cg(exec_, grid_.size());
    graft::KrylovSystem<Scalar> equations = system.start(multigrid);
#ifdef __CUDACC__
    equations.preconditioner = replayed(exec_, equations.preconditioner);
#endif
    Totals totals;
    for (int first = 0; first < samples; first += width) {
      if (first > 0)
        system.assign([&](int lane) { return matrices_[first + lane]; });
      totals.product += time([&] {
                          for (int k = 0; k < queued_products; ++k)
                            system.a.multiply(system.b.data(), system.x.data());
                        }) /
                        queued_products;
      totals.set_up += time([&] { multigrid.update(); });
      graft::KrylovReports<Scalar> reports{};
      totals.solve += time([&] {
        system.clear_guess();
        reports = cg.solve(equations);
      });
      for (int lane = 0; lane < width; ++lane) {
        require(reports[lane].status == GRAFT_SUCCESS, "a sample did not converge");
        check(first + lane, system.solution(lane));
        totals.iterations += reports[lane].iterations;
      }
    }
    solo_ = width == 1 ? totals : solo_;
    table_.row(width, {totals.product / samples, totals.set_up / samples, totals.solve / samples},
               {totals.iterations / samples, solo_.set_up / totals.set_up,
                solo_.solve / totals.solve,
                (solo_.set_up + solo_.solve) / (totals.set_up + totals.solve)});
  }

private:
  static constexpr int queued_products = Exec::is_host ? 1 : 20;

  struct Totals {
    double product = 0, set_up = 0, solve = 0, iterations = 0;
  };

  double time(const std::function<void()> &run) {
    return median_seconds(
        runs_, [] {},
        [&] {
          run();
          exec_.synchronize();
        });
  }

  void check(int sample, const std::vector<double> &x) {
    if (solutions_[sample].empty()) {
      require(grid_.residual(matrices_[sample], grid_.load(), x) < 1.01e-8, "a solo residual");
      solutions_[sample] = x;
    }
    require(test::relative_difference(x, solutions_[sample]) < 1e-8,
            "a sample differs from its solo solve");
  }

  Exec exec_;
  test::Grid grid_;
  int runs_;
  std::string name_;
  Table table_;
  std::array<std::vector<double>, samples> matrices_, solutions_;
  Totals solo_;
};

template <int... widths>
void compare(int side) {
  Comparison comparison(side);
  comparison.add_row<double>();
  (comparison.add_row<graft::Ensemble<double, widths>>(), ...);
}

const char *const title = "CG under multigrid, to 1e-8";

} // namespace

#ifdef __CUDACC__
void time_device_samples(int side) {
  if (introduce_on_gpu(title))
    compare<8, 32>(side);
}
#else
void time_host_samples(int side) {
  introduce(title);
  compare<4, 8, 16, 32>(side);
}
#endif

} // namespace bench
