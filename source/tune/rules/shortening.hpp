// Makes a tree's leaves into rules that can be read alone.
#pragma once

#include "tune/rules/decision_tree.hpp"

namespace graft::tune {

// Each leaf loses the tests that keep out no example of another class, and those that then add
// nothing to the rest are dropped. What remains may overlap.
std::vector<Leaf> shorten(std::vector<Leaf> leaves, const std::vector<Example> &examples);

// The class that all the leaves which cover it agree on.
std::optional<size_t> predict(const std::vector<Leaf> &leaves, const ScheduleTraits &traits);

} // namespace graft::tune
