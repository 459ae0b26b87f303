#include "dense/vector/kernels.hpp"

namespace graft {
namespace {

constexpr const char *name = "baseline";
using Pack = double __attribute__((vector_size(16), may_alias));

Pack fused(Pack a, Pack b, Pack c) {
  return Pack{std::fma(a[0], b[0], c[0]), std::fma(a[1], b[1], c[1])};
}

unsigned nonzero_lanes(Pack a) { return (a[0] != 0 ? 1U : 0U) | (a[1] != 0 ? 2U : 0U); }

Pack read_first(const double *values, int /*count*/) { return Pack{values[0], 0}; }

Pack add_neighbours(Pack a, Pack b) { return Pack{a[0], b[0]} + Pack{a[1], b[1]}; }

#include "dense/vector/table.hpp"

} // namespace

const VectorKernels baseline_kernels = table;

const std::vector<const VectorKernels *> &supported_kernels() {
  static const auto &supported = *[] {
    auto *kernels = new std::vector<const VectorKernels *>; // outlives calls from exit handlers
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq"))
      kernels->push_back(&avx512_kernels);
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
      kernels->push_back(&avx2_kernels);
#endif
    kernels->push_back(&baseline_kernels);
    return kernels;
  }();
  return supported;
}

} // namespace graft
