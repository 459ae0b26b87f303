// A search from its first measurement to its result.
#pragma once

#include "tune/graph/schedule_counter.hpp"
#include "tune/rules/explanation.hpp"

namespace graft::tune {

struct SearchSettings {
  Search::Method method = Search::tree;
  size_t iterations = 400;
  double seconds = infinity;
  int streams = 2;
  std::uint64_t seed = 1;
};

struct SearchResult {
  ScheduleCount count;
  size_t evaluations;
  bool was_interrupted;
  double noise;
  size_t best; // its row, which is 0 for the default
  double best_seconds, default_seconds;
  Explanation explanation;
};

// It gives all ranks the same time.
using Measure = std::function<double(const Implementation &)>;

// All ranks call this inside together(), with the same settings. The table fills as it goes.
SearchResult run_search(const ScheduleSpace &space, const SearchSettings &settings,
                        const Communicator &ranks, const Measure &measure,
                        const std::function<bool()> &should_stop, Measurements &table);

// In plain words.
std::string describe(const SearchResult &result);

} // namespace graft::tune
