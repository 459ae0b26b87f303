#include "tune/graph/draft.hpp"

#include <algorithm>

namespace graft::tune {

Draft::Draft(const Space &space, int streams)
    : space_(&space), streams_(streams), made_{std::vector<int>(space.choices.size(), none), {}} {
  skip_idle_choices();
}

void Draft::skip_idle_choices() {
  while (is_choosing() && !space_->choices[choice_].condition.holds(made_.variants))
    ++choice_;
  if (!is_choosing())
    left_ = space_->running(made_.variants);
}

std::vector<DraftStep> Draft::moves() const {
  std::vector<DraftStep> all;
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
    if (operation.kind == Kind::gpu)
      add(k, 0, std::min(streams_used_ + 1, streams_));
    else
      add(k, none, none + 1);
  }
  return all;
}

void Draft::make(DraftStep move) {
  if (is_choosing()) {
    made_.variants[choice_++] = move.option;
    skip_idle_choices();
    return;
  }
  made_.order.push_back({move.item, move.option});
  left_.reset(move.item);
  streams_used_ = std::max(streams_used_, move.option + 1);
}

size_t usual_move(const Space &space, const Draft &draft, const std::vector<DraftStep> &moves) {
  // To post sends the host may have to wait for the GPU, which should have its next work by then.
  constexpr std::array by_urgency{Kind::post_receives, Kind::gpu,           Kind::post_sends,
                                  Kind::host,          Kind::wait_receives, Kind::wait_sends};
  const auto place = [&](const DraftStep &move) {
    return std::find(by_urgency.begin(), by_urgency.end(), space.operations[move.item].kind);
  };
  if (draft.is_choosing())
    return 0;
  return std::min_element(
             moves.begin(), moves.end(),
             [&](const DraftStep &a, const DraftStep &b) { return place(a) < place(b); }) -
         moves.begin();
}

Implementation default_implementation(const Space &space) {
  Draft draft(space, 1);
  for (std::vector<DraftStep> moves; !(moves = draft.moves()).empty();)
    draft.make(moves[usual_move(space, draft, moves)]);
  return draft.implementation();
}

} // namespace graft::tune
