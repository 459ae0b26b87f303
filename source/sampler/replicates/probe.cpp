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

// Every rank has two.
std::vector<double> first_samples(const Replicate &replicate, size_t size = 2) {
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

using Agreement = bool (*)(double, double);

// There a difference shifts the answer, however large the likelihood's constant is.
bool is_same_in_posterior(double a, double b) {
  return is_same_score(a, b) && !(std::abs(a - b) > 0.1 + 1e-9 * std::abs(a));
}

bool are_apart(Interval a, Interval b, Agreement is_same = is_same_score) {
  if (a.low > b.low)
    std::swap(a, b);
  const auto width = [](Interval range) {
    return range.low == range.high ? 0 : range.high - range.low;
  };
  return !is_same(a.high, b.low) && b.low - a.high > 2 * (width(a) + width(b));
}

// A rank with more or fewer scores differs in its prior, which is checked elsewhere.
template <class Score>
void require_same_as_roots(const Communicator &ranks, size_t dataset, Agreement is_same,
                           Score score) {
  const std::vector<double> own = score();
  std::vector<double> roots = own;
  ranks.share(roots);
  const size_t count = std::min(own.size(), roots.size());
  const bool agrees = std::equal(own.data(), own.data() + count, roots.data(), is_same);
  if (ranks.max(agrees ? 0 : 1) == 0)
    return;
  const std::vector<Interval> own_ranges = ranges_of(own.size(), score);
  std::vector<Interval> roots_ranges = own_ranges;
  ranks.share(roots_ranges);
  for (size_t j = 0; j < count; ++j)
    if (are_apart(roots_ranges[j], own_ranges[j], is_same))
      throw Error(GRAFT_INVALID_ARGUMENT, "data set ", dataset,
                  ", counting from 0, is not the same as on rank 0: ",
                  describe_other_score(roots[j], own[j]));
}

std::vector<double> from_previous_rank(const Communicator &ranks, std::vector<double> own) {
  std::vector<double> previous(own.size());
  const size_t bytes = own.size() * sizeof(double);
  ranks.trade({{(ranks.rank() + 1) % ranks.size(), own.data(), bytes}},
              {{(ranks.rank() + ranks.size() - 1) % ranks.size(), previous.data(), bytes}});
  return previous;
}

// Models may differ in only a part of the posterior. So each rank scores many samples of its
// neighbour, and all get the one whose two likelihoods differ most.
std::vector<double> most_disputed_sample(const Devices &devices, const Part &part,
                                         const Replicate &replicate) {
  const Communicator &ranks = *replicate.ranks;
  const size_t n = replicate.parameters;
  const size_t size = std::min<size_t>(replicate.options.samples / ranks.size(), 256);
  const auto likelihoods = [&](const std::vector<double> &points) {
    std::vector<double> values(size);
    devices.evaluate(part, UserModel::Quantity::log_likelihood, {points.data(), size, n},
                     as_column(values.data(), size));
    return values;
  };
  const std::vector<double> own = first_samples(replicate, size);
  const std::vector<double> points = from_previous_rank(ranks, own);
  const std::vector<double> theirs = from_previous_rank(ranks, likelihoods(own));
  const std::vector<double> ours = likelihoods(points);
  size_t worst = 0;
  double gap = 0;
  for (size_t j = 0; j < size; ++j)
    if (const double difference = std::abs(ours[j] - theirs[j]); difference > gap) {
      gap = difference;
      worst = j;
    }
  const auto rank = static_cast<double>(ranks.rank());
  std::vector<double> sample(n);
  if (ranks.max(ranks.max(gap) == gap ? rank : -1) == rank)
    std::copy_n(&points[worst * n], n, sample.begin());
  ranks.sum_in_place(sample.data(), n);
  return sample;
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
                         const Replicate &replicate, const std::vector<double> &points) {
  const size_t n = replicate.parameters;
  for (size_t k = 0; k < datasets.size() && !replicate.options.is_prior_only; ++k) {
    const Part &part = datasets[k];
    require_same_as_roots(*replicate.ranks, k, is_same_score, [&] {
      return part.user ? score(devices, {part}, points, n)
                       : std::vector{part.linear_log_density(points.data()),
                                     part.linear_log_density(&points[n])};
    });
  }
}

void require_same_posterior(const Devices &devices, const std::vector<Part> &datasets,
                            const Replicate &replicate) {
  if (replicate.ranks->size() == 1 || replicate.options.is_prior_only)
    return;
  for (size_t k = 0; k < datasets.size(); ++k)
    if (const Part &part = datasets[k]; part.user) {
      const std::vector<double> sample = most_disputed_sample(devices, part, replicate);
      require_same_as_roots(*replicate.ranks, k, is_same_in_posterior,
                            [&] { return score(devices, {part}, sample, sample.size()); });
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
