// Counts the implementations of a graph without visiting each.
#pragma once

#include "tune/graph/draft.hpp"

#include <unordered_map>

namespace graft::tune {

struct Count {
  double implementations;
  bool is_exact;
};

// The ways to complete a draft depend only on the operations left and the streams used.
class Counter {
public:
  Counter(const Space &space, int streams);

  // An estimate, if counting would take too long.
  Count total() const { return total_; }
  // If the total is exact.
  double completions(const Draft &draft);

private:
  size_t steps_left_ = 1'000'000;
  std::array<std::unordered_map<Operations, double>, most_streams + 1> known_;
  Count total_{};
};

} // namespace graft::tune
