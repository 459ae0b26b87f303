#include "tune/graph/counter.hpp"

#include <algorithm>
#include <cfloat>
#include <random>

namespace graft::tune {
namespace {

// Knuth's estimate: the mean, over random paths, of the product of their numbers of moves.
double estimate(const Draft &start) {
  constexpr int paths = 500;
  std::mt19937_64 generator(1);
  long double total = 0;
  for (int path = 0; path < paths; ++path) {
    Draft draft = start;
    long double product = 1;
    for (std::vector<DraftStep> moves; !(moves = draft.moves()).empty();) {
      product *= static_cast<long double>(moves.size());
      draft.make(moves[generator() % moves.size()]);
    }
    total += product;
  }
  return static_cast<double>(std::min<long double>(total / paths, DBL_MAX));
}

} // namespace

Counter::Counter(const Space &space, int streams) {
  const Draft start(space, streams);
  const double counted = completions(start);
  total_ = steps_left_ > 0 ? Count{std::min(counted, DBL_MAX), counted < 0x1p53}
                           : Count{estimate(start), false};
  steps_left_ = SIZE_MAX;
}

// NOLINTNEXTLINE(misc-no-recursion): the size of the graph limits the depth
double Counter::completions(const Draft &draft) {
  auto &known = known_[draft.streams_used()];
  if (const auto found = known.find(draft.left()); !draft.is_choosing() && found != known.end())
    return found->second;
  const std::vector<DraftStep> moves = draft.moves();
  double total = moves.empty() ? 1 : 0;
  for (size_t k = 0; k < moves.size() && steps_left_ > 0; ++k) {
    --steps_left_;
    total += completions(draft.after(moves[k]));
  }
  if (!draft.is_choosing())
    known.emplace(draft.left(), total);
  return total;
}

} // namespace graft::tune
