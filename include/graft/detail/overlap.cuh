// Lets a kernel start while the one before it on the stream drains, from Hopper on. A product takes
// microseconds, of which an ordinary launch would leave the memory idle for two or three.
#pragma once

#include <graft/gpu.hpp>

namespace graft::detail {

// Until this returns, a kernel may touch only memory that no kernel writes.
__device__ inline void wait_for_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

__device__ inline void let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// Whether the kernel, as built for the current device, has the wait above.
template <class... Parameters>
bool can_overlap(void (*kernel)(Parameters...)) {
  cudaFuncAttributes attributes{};
  Gpu::check(cudaFuncGetAttributes(&attributes, kernel), "loading a kernel");
  return attributes.ptxVersion >= 90;
}

struct Grid {
  dim3 blocks, threads;
  std::size_t shared_bytes;
  bool overlaps;
};

// It copies no argument. nvcc copies a host-device lambda through pointers that are set only in the
// file that made it, and the linker may take this function from another.
template <class... Parameters>
void launch(void (*kernel)(Parameters...), const Grid &grid, cudaStream_t stream,
            const Parameters &...arguments) {
  cudaLaunchAttribute overlap{};
  overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  overlap.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{grid.blocks, grid.threads, grid.shared_bytes,
                                  stream,      &overlap,     grid.overlaps ? 1U : 0U};
  void *pointers[] = {const_cast<Parameters *>(&arguments)...};
  Gpu::check(cudaLaunchKernelExC(&config, reinterpret_cast<const void *>(kernel), pointers),
             "launching a kernel");
}

} // namespace graft::detail
