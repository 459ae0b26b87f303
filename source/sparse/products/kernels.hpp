// The block-sparse kernels, which each executor has in its own way. These are the CPU's.
#pragma once

#include "core/launches.hpp"
#include "core/vector_product.hpp"
#include "sparse/matrix/bsr.hpp"
#include "sparse/products/scalar_rows.hpp"
#include "sparse/products/symmetric_part.hpp"
#include "sparse/products/tiles.hpp"

#include <memory>
#include <optional>

namespace graft {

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
  void multiply_tiles(Cpu &exec, const VectorProduct<T> &product);

  std::optional<ScalarRows<T>> scalar_rows_; // in place of the others, for a block size of 1
  SharedBsr<T> matrix_;
  std::optional<SymmetricPart<T>> symmetric_; // which matrix_ lacks
  Tiling tiling_;
  std::vector<T> piece_sums_;
};

} // namespace graft
