#include "sampler/replicates/same_on_ranks.hpp"

#include "model/same_score.hpp"
#include "sampler/replicates/probe.hpp"

namespace graft {
namespace {

bool are_apart(Interval a, Interval b, double spread) {
  if (a.low > b.low)
    std::swap(a, b);
  const auto width = [](Interval range) {
    return range.low == range.high ? 0 : range.high - range.low;
  };
  return !is_same_score(a.high, b.low, spread) && b.low - a.high > 2 * (width(a) + width(b));
}

// A likelihood may be random, or fail by chance, so a difference counts only if it lasts through 16
// more calls. Two such sets of one distribution lie apart with a probability below 4e-9. A rank
// with more or fewer scores differs in its prior, which is checked elsewhere.
void require_same_as_roots(const Communicator &ranks, size_t dataset, double spread,
                           const Score &score) {
  const std::vector<double> own = score(false);
  std::vector<double> roots = own;
  ranks.share(roots);
  const size_t count = std::min(own.size(), roots.size());
  const auto is_same = [&](double a, double b) { return is_same_score(a, b, spread); };
  if (ranks.max(std::equal(own.data(), own.data() + count, roots.data(), is_same) ? 0 : 1) == 0)
    return;
  const std::vector<Interval> own_ranges = Repeats(16, score).ranges;
  std::vector<Interval> roots_ranges = own_ranges;
  ranks.share(roots_ranges);
  for (size_t j = 0; j < count; ++j)
    if (are_apart(roots_ranges[j], own_ranges[j], spread))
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
  const std::vector<double> own = replicate.first_samples(size);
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

std::vector<double> roots_first_samples(const Replicate &replicate) {
  std::vector<double> points = replicate.first_samples(2); // which every rank has
  replicate.ranks->share(points);
  return points;
}

void require_same_scores(const Devices &devices, const std::vector<Part> &datasets,
                         const Replicate &replicate, const std::vector<double> &points) {
  const size_t n = replicate.parameters;
  for (size_t k = 0; k < datasets.size() && !replicate.options.is_prior_only; ++k) {
    const Part &part = datasets[k];
    require_same_as_roots(*replicate.ranks, k, infinity, [&](bool) {
      return part.user ? scores_at(devices, {part}, points, n)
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
      require_same_as_roots(*replicate.ranks, k, 0, [&](bool) {
        return scores_at(devices, {part}, sample, sample.size());
      });
    }
}

} // namespace graft
