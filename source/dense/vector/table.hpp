// The kernels for one instruction set. Its file includes kernels.hpp, defines name, Pack, fused,
// nonzero_lanes, read_first (of 1 to lanes - 1 values) and add_neighbours, and then includes this
// inside an unnamed namespace.
#pragma once

constexpr int lanes = sizeof(Pack) / sizeof(double);
using Mask = std::int64_t __attribute__((vector_size(sizeof(Pack))));

inline Pack splat(double value) { return value - Pack{}; }

inline Pack magnitude(Pack a) { return Pack(Mask(a) & INT64_MAX); }

// From any address. Workspaces are aligned, and are read through packs().
inline Pack read(const double *values) {
  Pack a;
  std::memcpy(&a, values, sizeof a);
  return a;
}

inline Pack *packs(double *values) { return reinterpret_cast<Pack *>(values); }

// Lane i gets the sum of the lanes of terms[i], for Count = lanes.
template <int Count = lanes>
inline Pack sum_each(const Pack *terms) {
  if constexpr (Count == 1)
    return *terms;
  else
    return add_neighbours(sum_each<Count / 2>(terms), sum_each<Count / 2>(terms + Count / 2));
}

// The sum of accuracy/rules.hpp, in each lane.
inline void add_wide(Pack a, Pack x, Pack grid, Pack &high, Pack &low) {
  const Pack part = fused(a, x, grid) - grid;
  high += part;
  low += fused(a, x, -part);
}

#include "dense/vector/envelope_lu.hpp"
#include "dense/vector/envelope_solve.hpp"
#include "dense/vector/lanes.hpp"
#include "dense/vector/sparse.hpp"

constexpr VectorKernels table = {name,
                                 lanes,
                                 scan,
                                 factor_envelope,
                                 divide_envelope,
                                 take_envelope_residual,
                                 multiply_envelope,
                                 subtract_rows,
                                 solve_lanes};
