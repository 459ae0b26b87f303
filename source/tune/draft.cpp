#include "tune/draft.hpp"

#include <algorithm>
#include <cfloat>
#include <random>
#include <unordered_map>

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

std::vector<Move> Draft::moves() const {
  std::vector<Move> all;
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

void Draft::make(Move move) {
  if (is_choosing()) {
    made_.variants[choice_++] = move.option;
    skip_idle_choices();
    return;
  }
  made_.order.push_back({move.item, move.option});
  left_.reset(move.item);
  streams_used_ = std::max(streams_used_, move.option + 1);
}

size_t usual_move(const Space &space, const Draft &draft, const std::vector<Move> &moves) {
  constexpr std::array by_urgency{Kind::post_receives, Kind::post_sends, Kind::host,
                                  Kind::wait_receives, Kind::wait_sends};
  const auto place = [&](const Move &move) {
    const Kind kind = space.operations[move.item].kind;
    return std::find(by_urgency.begin(), by_urgency.end(), kind == Kind::gpu ? Kind::host : kind);
  };
  if (draft.is_choosing())
    return 0;
  return std::min_element(moves.begin(), moves.end(),
                          [&](const Move &a, const Move &b) { return place(a) < place(b); }) -
         moves.begin();
}

Implementation default_implementation(const Space &space) {
  Draft draft(space, 1);
  for (std::vector<Move> moves; !(moves = draft.moves()).empty();)
    draft.make(moves[usual_move(space, draft, moves)]);
  return draft.implementation();
}

namespace {

// The ways to complete a draft depend only on the operations left and the streams used.
class Counter {
public:
  bool has_given_up() const { return steps_ > most_steps; }

  // NOLINTNEXTLINE(misc-no-recursion): the size of the graph limits the depth
  double completions(const Draft &draft) {
    auto &known = known_[draft.streams_used()];
    if (const auto found = known.find(draft.left()); !draft.is_choosing() && found != known.end())
      return found->second;
    const std::vector<Move> moves = draft.moves();
    double total = moves.empty() ? 1 : 0;
    for (size_t k = 0; k < moves.size() && !has_given_up(); ++k, ++steps_) {
      Draft next = draft;
      next.make(moves[k]);
      total += completions(next);
    }
    if (!draft.is_choosing())
      known.emplace(draft.left(), total);
    return total;
  }

private:
  static constexpr size_t most_steps = 1'000'000;

  size_t steps_ = 0;
  std::array<std::unordered_map<Operations, double>, most_streams + 1> known_;
};

// Knuth's estimate: the mean, over random paths, of the product of their numbers of moves.
double estimate(const Draft &start) {
  constexpr int paths = 500;
  std::mt19937_64 generator(1);
  long double total = 0;
  for (int path = 0; path < paths; ++path) {
    Draft draft = start;
    long double product = 1;
    for (std::vector<Move> moves; !(moves = draft.moves()).empty();) {
      product *= static_cast<long double>(moves.size());
      draft.make(moves[generator() % moves.size()]);
    }
    total += product;
  }
  return static_cast<double>(std::min<long double>(total / paths, DBL_MAX));
}

} // namespace

Count count_implementations(const Space &space, int streams) {
  const Draft start(space, streams);
  Counter counter;
  const double counted = counter.completions(start);
  if (counter.has_given_up())
    return {estimate(start), false};
  return {std::min(counted, DBL_MAX), counted < 0x1p53};
}

} // namespace graft::tune
