#include "sampler/replicates/probe.hpp"

#include "model/same_score.hpp"
#include "sampler/replicates/replicate.hpp"

#include <algorithm>

namespace graft {
namespace {

std::vector<double> score(const Devices &devices, const std::vector<Part> &datasets,
                          const std::vector<double> &points, size_t parameters) {
  using Quantity = UserModel::Quantity;
  const ConstMatrix rows(points.data(), points.size() / parameters, parameters);
  std::vector<double> scores;
  for (const Part &part : datasets)
    for (const Quantity quantity : {Quantity::log_likelihood, Quantity::log_prior}) {
      if (!part.user || (quantity == Quantity::log_prior && !part.user->has_prior()))
        continue;
      scores.resize(scores.size() + rows.rows);
      devices.evaluate(part, quantity, rows,
                       as_column(&scores[scores.size() - rows.rows], rows.rows));
    }
  return scores;
}

std::vector<double> first_samples(const Replicate &replicate) {
  constexpr size_t size = 2; // which every rank has
  std::vector<double> points(size * replicate.parameters);
  replicate.sampler->copy_samples({points.data(), size, replicate.parameters}, {});
  return points;
}

// A likelihood may be random, or fail by chance, so a difference counts only if it lasts through 16
// more calls. Two such sets of one distribution lie apart with a probability below 4e-9.
template <class Score>
std::vector<Interval> ranges_of(size_t count, Score score) {
  std::vector<Interval> ranges(count, {infinity, -infinity});
  for (int call = 0; call < 16; ++call) {
    const std::vector<double> scores = score();
    for (size_t j = 0; j < count; ++j)
      if (scores[j] < infinity)
        ranges[j] = {std::min(ranges[j].low, scores[j]), std::max(ranges[j].high, scores[j])};
  }
  for (Interval &range : ranges)
    range.low = std::min(range.low, range.high); // one that always fails is ruled out
  return ranges;
}

bool are_apart(Interval a, Interval b) {
  if (a.low > b.low)
    std::swap(a, b);
  const auto width = [](Interval range) {
    return range.low == range.high ? 0 : range.high - range.low;
  };
  return !is_same_score(a.high, b.low) && b.low - a.high > 2 * (width(a) + width(b));
}

// A rank with more or fewer scores differs in its prior, which is checked elsewhere.
template <class Score>
void require_same_as_roots(const Communicator &ranks, size_t dataset, Score score) {
  const std::vector<double> own = score();
  std::vector<double> roots = own;
  ranks.share(roots);
  const size_t count = std::min(own.size(), roots.size());
  const bool agrees = std::equal(own.data(), own.data() + count, roots.data(), is_same_score);
  if (ranks.max(agrees ? 0 : 1) == 0)
    return;
  const std::vector<Interval> own_ranges = ranges_of(own.size(), score);
  std::vector<Interval> roots_ranges = own_ranges;
  ranks.share(roots_ranges);
  for (size_t j = 0; j < count; ++j)
    if (are_apart(roots_ranges[j], own_ranges[j]))
      throw Error(GRAFT_INVALID_ARGUMENT, "data set ", dataset,
                  ", counting from 0, is not the same as on rank 0: ",
                  describe_other_score(roots[j], own[j]));
}

} // namespace

Probe take_probe(const Devices &devices, const std::vector<Part> &datasets,
                 const Replicate &replicate) {
  const std::vector<double> points = first_samples(replicate);
  const std::vector<double> first = score(devices, datasets, points, replicate.parameters);
  const std::vector<double> second = score(devices, datasets, points, replicate.parameters);
  const auto is_repeated = [](double a, double b) {
    return is_same_score(a, b) || std::isnan(a + b);
  };
  if (first.empty() || !std::equal(first.begin(), first.end(), second.begin(), is_repeated))
    return {};
  return {points, first};
}

std::vector<double> roots_first_samples(const Replicate &replicate) {
  std::vector<double> points = first_samples(replicate);
  replicate.ranks->share(points);
  return points;
}

void require_same_scores(const Devices &devices, const std::vector<Part> &datasets,
                         const Replicate &replicate) {
  if (replicate.ranks->size() == 1 || replicate.options.is_prior_only)
    return;
  const std::vector<double> points = roots_first_samples(replicate);
  const size_t n = replicate.parameters;
  for (size_t k = 0; k < datasets.size(); ++k) {
    const Part &part = datasets[k];
    require_same_as_roots(*replicate.ranks, k, [&] {
      return part.user ? score(devices, {part}, points, n)
                       : std::vector{part.linear_log_density(points.data()),
                                     part.linear_log_density(&points[n])};
    });
  }
}

std::string change_since(const Probe &probe, const Devices &devices,
                         const std::vector<Part> &datasets, size_t parameters) {
  if (probe.points.empty())
    return "";
  const auto score_again = [&] { return score(devices, datasets, probe.points, parameters); };
  const std::vector<double> now = score_again();
  if (now.size() != probe.scores.size())
    return "the model has gained or lost its prior";
  if (std::equal(now.begin(), now.end(), probe.scores.begin(), is_same_score))
    return "";
  const std::vector<Interval> ranges = ranges_of(now.size(), score_again);
  for (size_t j = 0; j < now.size(); ++j)
    if (const double then = probe.scores[j]; then < infinity && are_apart({then, then}, ranges[j]))
      return describe_other_score(then, now[j]);
  return "";
}

} // namespace graft
