#include "tune/graph/partial_schedule.hpp"

#include <algorithm>

namespace graft::tune {

PartialSchedule::PartialSchedule(const ScheduleSpace &space, int streams)
    : space_(&space), streams_(streams), made_{std::vector<int>(space.choices.size(), none), {}} {
  skip_idle_choices();
}

void PartialSchedule::skip_idle_choices() {
  while (is_choosing() && !space_->choices[choice_].condition.holds(made_.variants))
    ++choice_;
  if (!is_choosing())
    left_ = space_->running(made_.variants);
}

std::vector<Decision> PartialSchedule::decisions() const {
  std::vector<Decision> all;
  const auto add = [&](size_t item, int first, int last) {
    for (int option = first; option < last; ++option)
      all.push_back({static_cast<int>(item), option});
  };
  if (is_choosing())
    add(choice_, 0, static_cast<int>(space_->choices[choice_].variants.size()));
  for (size_t k = 0; k < space_->operations.size(); ++k) {
    const Operation &operation = space_->operations[k];
    if (!left_[k] || (operation.earlier & left_).any())
      continue;
    if (operation.kind == PartKind::gpu)
      add(k, 0, std::min(streams_used_ + 1, streams_));
    else
      add(k, none, none + 1);
  }
  return all;
}

void PartialSchedule::make(Decision decision) {
  if (is_choosing()) {
    made_.variants[choice_++] = decision.option;
    skip_idle_choices();
    return;
  }
  made_.order.push_back({decision.item, decision.option});
  left_.reset(decision.item);
  streams_used_ = std::max(streams_used_, decision.option + 1);
}

size_t default_decision(const ScheduleSpace &space, const PartialSchedule &partial,
                        const std::vector<Decision> &decisions) {
  // To post sends the host may have to wait for the GPU, which should have its next work by then.
  constexpr std::array by_urgency{PartKind::post_receives, PartKind::gpu,
                                  PartKind::post_sends,    PartKind::host,
                                  PartKind::wait_receives, PartKind::wait_sends};
  const auto place = [&](const Decision &decision) {
    return std::find(by_urgency.begin(), by_urgency.end(), space.operations[decision.item].kind);
  };
  if (partial.is_choosing())
    return 0;
  return std::min_element(
             decisions.begin(), decisions.end(),
             [&](const Decision &a, const Decision &b) { return place(a) < place(b); }) -
         decisions.begin();
}

Implementation default_implementation(const ScheduleSpace &space) {
  PartialSchedule partial(space, 1);
  for (std::vector<Decision> decisions; !(decisions = partial.decisions()).empty();)
    partial.make(decisions[default_decision(space, partial, decisions)]);
  return partial.implementation();
}

} // namespace graft::tune
