// The symmetric product, which each executor has in its own way. This is the CPU's.
#pragma once

#include "core/launches.hpp"
#include "core/vector_product.hpp"

#include <graft/cpu.hpp>

namespace graft {

template <class Exec, class T>
class SymvOn;

template <class T>
class SymvOn<Cpu, T> {
public:
  // The vectors have no gaps.
  void multiply(Cpu &exec, MatrixView<const T> a, bool is_lower, const VectorProduct<T> &product,
                Launch launch);

private:
  Buffer<Cpu, T> sums_;
};

} // namespace graft
