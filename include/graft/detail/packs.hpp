// Entry-by-entry arithmetic on the short arrays inside a Dual or an Ensemble. On the CPU it goes by
// explicit vectors, which the compiler can keep in registers from one operation to the next.
#pragma once

#include <graft/detail/compiler.hpp>

#include <type_traits>

// A call that is not inlined sends a whole scalar through memory.
#if defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__)
#define GRAFT_INLINE GRAFT_HOST_DEVICE inline __attribute__((always_inline))
#else
#define GRAFT_INLINE GRAFT_HOST_DEVICE inline
#endif

#if defined(__CUDA_ARCH__)
#define GRAFT_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__) || defined(__SANITIZE_ADDRESS__)
#define GRAFT_UNROLL
#else
#define GRAFT_UNROLL _Pragma("GCC unroll 32")
#endif

namespace graft::scalars {

// The same for every compiler, since it sets the padding of arrays.
template <class T>
constexpr int pack_size = std::is_same_v<T, double> || std::is_same_v<T, float> ? 32 / sizeof(T)
                                                                                : 1;

template <class T, int size>
struct PackOf {
#ifndef __CUDACC__
  // NOLINTNEXTLINE(modernize-use-using): GCC drops the attributes of a dependent alias
  typedef T Type __attribute__((vector_size(size * sizeof(T))));
  typedef T Unaligned __attribute__((vector_size(size * sizeof(T)), aligned(sizeof(T))));
#endif
};

// Packs go by reference, since AVX changes how they are passed by value.
template <int size, class T, class Operation, class... In>
GRAFT_INLINE void transform_pack(Operation &operation, T *out, const In *...in) {
#ifdef __CUDACC__
  GRAFT_UNROLL
  for (int k = 0; k < size; ++k)
    operation(out[k], in[k]...);
#else
  if constexpr (size == 1) {
    operation(*out, *in...);
  } else {
    using Pack = PackOf<T, size>;
    typename Pack::Type result;
    operation(result,
              typename Pack::Type(*reinterpret_cast<const typename Pack::Unaligned *>(in))...);
    *reinterpret_cast<typename Pack::Unaligned *>(out) = result;
  }
#endif
}

// Calls operation(out[k], in[k]...), or the same on packs, for k < size. out may be one of in.
template <int size, int pack, class T, class Operation, class... In>
GRAFT_INLINE void transform_by(Operation &operation, T *out, const In *...in) {
  constexpr int whole = size / pack * pack;
  if constexpr (size * sizeof(T) <= 1024) {
    GRAFT_UNROLL
    for (int k = 0; k < whole; k += pack)
      transform_pack<pack>(operation, out + k, in + k...);
  } else {
    for (int k = 0; k < whole; k += pack)
      transform_pack<pack>(operation, out + k, in + k...);
  }
  if constexpr (whole < size)
    transform_by<size - whole, pack / 2>(operation, out + whole, in + whole...);
}

template <int size, class T, class Operation, class... In>
GRAFT_INLINE void transform(Operation operation, T *out, const In *...in) {
  transform_by<size, pack_size<T>>(operation, out, in...);
}

// The same for first <= k < last, which is rounded up to whole packs.
template <class T, class Operation, class... In>
GRAFT_INLINE void transform_range(int first, int last, Operation operation, T *out,
                                  const In *...in) {
  for (long k = first; k < last; k += pack_size<T>)
    transform_pack<pack_size<T>>(operation, out + k, in + k...);
}

template <class T>
GRAFT_INLINE constexpr int padded(int size) {
  return (size + pack_size<T> - 1) & -pack_size<T>;
}

} // namespace graft::scalars
