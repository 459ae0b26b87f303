// What differs between compilers.
#pragma once

#ifdef __CUDACC__
#define GRAFT_HOST_DEVICE __host__ __device__
#else
#define GRAFT_HOST_DEVICE
#endif

// -fopenmp-simd defines no macro of its own, so the build defines GRAFT_OPENMP_SIMD with it.
#if defined(_OPENMP) || defined(GRAFT_OPENMP_SIMD)
#define GRAFT_SIMD _Pragma("omp simd")
#define GRAFT_SIMD_SUM _Pragma("omp simd reduction(+ : total)")
#else
#define GRAFT_SIMD
#define GRAFT_SIMD_SUM
#endif

namespace graft::detail {

#if defined(__x86_64__) && !defined(__CUDACC__)
template <class Loop>
__attribute__((target("avx2,fma"), flatten)) void run_with_avx2(Loop loop) {
  loop();
}

// Compiles the loop twice and chooses at run time, since clusters mix CPU generations.
template <class Loop>
void run_vectorised(Loop loop) {
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    run_with_avx2(loop);
  else
    loop();
}
#else
template <class Loop>
void run_vectorised(Loop loop) {
  loop();
}
#endif

} // namespace graft::detail
