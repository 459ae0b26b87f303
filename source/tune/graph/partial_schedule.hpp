// An implementation in the making. The variants are chosen first, and then one operation after
// another. Streams are numbered by their first use, so exactly one sequence of decisions leads to
// each implementation, whatever its streams are called.
#pragma once

#include "tune/graph/schedule_space.hpp"

namespace graft::tune {

constexpr int most_streams = 8;

// A choice and its variant, or an operation and its stream.
struct Decision {
  int item, option;
};

class PartialSchedule {
public:
  // The space must outlive it.
  PartialSchedule(const ScheduleSpace &space, int streams);

  bool is_choosing() const { return choice_ < space_->choices.size(); }
  // None once it is complete.
  std::vector<Decision> decisions() const;
  void make(Decision decision);
  PartialSchedule after(Decision decision) const {
    PartialSchedule next = *this;
    next.make(decision);
    return next;
  }

  const Implementation &implementation() const { return made_; }
  const Operations &left() const { return left_; }
  int streams_used() const { return streams_used_; }

private:
  void skip_idle_choices();

  const ScheduleSpace *space_;
  int streams_, streams_used_ = 0;
  size_t choice_ = 0;
  Operations left_;
  Implementation made_;
};

// The default schedule's decision, among those of a partial schedule.
size_t default_decision(const ScheduleSpace &space, const PartialSchedule &partial,
                        const std::vector<Decision> &decisions);
Implementation default_implementation(const ScheduleSpace &space);

} // namespace graft::tune
