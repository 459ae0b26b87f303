// The neighbouring GPU threads that share one Dual in a spread launch. size divides a warp.
#pragma once

#include <graft/detail/scalars/packs.hpp>

#include <cstring>

namespace graft::scalars {

template <int size>
struct ThreadGroup {
#ifdef __CUDA_ARCH__
  __device__ static int rank() { return threadIdx.x % size; }
  __device__ static unsigned members() { return ~0U >> (32 - size) << (threadIdx.x % 32 - rank()); }

  __device__ static void synchronize() {
    if constexpr (size > 1)
      __syncwarp(members());
  }

  template <class T>
  __device__ static T from(int owner, T x) {
    if constexpr (size > 1) {
      int words[sizeof(T) / sizeof(int)];
      memcpy(words, &x, sizeof(T));
      for (int &word : words)
        word = __shfl_sync(members(), word, owner, size);
      memcpy(&x, words, sizeof(T));
    }
    return x;
  }
#else
  GRAFT_INLINE static int rank() { return 0; }
  GRAFT_INLINE static void synchronize() {}

  template <class T>
  GRAFT_INLINE static T from(int /*owner*/, const T &x) {
    return x;
  }
#endif
};

} // namespace graft::scalars
