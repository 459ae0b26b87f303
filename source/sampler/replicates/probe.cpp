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

// Empty if a second call gives others.
std::vector<double> repeatable_scores(const Devices &devices, const std::vector<Part> &datasets,
                                      const std::vector<double> &points, size_t parameters) {
  const std::vector<double> first = score(devices, datasets, points, parameters);
  const std::vector<double> second = score(devices, datasets, points, parameters);
  const auto is_repeated = [](double a, double b) { return a == b || std::isnan(a + b); };
  return std::equal(first.begin(), first.end(), second.begin(), is_repeated)
             ? first
             : std::vector<double>();
}

std::vector<double> first_samples(const Replicate &replicate) {
  constexpr size_t size = 2; // which every rank has
  std::vector<double> points(size * replicate.parameters);
  replicate.sampler->copy_samples({points.data(), size, replicate.parameters}, {});
  return points;
}

std::vector<double> scores_of_part(const Devices &devices, const Part &part,
                                   const std::vector<double> &points, size_t parameters) {
  if (part.linear)
    return {part.linear_log_density(points.data()), part.linear_log_density(&points[parameters])};
  return repeatable_scores(devices, {part}, points, parameters);
}

} // namespace

Probe take_probe(const Devices &devices, const std::vector<Part> &datasets,
                 const Replicate &replicate) {
  const std::vector<double> points = first_samples(replicate);
  const std::vector<double> scores =
      repeatable_scores(devices, datasets, points, replicate.parameters);
  return scores.empty() ? Probe{} : Probe{points, scores};
}

std::vector<double> roots_first_samples(const Replicate &replicate) {
  std::vector<double> points = first_samples(replicate);
  replicate.ranks->share(points);
  return points;
}

// NaN does not count, since an evaluation may fail by chance.
void require_same_scores(const Devices &devices, const std::vector<Part> &datasets,
                         const Replicate &replicate) {
  const Communicator &ranks = *replicate.ranks;
  if (ranks.size() == 1 || replicate.options.is_prior_only)
    return;
  const std::vector<double> points = roots_first_samples(replicate);
  for (size_t k = 0; k < datasets.size(); ++k) {
    const std::vector<double> own =
        scores_of_part(devices, datasets[k], points, replicate.parameters);
    std::vector<double> roots = own;
    ranks.share(roots);
    for (size_t j = 0; j < std::min(own.size(), roots.size()); ++j)
      if (!std::isnan(own[j]) && !std::isnan(roots[j]) && !is_same_score(roots[j], own[j]))
        throw Error(GRAFT_INVALID_ARGUMENT, "data set ", k,
                    ", counting from 0, is not the same as on rank 0: ",
                    describe_other_score(roots[j], own[j]));
  }
}

std::string change_since(const Probe &probe, const Devices &devices,
                         const std::vector<Part> &datasets, size_t parameters) {
  if (probe.points.empty())
    return "";
  const std::vector<double> now = score(devices, datasets, probe.points, parameters);
  if (now.size() != probe.scores.size())
    return "the model has gained or lost its prior";
  const auto [then, changed] =
      std::mismatch(probe.scores.begin(), probe.scores.end(), now.begin(), is_same_score);
  return then == probe.scores.end() ? "" : describe_other_score(*then, *changed);
}

} // namespace graft
