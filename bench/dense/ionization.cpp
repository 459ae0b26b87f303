// The ionization example, from the first guess to convergence, in each way that it can run.
#include "ionization.hpp"

#include "bench.hpp"
#include "host_peers.hpp"
#include "ionization/batched.h"
#include "ionization/gas.h"
#include "on_gpu.hpp"
#include "parts.hpp"

#include <graft/cpu.hpp>
#include <graft/legacy.h>

#include <algorithm>
#include <cstdio>

namespace bench {
namespace {

constexpr size_t all_cells = 10000;

// Evenly spaced cells.
class Sample {
public:
  Sample(size_t cells, size_t n)
      : ions_(n), cells_(cells),
        fractions_(cells * n), view{cells, n, ions_.data(), cells_.data(), fractions_.data()} {
    list_ions(ions_.data(), n);
    restart();
  }

  void restart() {
    for (size_t k = 0; k < cells_.size(); ++k)
      cells_[k] = first_guess(original(k), all_cells);
  }

  // The largest difference in an ion's fraction from a run on all cells.
  double distance(const Sample &whole) const {
    const size_t n = ions_.size();
    Values expected(fractions_.size());
    for (size_t k = 0; k < cells_.size(); ++k)
      std::copy_n(&whole.fractions_[original(k) * n], n, &expected[k * n]);
    return absolute_error(fractions_, expected);
  }

private:
  size_t original(size_t k) const { return (2 * k + 1) * all_cells / (2 * cells_.size()); }

  std::vector<ion> ions_;
  std::vector<plasma> cells_;
  Values fractions_;

public:
  gas view;
};

// The loop of ionization.c around any solve(a, b, x).
template <class Solve>
double time_cell_by_cell(Sample &sample, Solve solve) {
  const gas &g = sample.view;
  Values a(g.nions * g.nions);
  Values b(g.nions);
  const auto converge = [&](size_t k) {
    double *fraction = &g.fractions[k * g.nions];
    for (int iteration = 0; iteration < MAXITERATIONS; ++iteration) {
      populate_rate_matrix(&g, &g.cells[k], a.data(), b.data());
      solve(a.data(), b.data(), fraction);
      if (update_cell(&g, &g.cells[k], fraction))
        return;
    }
    require(false, "a cell did not converge");
  };
  return static_cast<double>(g.ncells) * seconds_per_call(
                                             g.ncells, [&] { sample.restart(); }, converge);
}

void compare_ways(size_t n) {
  Sample reference(all_cells, n);
  const double on_cpu = on_device("cpu", [&] {
    graft::Cpu cpu;
    return time_resident(cpu, reference.view);
  });
  double best = none; // the resident iteration on the GPU, or else on the CPU
  const auto print = [&](const char *way, const Sample &sample, double seconds, double target) {
    const double scaled = seconds * all_cells / static_cast<double>(sample.view.ncells);
    const double difference = sample.distance(reference);
    if (std::isnan(best))
      best = scaled;
    std::printf("%5zu %-32s %6zu", n, way, sample.view.ncells);
    for (const double value : {1e3 * scaled, scaled / best, target})
      print_number(value);
    std::printf(" %11.1e\n", difference);
    require(difference < 1e-7, way);
  };
  const auto report = [&](const char *way, const char *device, size_t cells, auto time,
                          double target = none) {
    if (!use_device(device))
      return;
    Sample sample(cells, n);
    const double seconds = time(sample);
    print(way, sample, seconds, target);
  };

  GslRoutines routines(n);
  const auto on_gpu = [](Sample &sample) { return time_resident_on_gpu(sample.view); };
  const auto on_cublas = [](Sample &sample) { return time_resident_on_cublas(sample.view); };
  const auto batched = [](Sample &sample) {
    return seconds_of([&] { sample.restart(); },
                      [&] { require(iterate_batched(&sample.view), "the batched iteration"); });
  };
  const auto wrapper = [&](Sample &sample) {
    return time_cell_by_cell(sample, [&](double *a, double *b, double *x) {
      require_success(solve_matrix(a, b, static_cast<int>(n), x, 0));
    });
  };
  const auto gsl = [&](Sample &sample) {
    return time_cell_by_cell(sample,
                             [&](double *a, double *b, double *x) { routines.solve(a, b, x); });
  };
  const auto pilot = [&](Sample &sample) {
    return time_cell_by_cell(sample,
                             [&](double *a, double *b, double *x) { pilot_solve(a, b, n, x); });
  };
  report("resident, GPU", "gpu", all_cells, on_gpu);
  report("resident, cuBLAS batched calls", "gpu", all_cells, on_cublas, 2);
  print("resident, all CPU cores", reference, on_cpu, none);
  report("batched, auto", "auto", n < 100 ? 2000 : 250, batched);
  report("as it was, solve_matrix on CPU", "cpu", 100, wrapper);
  report("as it was, GSL", "cpu", 20, gsl);
  report("as it was, the pilot", "gpu", 20, pilot);
}

} // namespace

void time_ionization() {
  use_device("auto");
  introduce("The ionization example with 10,000 cells");
  std::printf("A way that runs on fewer cells takes an even sample, and its time is scaled up. The "
              "ratio is to the\nfirst row; the difference, in any ion's fraction from the resident "
              "run on the CPU.\n%5s %-32s %6s %11s %11s %11s %11s\n",
              "n", "way", "cells", "ms", "ratio", "target", "difference");
  for (const size_t n : {32, 178})
    compare_ways(n);
}

} // namespace bench
