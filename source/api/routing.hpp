// When the GPU is the faster choice for sampling and products in auto. Only shapes count, never
// load or timing, so that every run gives the same draws and bits. The wrappers' size comes from
// bench/wrappers.cpp; the others are estimates.
#pragma once

#include <algorithm>
#include <cstddef>

namespace graft::gpu_is_faster {

inline bool to_draw(std::size_t parameters, std::size_t chains) {
  return parameters * chains >= 4096;
}

inline bool to_reduce(std::size_t observations, std::size_t parameters) {
  return observations + parameters >= 2048;
}

inline bool to_sample(std::size_t parameters, std::size_t samples) {
  return parameters * samples >= 8192;
}

// A matrix that stays there, against the latency of a launch and of two copies.
inline bool to_keep(std::size_t values) { return values >= 200'000; }

// A GPU's triangular solve takes a microsecond for each step that must wait for the last, in which
// a core does a thousand values or copies some hundreds of unknowns.
inline bool to_sweep(std::size_t steps, std::size_t values, std::size_t unknowns) {
  return steps <= (values + 3 * unknowns) / 1000;
}

// Against the time to take the memory and to copy all three matrices.
inline bool to_multiply(std::size_t rows, std::size_t columns, std::size_t depth) {
  return std::min({rows, columns, depth}) >= 512 &&
         rows * columns >= (std::size_t{1} << 32) / depth;
}

inline bool to_diagonalise(std::size_t rows) { return rows >= 512; }

} // namespace graft::gpu_is_faster
