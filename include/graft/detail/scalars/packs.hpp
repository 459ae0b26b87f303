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

// For what ordinary numbers never reach. Its arguments go by value, so they can stay in registers.
#ifdef __CUDA_ARCH__
#define GRAFT_SELDOM GRAFT_HOST_DEVICE
#else
#define GRAFT_SELDOM GRAFT_HOST_DEVICE __attribute__((noinline))
#endif

#if defined(__CUDA_ARCH__)
#define GRAFT_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__) || defined(__SANITIZE_ADDRESS__)
#define GRAFT_UNROLL
#else
#define GRAFT_UNROLL _Pragma("GCC unroll 32")
#endif

namespace graft::scalars {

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
GRAFT_INLINE void transform_pack(const Operation &operation, T *out, const In *...in) {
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

// visit(0), ..., visit(count - 1), unrolled if that many Ts can hope to stay in registers.
template <int count, class T, class Visit>
GRAFT_INLINE void repeat(Visit visit) {
  if constexpr (count * sizeof(T) <= 1024) {
    GRAFT_UNROLL
    for (int k = 0; k < count; ++k)
      visit(k);
  } else {
    for (int k = 0; k < count; ++k)
      visit(k);
  }
}

// Calls operation(out[k], in[k]...), or the same on packs, for k < size. out may be one of in.
template <int size, int pack, class T, class Operation, class... In>
GRAFT_INLINE void transform_by(const Operation &operation, T *out, const In *...in) {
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
GRAFT_INLINE void transform(const Operation &operation, T *out, const In *...in) {
  transform_by<size, pack_size<T>>(operation, out, in...);
}

// Arrays of a run-time size are padded to this many entries.
template <class T>
constexpr int step_size = pack_size<T> > 1 ? 64 / sizeof(T) : 1;

// After the first. Not above 0 for a size of 0.
template <class T>
GRAFT_INLINE constexpr int later_steps(int size) {
  return (size - 1) / step_size<T>;
}

// One step, whose entries are reached without a pointer. An object that holds an array of these
// can then still have its other members in registers.
template <class T, class = void> // NOLINTNEXTLINE(bugprone-exception-escape): as for Dual
struct alignas(pack_size<T> > 1 ? 32 : alignof(T)) Step {
  static constexpr int width = 1;
  T packs[step_size<T>];

  GRAFT_INLINE const T &get(int k) const { return packs[k]; }
  GRAFT_INLINE void set(int k, const T &x) { packs[k] = x; }
};

#ifndef __CUDACC__
template <class T>
struct alignas(32) Step<T, std::enable_if_t<(pack_size<T> > 1)>> {
  static constexpr int width = pack_size<T>;
  typename PackOf<T, width>::Type packs[2];

  GRAFT_INLINE T get(int k) const { return packs[k / width][k % width]; }
  GRAFT_INLINE void set(int k, T x) { packs[k / width][k % width] = x; }
};
#endif

template <class T, class Operation, class... In>
GRAFT_INLINE void transform_step(const Operation &operation, Step<T> &out, const In &...in) {
  GRAFT_UNROLL
  for (int k = 0; k < step_size<T> / Step<T>::width; ++k)
    operation(out.packs[k], in.packs[k]...);
}

} // namespace graft::scalars
