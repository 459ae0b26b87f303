// The handles of NVIDIA's libraries, for the peers. All work is queued on one stream.
#pragma once

#include "bench.hpp"

#include <graft/gpu.hpp>

#include <cublas_v2.h>
#include <cusolverDn.h>

namespace bench {

using graft::Gpu;
template <class T = double>
using DeviceBuffer = graft::Buffer<Gpu, T>;

template <class Status>
void require_vendor(Status status, const char *routine) {
  if (status != Status{})
    require(false, std::string(routine) + " returned " + std::to_string(status));
}

#define VENDOR(routine, ...) bench::require_vendor(routine(__VA_ARGS__), #routine)

struct Handles {
  Gpu gpu; // for loops, copies and the stream
  cublasHandle_t blas = nullptr;
  cusolverDnHandle_t solver = nullptr;

  Handles() {
    VENDOR(cublasCreate, &blas);
    VENDOR(cublasSetStream, blas, gpu.stream());
    VENDOR(cusolverDnCreate, &solver);
    VENDOR(cusolverDnSetStream, solver, gpu.stream());
  }
};

// Never destroyed, since CUDA may be gone by then.
inline Handles &handles() {
  static auto *const made = new Handles;
  return *made;
}

} // namespace bench
