// For the files that are compiled twice: by the C++ compiler for Cpu, and by nvcc for Gpu.
#pragma once

#include "parts.hpp"

#ifdef __CUDACC__
#include <graft/gpu.hpp>
#define ON_THIS_EXECUTOR(name) name##_on_gpu
#else
#include <graft/cpu.hpp>
#define ON_THIS_EXECUTOR(name) name##_on_cpu
#endif

namespace bench {
namespace {

#ifdef __CUDACC__
using Exec = graft::Gpu;
#else
using Exec = graft::Cpu;
#endif

// Says whether the benchmark can run.
inline bool introduce_here(const std::string &title) {
  if (!Exec::is_host)
    return introduce_on_gpu(title + " on the GPU");
  introduce(title + " on the CPU");
  return true;
}

} // namespace
} // namespace bench
