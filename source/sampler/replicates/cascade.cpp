#include "sampler/replicates/cascade.hpp"

#include "model/chi_squared.hpp"
#include "sampler/result/prior_draws.hpp"

#include <algorithm>

namespace graft {
namespace {

constexpr size_t fingerprint_width = 8;

template <class... Parts>
Error refusal(const Parts &...parts) {
  return Error(GRAFT_INVALID_ARGUMENT, parts...);
}

// A result from a file has no fingerprint. Its reader compares the priors as they were stated.
void require_same_fingerprint(const RunPlan &plan) {
  const std::vector<double> &then = plan.earlier->result->prior_fingerprint;
  const std::vector<double> now = fingerprint_of_prior(plan.inversion);
  for (size_t k = 0; k < then.size(); ++k) {
    const size_t parameter = plan.earlier->parameters[k / fingerprint_width];
    const double value = now[parameter * fingerprint_width + k % fingerprint_width];
    if (value != then[k] &&
        !(std::abs(value - then[k]) <= 1e-8 * std::min(std::abs(value), std::abs(then[k]))))
      throw refusal("the prior of parameter ", parameter,
                    ", counting from 0, is not the one that the earlier result was sampled with");
  }
}

// By the earlier run's probe, with its points among today's parameters.
void require_same_density(const RunPlan &plan) {
  const auto &[result, name, parameters, indices] = *plan.earlier;
  const size_t then = parameters.size();
  const size_t now = plan.inversion.prior.size();
  const size_t points = result->probe.points.size() / then;
  Probe probe{std::vector<double>(points * now), result->probe.scores};
  for (size_t k = 0; k < points * then; ++k)
    probe.points[k / then * now + parameters[k % then]] = result->probe.points[k];
  const std::string change =
      change_since(probe, plan.devices, pick(plan.inversion.parts, indices), now);
  if (!change.empty())
    throw refusal("the prior or the likelihood of the earlier run has changed: ", change);
}

std::vector<double> sorted_column(const std::vector<double> &rows, size_t columns, size_t column) {
  std::vector<double> values;
  for (size_t k = column; k < rows.size(); k += columns)
    values.push_back(rows[k]);
  std::sort(values.begin(), values.end());
  return values;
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

// A density may lack its constant, so only the draws show that its support has grown.
void require_same_draws(const RunPlan &plan) {
  const std::vector<double> today = draw_prior(plan, most_prior_draws);
  for (const auto &[block, values] : plan.earlier->result->posterior)
    for (size_t i = 0; block.prior.is_from_model() && i < block.count; ++i) {
      const size_t parameter = plan.earlier->parameters[block.first + i];
      if (are_from_other_distributions(
              sorted_column(block.prior.draws, block.count, i),
              sorted_column(today, plan.inversion.prior.size(), parameter)))
        throw refusal("the model draws ",
                      block.name.empty() ? detail::join("parameter ", parameter)
                                         : '"' + block.name + '"',
                      " from another prior than the earlier result was sampled with");
    }
}

std::vector<double> row_of(const std::vector<double> &rows, size_t count, size_t index) {
  const size_t size = rows.size() / count;
  return {rows.data() + index * size, rows.data() + (index + 1) * size};
}

} // namespace

void require_sound_cascade(const RunPlan &plan) {
  const Result &earlier = *plan.earlier->result;
  require_same_fingerprint(plan);
  if (std::any_of(earlier.posterior.begin(), earlier.posterior.end(),
                  [](const Draws &draws) { return draws.block.prior.is_from_model(); })) {
    require_same_density(plan);
    require_same_draws(plan);
  }
  if (earlier.replicates() < plan.options.replicates)
    throw refusal(plan.earlier->name, " has ", earlier.replicates(), " replicates, expected ",
                  plan.options.replicates,
                  " or more, since replicates that share a start are not independent");
}

Inversion with_cascade(const RunPlan &plan, size_t replicate) {
  const auto &[earlier, name, parameters, datasets] = *plan.earlier;
  Cascade cascade{parameters, earlier->population(replicate),
                  row_of(earlier->log_likelihood, earlier->replicates(), replicate),
                  earlier->log_evidences[replicate]};
  const auto is_finite = [](double value) { return std::isfinite(value); };
  if (!is_finite(cascade.log_evidence) ||
      !std::all_of(cascade.values.begin(), cascade.values.end(), is_finite) ||
      !std::all_of(cascade.log_likelihood.begin(), cascade.log_likelihood.end(), is_finite))
    throw refusal(name, " has a sample, a likelihood or an evidence that is not finite");
  for (size_t k = 0; k < datasets.size(); ++k)
    cascade.anchors[datasets[k]] =
        row_of(earlier->fits[k].anchor, earlier->replicates(), replicate);
  Inversion inversion = plan.inversion;
  inversion.start_from(std::move(cascade));
  return inversion;
}

std::vector<double> fingerprint_of_prior(const Inversion &inversion) {
  std::vector<double> numbers;
  std::vector<double> point;
  for (const Marginal &marginal : inversion.prior) {
    const double t = marginal.clamp(marginal.mode + marginal.sd);
    point.push_back(marginal.transform.value(t));
    numbers.insert(numbers.end(),
                   {marginal.low, marginal.high, marginal.transform.value(marginal.mode),
                    point.back(), marginal.log_density(marginal.mode), marginal.log_density(t),
                    marginal.log_density(marginal.clamp(marginal.mode - 2 * marginal.sd)), 0});
  }
  for (const Part &part : inversion.parts) // the correlations of multivariate normals
    if (part.role == Part::Role::prior && part.linear) {
      const double misfit = whitened_misfit(*part.linear, pick(point, part.parameters), {});
      for (const size_t i : part.parameters)
        numbers[(i + 1) * fingerprint_width - 1] = 1 + misfit;
    }
  return numbers;
}

} // namespace graft
