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

Pack read_first(const double *values, int count) {
  return _mm512_maskz_loadu_pd((1U << count) - 1, values);
}

Pack add_neighbours(Pack a, Pack b) {
  return Pack{a[0], a[2], a[4], a[6], b[0], b[2], b[4], b[6]} +
         Pack{a[1], a[3], a[5], a[7], b[1], b[3], b[5], b[7]};
}

#include "dense/vector/table.hpp"

GRAFT_END_TARGET
} // namespace

const VectorKernels avx512_kernels = table;

} // namespace graft
#endif
