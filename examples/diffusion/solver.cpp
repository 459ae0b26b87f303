// The only file that meets an executor. The C++ compiler builds it for the CPU, and nvcc for a GPU.
#include "simulation.hpp"

namespace diffusion {
namespace {

#ifdef __CUDACC__
using Executor = graft::Gpu;
#else
using Executor = graft::Cpu;
#endif

template <class Scalar>
class SolverOf final : public Solver {
public:
  SolverOf(const Problem &problem, int threads)
      : variables_(problem.modes.size()), simulation_(with_threads(threads), problem) {}

  size_t width() const override { return Lanes::count; }

  std::vector<Sample> solve(const double *xi, size_t count, bool with_gradient) override {
    std::vector<Scalar> variables(variables_);
    for (int k = 0; k < Lanes::count; ++k) // spare lanes repeat the last sample
      for (size_t m = 0; m < variables_; ++m)
        Lanes::of(variables[m], k) = xi[std::min<size_t>(k, count - 1) * variables_ + m];
    const auto efforts = simulation_.solve(variables);
    std::vector<Scalar> u = simulation_.u(), gradient;
    Scalar mean = simulation_.mean_of(u);
    if (with_gradient)
      gradient = simulation_.gradient_of_mean();
    std::vector<Sample> samples(count);
    for (int k = 0; k < static_cast<int>(count); ++k)
      samples[k] = {lane_of(u, k), Lanes::of(mean, k), lane_of(gradient, k),
                    efforts[k].newton_steps, efforts[k].most_iterations};
    return samples;
  }

private:
  using Lanes = graft::LanesOf<Scalar>;

  Executor &with_threads(int threads) {
    exec_.use_threads(threads);
    return exec_;
  }

  static std::vector<double> lane_of(std::vector<Scalar> &scalars, int k) {
    std::vector<double> lane(scalars.size());
    for (size_t i = 0; i < lane.size(); ++i)
      lane[i] = Lanes::of(scalars[i], k);
    return lane;
  }

  Executor exec_;
  size_t variables_;
  Simulation<Executor, Scalar> simulation_;
};

} // namespace

std::unique_ptr<Solver> make_solver(const Problem &problem, bool as_ensemble, int threads) {
  using Ensemble = graft::Ensemble<double, Executor::is_host ? 8 : 32>;
  if (as_ensemble)
    return std::make_unique<SolverOf<Ensemble>>(problem, threads);
  return std::make_unique<SolverOf<double>>(problem, threads);
}

} // namespace diffusion
