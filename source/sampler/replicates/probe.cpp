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

} // namespace

Probe take_probe(const Devices &devices, const std::vector<Part> &datasets,
                 const Replicate &replicate) {
  constexpr size_t size = 2; // which every rank has
  const size_t n = replicate.parameters;
  std::vector<double> points(size * n);
  replicate.sampler->copy_samples({points.data(), size, n}, {});
  const std::vector<double> first = score(devices, datasets, points, n);
  const std::vector<double> second = score(devices, datasets, points, n);
  const auto is_repeated = [](double a, double b) { return a == b || std::isnan(a + b); };
  if (first.empty() || !std::equal(first.begin(), first.end(), second.begin(), is_repeated))
    return {};
  return {points, first};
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
