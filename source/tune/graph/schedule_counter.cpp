#include "tune/graph/schedule_counter.hpp"

#include <algorithm>
#include <cfloat>
#include <random>

namespace graft::tune {
namespace {

// Knuth's estimate: the mean, over random paths, of the product of their numbers of decisions.
double estimate(const PartialSchedule &start) {
  constexpr int paths = 500;
  std::mt19937_64 generator(1);
  long double total = 0;
  for (int path = 0; path < paths; ++path) {
    PartialSchedule partial = start;
    long double product = 1;
    for (std::vector<Decision> decisions; !(decisions = partial.decisions()).empty();) {
      product *= static_cast<long double>(decisions.size());
      partial.make(decisions[generator() % decisions.size()]);
    }
    total += product;
  }
  return static_cast<double>(std::min<long double>(total / paths, DBL_MAX));
}

} // namespace

ScheduleCounter::ScheduleCounter(const ScheduleSpace &space, int streams) {
  const PartialSchedule start(space, streams);
  const double counted = completions(start);
  total_ = steps_left_ > 0 ? ScheduleCount{std::min(counted, DBL_MAX), counted < 0x1p53}
                           : ScheduleCount{estimate(start), false};
  steps_left_ = SIZE_MAX;
}

// NOLINTNEXTLINE(misc-no-recursion): the size of the graph limits the depth
double ScheduleCounter::completions(const PartialSchedule &partial) {
  auto &known = known_[partial.streams_used()];
  if (const auto found = known.find(partial.left()); !partial.is_choosing() && found != known.end())
    return found->second;
  const std::vector<Decision> decisions = partial.decisions();
  double total = decisions.empty() ? 1 : 0;
  for (size_t k = 0; k < decisions.size() && steps_left_ > 0; ++k) {
    --steps_left_;
    total += completions(partial.after(decisions[k]));
  }
  if (!partial.is_choosing())
    known.emplace(partial.left(), total);
  return total;
}

} // namespace graft::tune
