#include "model/same_score.hpp"

#include <algorithm>

namespace graft {
namespace {

// Between the quartiles of the finite scores, which a penalty on a few does not move.
double spread_of_scores(std::vector<double> scores) {
  const auto is_ruled_out = [](double score) { return !std::isfinite(score); };
  scores.erase(std::remove_if(scores.begin(), scores.end(), is_ruled_out), scores.end());
  if (scores.size() < 2)
    return infinity;
  std::sort(scores.begin(), scores.end());
  return scores[scores.size() - 1 - scores.size() / 4] - scores[scores.size() / 4];
}

} // namespace

bool is_same_score(double then, double now, double spread) {
  if (!std::isfinite(then) || !std::isfinite(now))
    return std::isfinite(then) == std::isfinite(now);
  const double size = std::abs(then);
  return std::abs(now - then) <= std::min(0.01 + 1e-5 * size, 0.1 + 1e-9 * size + 1e-3 * spread);
}

std::string describe_other_score(double then, double now) {
  return detail::join("the model gives a sample the log density ", now, " in place of ", then,
                      ", which differs by ", std::abs(now - then));
}

Repeats::Repeats(size_t calls, const Score &score) {
  std::vector<bool> has_failed;
  for (size_t call = 0; call < calls; ++call) {
    const std::vector<double> scores = score(call % 2 != 0);
    ranges.resize(scores.size(), {infinity, -infinity});
    has_failed.resize(scores.size());
    for (size_t j = 0; j < scores.size(); ++j)
      if (std::isfinite(scores[j]))
        ranges[j] = {std::min(ranges[j].low, scores[j]), std::max(ranges[j].high, scores[j])};
      else
        has_failed[j] = true;
  }
  for (size_t j = 0; j < ranges.size(); ++j) {
    fails_by_chance = fails_by_chance || (has_failed[j] && ranges[j].high > -infinity);
    ranges[j].low = std::min(ranges[j].low, ranges[j].high);
  }
}

// A difference counts if it exceeds four times the widest scatter of more calls, since chains keep
// the values that erred upwards. A rare outcome may be missing from those, so if the scores
// scatter at all, several of many points must differ.
std::string change_in_scores(const Communicator &ranks, const std::vector<double> &then,
                             const Score &score) {
  const double spread = spread_of_scores(then);
  const auto is_same = [&](double a, double b) {
    return !(a < infinity) || is_same_score(a, b, spread);
  };
  const std::vector<double> now = score(false);
  if (ranks.max(std::equal(then.begin(), then.end(), now.begin(), is_same) ? 0 : 1) == 0)
    return "";

  const size_t points = then.size() * ranks.size();
  const Repeats repeats(std::clamp<size_t>(512 / points, 2, 16), score);
  double widest = 0;
  for (const Interval &range : repeats.ranges)
    if (range.low != range.high)
      widest = std::max(widest, range.high - range.low);
  const double scatter = 4 * ranks.max(widest);
  const bool fails_by_chance = ranks.max(repeats.fails_by_chance ? 1 : 0) != 0;

  std::string change;
  double changed = 0;
  for (size_t j = 0; j < then.size(); ++j) {
    const auto [low, high] = repeats.ranges[j];
    const bool may_be_chance = fails_by_chance && !std::isfinite(then[j] + high);
    if (!may_be_chance && !is_same(then[j], std::clamp(then[j], low - scatter, high + scatter))) {
      change = describe_other_score(then[j], high);
      ++changed;
    }
  }
  const size_t by_chance = scatter > 1e-4 ? std::min<size_t>(points / 16, 4) : 0;
  return ranks.sum(changed) > static_cast<double>(by_chance) ? change : "";
}

} // namespace graft
