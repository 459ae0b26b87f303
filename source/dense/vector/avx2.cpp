#ifdef __x86_64__
#include "dense/vector/kernels.hpp"

#include <immintrin.h>

namespace graft {
namespace {
GRAFT_BEGIN_TARGET("avx2,fma")

constexpr const char *name = "AVX2";
using Pack = double __attribute__((vector_size(32), may_alias));

Pack fused(Pack a, Pack b, Pack c) { return _mm256_fmadd_pd(a, b, c); }

unsigned nonzero_lanes(Pack a) { return _mm256_movemask_pd(_mm256_cmp_pd(a, Pack{}, _CMP_NEQ_UQ)); }

double sum(Pack a) {
  const __m128d half = _mm256_castpd256_pd128(a) + _mm256_extractf128_pd(a, 1);
  return half[0] + half[1];
}

#include "dense/vector/table.hpp"

GRAFT_END_TARGET
} // namespace

const VectorKernels avx2_kernels = table;

} // namespace graft
#endif
