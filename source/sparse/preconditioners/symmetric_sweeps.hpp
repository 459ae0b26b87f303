// Applies ILU(0) of a symmetric matrix of small blocks on the CPU, from one of its two triangles.
#pragma once

#include "sparse/preconditioners/factors.hpp"
#include "sparse/products/lower_blocks.hpp"

namespace graft {

template <class T>
class SymmetricSweeps {
public:
  explicit SymmetricSweeps(IncompleteLu<T> factors);

  // Solves (I + L) D (I + L^T) x = b, where x may be b.
  void solve(const T *b, T *x);

private:
  template <int B>
  void sweep(const T *b, T *x);

  LowerBlocks<T> lower_;
  Buffer<Cpu, T> inverse_diagonal_, work_;
};

} // namespace graft
