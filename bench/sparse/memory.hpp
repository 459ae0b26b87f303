// The memory of the host and of the GPU.
#pragma once

#include <dlfcn.h>

namespace bench {

// Whether Graft computes on a GPU.
bool uses_gpu();

// Calls a function of the CUDA runtime that Graft has loaded, so that the benchmark needs no nvcc.
// The arguments must have the parameters' types. Returns whether it succeeded.
template <class... Arguments>
bool call_cuda(const char *name, Arguments... arguments) {
  const auto function = reinterpret_cast<int (*)(Arguments...)>(dlsym(RTLD_DEFAULT, name));
  return function != nullptr && function(arguments...) == 0;
}

// Bytes in use: this program's resident ones, and all those of the GPU, or NaN without one.
struct Memory {
  double host, gpu;
};

Memory memory_in_use();

} // namespace bench
