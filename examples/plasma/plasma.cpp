// Compares the electric field of wave.hpp and its sensitivity to the permittivity with their closed
// forms, while the cells and the steps are halved together. The compiler chooses the executor:
//
//   c++ -std=c++17 -O2 plasma.cpp $(pkg-config --cflags --libs graft)
//   nvcc -std=c++17 -x cu --extended-lambda plasma.cpp $(pkg-config --cflags --libs graft)
#include "wave.hpp"

#include <graft/transient.hpp>

#ifdef __CUDACC__
#include <graft/gpu.hpp>
using Executor = graft::Gpu;
#else
#include <graft/cpu.hpp>
using Executor = graft::Cpu;
#endif

#include <algorithm>
#include <cstdio>
#include <cstdlib>

namespace {

constexpr int steps_per_cell = 4;

// The largest over all cells and steps, relative to the largest exact value.
class RelativeError {
public:
  void compare(const plasma::Grid &grid, const std::vector<double> &found, double crest) {
    for (std::size_t cell = 0; cell < grid.cells; ++cell)
      error_ = std::max(error_, std::fabs(found[cell] - crest * grid.shape(cell)));
    size_ = std::max(size_, std::fabs(crest));
  }

  double value() const { return error_ / size_; }

private:
  double error_ = 0, size_ = 0;
};

struct Errors {
  double field, sensitivity;
};

Errors run_one_period(Executor &exec, graft::TimeScheme scheme, int cells) {
  const plasma::Grid grid{static_cast<std::size_t>(cells)};
  graft::Transient wave(exec, 3 * grid.cells, plasma::Residual{grid}, plasma::Initial{grid},
                        {plasma::permittivity}, 0, {scheme});
  const int steps = steps_per_cell * cells;
  const double period = 2 * M_PI / plasma::angular_frequency();
  RelativeError field, sensitivity;
  for (int step = 1; step <= steps; ++step) {
    wave.step_to(period * step / steps);
    field.compare(grid, wave.state(), plasma::exact_field(wave.time()));
    sensitivity.compare(grid, wave.sensitivity(0), plasma::exact_sensitivity(wave.time()));
  }
  return {field.value(), sensitivity.value()};
}

void print_error(double error, double coarser) {
  if (coarser > 0)
    std::printf("  %9.2e  %5.2f", error, std::log2(coarser / error));
  else
    std::printf("  %9.2e  %5s", error, "-");
}

void print_convergence(Executor &exec, graft::TimeScheme scheme, const char *name) {
  Errors coarser{};
  for (int cells = 16; cells <= 128; cells *= 2) {
    const Errors errors = run_one_period(exec, scheme, cells);
    std::printf("%-6s  %5d  %5d", name, cells, steps_per_cell * cells);
    print_error(errors.field, coarser.field);
    print_error(errors.sensitivity, coarser.sensitivity);
    std::printf("\n");
    coarser = errors;
  }
}

} // namespace

int main() {
  try {
    Executor exec;
    std::printf("scheme  cells  steps          E  order    dE/deps  order\n");
    print_convergence(exec, graft::TimeScheme::backward_euler, "Euler");
    print_convergence(exec, graft::TimeScheme::bdf2, "BDF2");
  } catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return EXIT_FAILURE;
  }
}
