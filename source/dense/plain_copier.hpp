#pragma once

#include "dense/products/products.hpp"

#include <graft/cpu.hpp>

namespace graft {

// The CPU's counterpart of the GPU's Staging.
struct PlainCopier {
  static void copy(Cpu &exec, ConstMatrix from, Matrix to, int /*threads*/,
                   Stored /*stored*/ = Stored::whole) {
    exec.copy(from, to);
  }
};

} // namespace graft
