// The CPU's product with those small blocks that are transposes of one another. It stores one of
// each pair, and so moves about half the bytes.
#pragma once

#include "core/vector_product.hpp"
#include "sparse/products/lower_blocks.hpp"

#include <memory>
#include <optional>

namespace graft {

template <class T>
class SymmetricPart {
public:
  // Only if the pairs are many. Then a becomes a matrix of the other blocks.
  static std::optional<SymmetricPart> take_from(std::shared_ptr<const Bsr<T>> &a);

  void multiply(Cpu &exec, const VectorProduct<T> &product);

private:
  SymmetricPart(LowerBlocks<T> lower, size_t reach);

  template <int B>
  void multiply_rows(size_t first, size_t last, VectorProduct<T> product);

  LowerBlocks<T> lower_; // with the diagonal
  size_t reach_;         // no block is further below it
  std::vector<T> sums_;  // of each row up to the diagonal; zero between products
};

} // namespace graft
