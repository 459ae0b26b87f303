#include "io/problem/cascade_priors.hpp"

#include "api/sampler/handles.hpp"
#include "io/checkpoint/identity.hpp"

#include <algorithm>

namespace graft::io {
namespace {

// The earlier run's probe, with its points among today's parameters.
std::string change_in_density(Probe probe, const Problem &problem,
                              const std::vector<size_t> &parameters,
                              const std::vector<size_t> &datasets) {
  graft_model model{problem.model->parameters, {}};
  for (const size_t dataset : datasets)
    model.parts.push_back(problem.model->parts[dataset]);
  const size_t n = parameters.size();
  std::vector<double> points(probe.points.size() / n * model.parameters);
  for (size_t k = 0; k < probe.points.size() / n * n; ++k)
    points[k / n * model.parameters + parameters[k % n]] = probe.points[k];
  probe.points = points;
  return probe.change_in(model);
}

std::vector<double> sorted_draws(const ParameterBlock &block, size_t entry) {
  std::vector<double> draws;
  for (size_t k = entry; k < block.prior.draws.size(); k += block.count)
    draws.push_back(block.prior.draws[k]);
  std::sort(draws.begin(), draws.end());
  return draws;
}

// Kolmogorov and Smirnov's test, at the level 2 exp(-2 * 3.3^2) < 1e-9.
bool are_from_other_distributions(const std::vector<double> &a, const std::vector<double> &b) {
  if (a.empty() || b.empty())
    return false;
  const auto share_below = [](const std::vector<double> &draws, double x) {
    return static_cast<double>(std::upper_bound(draws.begin(), draws.end(), x) - draws.begin()) /
           static_cast<double>(draws.size());
  };
  const double limit =
      3.3 * std::sqrt(1 / static_cast<double>(a.size()) + 1 / static_cast<double>(b.size()));
  return std::any_of(a.begin(), a.end(), [&](double x) {
    return std::abs(share_below(a, x) - share_below(b, x)) > limit;
  });
}

} // namespace

void require_same_model_priors(const FileLocation &place, const Result &earlier,
                               const Problem &problem, const std::vector<size_t> &parameters,
                               const std::vector<size_t> &datasets) {
  std::vector<Draws> today;
  for (const Draws &then : earlier.posterior)
    if (then.block.prior.is_from_model())
      today.push_back({*find_named(problem.blocks, then.block.name), {}});
  if (today.empty())
    return;
  const InOtherDirectory evaluating(problem.model_directory);
  const std::string change =
      change_in_density(Identity(earlier.identity).probe, problem, parameters, datasets);
  if (!change.empty())
    throw input_error(place,
                      "the prior or the likelihood of the earlier run has changed: ", change);

  // A density may lack its constant, so only the draws show that its support has grown.
  draw_priors(problem, most_prior_draws, today);
  auto now = today.begin();
  for (const auto &[then, values] : earlier.posterior) {
    if (!then.prior.is_from_model())
      continue;
    for (size_t i = 0; i < then.count; ++i)
      if (are_from_other_distributions(sorted_draws(then, i), sorted_draws(now->block, i)))
        throw input_error(place, "the model draws \"", then.name,
                          "\" from another prior than the earlier result was sampled with");
    ++now;
  }
}

} // namespace graft::io
