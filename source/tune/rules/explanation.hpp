// Sorts a table into classes, and finds the rules that lead to each.
#pragma once

#include "tune/rules/decision_tree.hpp"

#include <graft/schedule.hpp>

namespace graft::tune {

struct Explanation {
  std::vector<double> steps;
  std::vector<SpeedClass> classes;
  // Both are empty unless they predict better than naming the largest class does.
  std::vector<Leaf> leaves;
  std::vector<Rule> rules; // by class, and then the widest first
  double accuracy = not_a_number;
};

// Each class must have a row.
Explanation explain(const ScheduleSpace &space, const Measurements &table,
                    const std::vector<double> &steps);

} // namespace graft::tune
