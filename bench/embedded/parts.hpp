#pragma once

#include "bench.hpp"
#include "table.hpp"

#include <algorithm>

namespace bench {

// The median time of each path. They take turns, so that a busy machine slows all alike.
inline std::vector<double> interleaved_seconds(int rounds,
                                               const std::vector<std::function<void()>> &paths) {
  std::vector<std::vector<double>> times(paths.size());
  for (int round = 0; round < rounds; ++round)
    for (std::size_t k = 0; k < paths.size(); ++k)
      times[k].push_back(median_seconds(
          1, [] {}, paths[k]));
  std::vector<double> medians;
  for (std::vector<double> &seconds : times) {
    std::sort(seconds.begin(), seconds.end());
    medians.push_back(seconds[seconds.size() / 2]);
  }
  return medians;
}

void time_assembly_on_cpu();
void time_samples_on_cpu();
void time_against_sacado();
void time_against_stokhos();
void count_iterations();
void count_coverage();

// Null in a build without CUDA.
__attribute__((weak)) void time_assembly_on_gpu();
__attribute__((weak)) void time_samples_on_gpu();
__attribute__((weak)) void time_views();
__attribute__((weak)) void time_hierarchy();

} // namespace bench
