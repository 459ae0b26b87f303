#include "tune/search/search.hpp"

#include "core/stopwatch.hpp"
#include "tune/rules/classes.hpp"
#include "tune/search/statistics.hpp"
#include "tune/search/tree_search.hpp"

namespace graft::tune {
namespace {

// From rows that are measured again later, so that it includes the machine's drift.
class NoiseGauge {
public:
  void repeat(const Measurements &table, const Measure &measure) {
    const Measurement &row = table[generator_() % table.size()];
    const double again = measure(row.implementation);
    changes_.push_back(2 * std::fabs(again - row.seconds) / (again + row.seconds));
  }

  size_t repeats() const { return changes_.size(); }
  // The median change of a normal variable is 0.954 of its standard deviation.
  double noise() const { return median(changes_) / 0.954; }

private:
  std::mt19937_64 generator_{1};
  std::vector<double> changes_;
};

// In turns, so that drift falls on all alike.
std::vector<std::vector<double>> compare(const Measurements &table, const std::vector<size_t> &rows,
                                         size_t rounds, const Measure &measure) {
  std::vector<std::vector<double>> times(rows.size());
  for (size_t round = 0; round < rounds; ++round)
    for (size_t turn = 0; turn < rows.size(); ++turn) {
      const size_t k = (round + turn) % rows.size();
      times[k].push_back(measure(table[rows[k]].implementation));
    }
  return times;
}

// The least of many noisy times is partly luck, so the leaders get a second look.
size_t pick_winner(const Measurements &table, const Measure &measure) {
  constexpr size_t finalists = 5, rounds = 3;
  std::vector<size_t> rows = fastest_first(table);
  rows.resize(std::min(finalists, rows.size()));
  const auto times = compare(table, rows, rounds, measure);
  return rows[std::min_element(times.begin(), times.end(),
                               [](const auto &a, const auto &b) { return median(a) < median(b); }) -
              times.begin()];
}

// By Wilcoxon's signed-rank test of the rounds, which chance alone passes once in 100 tries.
bool wins_in_turns(const std::vector<double> &fast, const std::vector<double> &slow) {
  const auto n = static_cast<double>(fast.size());
  double excess = -n * (n + 1) / 4;
  for (size_t i = 0; i < fast.size(); ++i)
    for (size_t j = 0; j <= i; ++j)
      excess += fast[i] * fast[j] < slow[i] * slow[j] ? 1 : 0;
  return excess > 2.33 * std::sqrt(n * (n + 1) * (2 * n + 1) / 24);
}

void confirm(SearchResult &result, const Measurements &table, const Measure &measure) {
  constexpr size_t rounds = 20;
  constexpr double least_gain = 1.01;
  const auto times = compare(table, {0, result.best}, rounds, measure);
  result.default_seconds = median(times[0]);
  result.best_seconds = median(times[1]);
  if (!wins_in_turns(times[1], times[0]) ||
      result.default_seconds < least_gain * result.best_seconds)
    result.best = 0;
  if (result.best == 0)
    result.best_seconds = result.default_seconds;
}

// By Mann and Whitney's test, which chance alone passes once in 140 tries.
bool is_slower(const std::vector<double> &slow, const std::vector<double> &fast) {
  const auto m = static_cast<double>(slow.size()), n = static_cast<double>(fast.size());
  double excess = -m * n / 2;
  for (const double time : slow)
    for (const double other : fast)
      excess += time > 1.005 * other ? 1 : 0;
  return excess > 2.45 * std::sqrt(m * n * (m + n + 1) / 12);
}

// A slow spell of the machine makes a step too, and rules for it, since a search changes its ways
// as it goes. So a step counts only if it shows again when the classes are measured in turns.
std::vector<double> lasting_steps(const Measurements &table, double noise, const Measure &measure) {
  constexpr size_t rounds = 10;
  std::vector<double> seconds(table.size());
  std::transform(table.begin(), table.end(), seconds.begin(), std::mem_fn(&Measurement::seconds));
  const std::vector<double> steps = find_steps(seconds, noise);
  std::vector<std::vector<size_t>> members(steps.size() + 1);
  for (size_t row = 0; row < table.size(); ++row)
    members[class_of(steps, seconds[row])].push_back(row);
  std::vector<std::vector<double>> times(members.size());
  for (size_t round = 0; round < rounds && !steps.empty(); ++round)
    for (size_t turn = 0; turn < members.size(); ++turn) {
      const size_t k = (round + turn) % members.size();
      times[k].push_back(
          measure(table[members[k][round * members[k].size() / rounds]].implementation));
    }
  std::vector<double> lasting;
  for (size_t k = 0; k < steps.size(); ++k)
    if (is_slower(times[k + 1], times[k]))
      lasting.push_back(steps[k]);
    else
      times[k + 1].insert(times[k + 1].end(), times[k].begin(), times[k].end());
  return lasting;
}

void require_end(const SearchSettings &settings, ScheduleCount count) {
  constexpr double most = 1e6;
  if (settings.method == Search::exhaustive && settings.seconds == infinity &&
      count.implementations > most)
    throw Error(GRAFT_INVALID_ARGUMENT, "there are ", count.implementations,
                " implementations, and an exhaustive search without a time limit takes at most ",
                static_cast<size_t>(most));
}

} // namespace

// Only the root explores, since unlike nodes may round a logarithm differently.
SearchResult run_search(const ScheduleSpace &space, const SearchSettings &settings,
                        const Communicator &ranks, const Measure &measure,
                        const std::function<bool()> &should_stop, Measurements &table) {
  constexpr size_t rows_per_repeat = 16, least_repeats = 16;
  SearchResult result{};
  const Stopwatch watch;
  TreeSearch tree_search(space, settings.streams, settings.method == Search::tree, settings.seed);
  result.count = tree_search.count();
  require_end(settings, result.count);
  NoiseGauge gauge;
  for (bool is_over = false; !is_over && !result.was_interrupted;) {
    Implementation next = ranks.is_root() ? tree_search.propose() : Implementation{};
    ranks.share(next.variants);
    ranks.share(next.order);
    table.push_back({next, measure(next)});
    if (ranks.is_root())
      tree_search.report(table.back().seconds);
    if (table.size() % rows_per_repeat == 0)
      gauge.repeat(table, measure);
    is_over =
        ranks.roots(tree_search.has_seen_all() || watch.seconds() >= settings.seconds ||
                    (settings.method != Search::exhaustive && table.size() >= settings.iterations));
    result.was_interrupted = ranks.max(should_stop && should_stop() ? 1 : 0) != 0;
  }
  while (gauge.repeats() < least_repeats)
    gauge.repeat(table, measure);
  result.evaluations = table.size();
  result.noise = gauge.noise();
  result.best = pick_winner(table, measure);
  confirm(result, table, measure);
  result.explanation = explain(space, table, lasting_steps(table, result.noise, measure));
  return result;
}

} // namespace graft::tune
