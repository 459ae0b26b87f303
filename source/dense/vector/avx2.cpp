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

Pack read_first(const double *values, int count) {
  return _mm256_maskload_pd(values, __m256i{0, 1, 2, 3} < count);
}

Pack add_neighbours(Pack a, Pack b) {
  return Pack{a[0], a[2], b[0], b[2]} + Pack{a[1], a[3], b[1], b[3]};
}

#include "dense/vector/table.hpp"

GRAFT_END_TARGET
} // namespace

const VectorKernels avx2_kernels = table;

} // namespace graft
#endif
