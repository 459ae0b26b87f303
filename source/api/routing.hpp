// When the GPU is the faster choice for sampling in auto. Only shapes count, never load or timing,
// so that a seed gives the same draws on every run. The wrappers' size comes from
// bench/wrappers.cpp; the last two are estimates.
#pragma once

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

} // namespace graft::gpu_is_faster
