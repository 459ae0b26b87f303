#include "sampler/replicates/probe.hpp"

#include "model/same_score.hpp"
#include "sampler/replicates/replicate.hpp"

namespace graft {
namespace {

// A log likelihood or a log prior of a user's model.
struct Density {
  const Part *part;
  UserModel::Quantity quantity;

  std::vector<double> at(const Devices &devices, std::vector<double> points, size_t parameters,
                         bool is_reversed = false) const {
    const Matrix rows(points.data(), points.size() / parameters, parameters);
    for (size_t j = 0; is_reversed && j < rows.rows / 2; ++j)
      std::swap_ranges(rows.row(j), rows.row(j) + parameters, rows.row(rows.rows - 1 - j));
    std::vector<double> scores(rows.rows);
    devices.evaluate(*part, quantity, rows, as_column(scores.data(), rows.rows));
    if (is_reversed)
      std::reverse(scores.begin(), scores.end());
    return scores;
  }
};

std::vector<Density> densities_of(const std::vector<Part> &datasets) {
  std::vector<Density> densities;
  for (const Part &part : datasets) {
    if (part.user)
      densities.push_back({&part, UserModel::Quantity::log_likelihood});
    if (part.user && part.user->has_prior())
      densities.push_back({&part, UserModel::Quantity::log_prior});
  }
  return densities;
}

} // namespace

Probe take_probe(const Devices &devices, const std::vector<Part> &datasets,
                 const Replicate &replicate) {
  if (densities_of(datasets).empty())
    return {};
  const size_t n = replicate.parameters;
  const std::vector<double> points =
      replicate.first_samples(std::min(replicate.local_size(), Probe::most_points(n)));
  return {points, scores_at(devices, datasets, points, n)};
}

std::vector<double> scores_at(const Devices &devices, const std::vector<Part> &datasets,
                              const std::vector<double> &points, size_t parameters) {
  std::vector<double> scores;
  for (const Density &density : densities_of(datasets)) {
    const std::vector<double> more = density.at(devices, points, parameters);
    scores.insert(scores.end(), more.begin(), more.end());
  }
  return scores;
}

std::string change_since(const Probe &probe, const Devices &devices,
                         const std::vector<Part> &datasets, size_t parameters) {
  const size_t count = probe.points.size() / parameters;
  if (count == 0)
    return "";
  const std::vector<Density> densities = densities_of(datasets);
  if (densities.size() * count != probe.scores.size())
    return "the model has gained or lost its prior";
  std::string change;
  for (size_t k = 0; k < densities.size() && change.empty(); ++k) {
    const double *then = &probe.scores[k * count];
    change = change_in_scores(SingleProcess(), {then, then + count}, [&](bool is_reversed) {
      return densities[k].at(devices, probe.points, parameters, is_reversed);
    });
  }
  return change;
}

} // namespace graft
