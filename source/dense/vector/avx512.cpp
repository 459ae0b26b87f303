#ifdef __x86_64__
#include "dense/vector/kernels.hpp"

#include <immintrin.h>

namespace graft {
namespace {
GRAFT_BEGIN_TARGET("avx512f,avx512dq,fma")

constexpr const char *name = "AVX-512";
using Pack = double __attribute__((vector_size(64), may_alias));

Pack fused(Pack a, Pack b, Pack c) { return _mm512_fmadd_pd(a, b, c); }

unsigned nonzero_lanes(Pack a) { return _mm512_cmp_pd_mask(a, Pack{}, _CMP_NEQ_UQ); }

double sum(Pack a) {
  const __m256d half =
      _mm512_maskz_extractf64x4_pd(0xff, a, 0) + _mm512_maskz_extractf64x4_pd(0xff, a, 1);
  const __m128d quarter = _mm256_castpd256_pd128(half) + _mm256_extractf128_pd(half, 1);
  return quarter[0] + quarter[1];
}

#include "dense/vector/table.hpp"

GRAFT_END_TARGET
} // namespace

const VectorKernels avx512_kernels = table;

} // namespace graft
#endif
