// An implementation in the making. The variants are chosen first, and then one operation after
// another. Streams are numbered by their first use, so exactly one sequence of moves leads to each
// implementation, whatever its streams are called.
#pragma once

#include "tune/graph/space.hpp"

namespace graft::tune {

constexpr int most_streams = 8;

// A choice and its variant, or an operation and its stream.
struct DraftStep {
  int item, option;
};

class Draft {
public:
  // The space must outlive it.
  Draft(const Space &space, int streams);

  bool is_choosing() const { return choice_ < space_->choices.size(); }
  // None once it is complete.
  std::vector<DraftStep> moves() const;
  void make(DraftStep move);
  Draft after(DraftStep move) const {
    Draft next = *this;
    next.make(move);
    return next;
  }

  const Implementation &implementation() const { return made_; }
  const Operations &left() const { return left_; }
  int streams_used() const { return streams_used_; }

private:
  void skip_idle_choices();

  const Space *space_;
  int streams_, streams_used_ = 0;
  size_t choice_ = 0;
  Operations left_;
  Implementation made_;
};

// The default schedule's move, among those of a draft.
size_t usual_move(const Space &space, const Draft &draft, const std::vector<DraftStep> &moves);
Implementation default_implementation(const Space &space);

} // namespace graft::tune
