// Steady states by elimination without subtraction (Grassmann, Taksar and Heyman 1985). Every
// population keeps its relative accuracy, however high a barrier lies between two of them.
#pragma once

#include "dense/system.hpp"

#include <optional>
#include <vector>

namespace graft {

struct SteadyState {
  std::vector<double> solutions; // one right-hand side's after another
  // If not, they belong to the rates off the diagonal, of which a's diagonal is the rounded sum.
  bool is_exact;
};

// Solves a x = b on the host, if at least one block is a rate system. The ordinary solver gets the
// other blocks, and must succeed.
std::optional<SteadyState> find_steady_state(ConstMatrix a, ConstMatrix b);

} // namespace graft
