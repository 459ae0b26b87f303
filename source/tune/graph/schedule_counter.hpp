// Counts the implementations of a graph without visiting each.
#pragma once

#include "tune/graph/partial_schedule.hpp"

#include <unordered_map>

namespace graft::tune {

struct ScheduleCount {
  double implementations;
  bool is_exact;
};

// The ways to complete a partial schedule depend only on the operations left and the streams used.
class ScheduleCounter {
public:
  ScheduleCounter(const ScheduleSpace &space, int streams);

  // An estimate, if counting would take too long.
  ScheduleCount total() const { return total_; }
  // If the total is exact.
  double completions(const PartialSchedule &partial);

private:
  size_t steps_left_ = 1'000'000;
  std::array<std::unordered_map<Operations, double>, most_streams + 1> known_;
  ScheduleCount total_{};
};

} // namespace graft::tune
