// The block-sparse kernels, which each executor has in its own way. These are the CPU's.
#pragma once

#include "core/launches.hpp"
#include "core/vector_product.hpp"
#include "sparse/bsr.hpp"
#include "sparse/tiles.hpp"

#include <memory>

namespace graft {

template <class T>
using SharedBsr = std::shared_ptr<const Bsr<T>>;

template <class Exec, class T>
class BsrOn;

// Solves (I + triangle) x = b, for a strict triangle of whole blocks.
template <class Exec, class T>
class SweepOn;

template <class T>
class BsrOn<Cpu, T> {
public:
  BsrOn(Cpu &exec, SharedBsr<T> matrix, const Launches &launches);

  // Not transposed, and of vectors without gaps.
  void multiply(Cpu &exec, const VectorProduct<T> &product);

private:
  SharedBsr<T> matrix_;
  Tiling tiling_;
  std::vector<T> piece_sums_;
};

template <class T>
class SweepOn<Cpu, T> {
public:
  SweepOn(Cpu & /*exec*/, Bsr<T> triangle, bool is_lower)
      : triangle_(std::move(triangle)), is_lower_(is_lower) {}

  void solve(Cpu &exec, const T *b, T *x);

private:
  Bsr<T> triangle_;
  bool is_lower_;
};

} // namespace graft
