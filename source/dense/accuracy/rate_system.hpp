// Recognises the equations of a steady state: the balance of every state but one, and a rule that
// fixes the total. Rows and columns may come in any order, and the balances with either sign.
#pragma once

#include "dense/structure.hpp"

#include <optional>
#include <vector>

namespace graft {

struct RateSystem {
  size_t rule;                 // the row that fixes the total
  std::vector<size_t> columns; // of the states
  std::vector<double> rates;   // row-major, from state j to state i; 0 on the diagonal
  // Whether these rates give the stored balances to the last bit, and not only but for rounding.
  bool is_exact;
};

// Of one block of a x = b. Its rule is the one row in which b is not 0.
std::optional<RateSystem> recognise_rates(ConstMatrix a, ConstMatrix b, const Blocks &blocks,
                                          size_t block);

} // namespace graft
