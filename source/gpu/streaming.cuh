// What the kernels that run at the memory's speed share.
#pragma once

#include <graft/detail/overlap.cuh>

namespace graft {

using detail::can_overlap;
using detail::Grid;
using detail::launch;
using detail::let_next_kernel_start;
using detail::wait_for_earlier_kernels;

__device__ inline void prefetch_to_l2(const void *address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

template <class T>
__device__ T *dynamic_shared() {
  extern __shared__ __align__(128) char memory[];
  return reinterpret_cast<T *>(memory);
}

} // namespace graft
