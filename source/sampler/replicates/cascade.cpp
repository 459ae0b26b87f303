#include "sampler/replicates/cascade.hpp"

#include "model/prior_fingerprint.hpp"
#include "sampler/result/prior_draws.hpp"

#include <algorithm>

namespace graft {
namespace {

template <class... Parts>
Error refusal(const Parts &...parts) {
  return Error(GRAFT_INVALID_ARGUMENT, parts...);
}

Error other_draws(const ParameterBlock &block, size_t parameter) {
  return refusal("the model draws ",
                 block.name.empty() ? detail::join("parameter ", parameter)
                                    : '"' + block.name + '"',
                 " from another prior than the earlier result was sampled with, or in another way");
}

void require_same_fingerprint(const RunPlan &plan) {
  const EarlierRun &earlier = *plan.earlier;
  const std::vector<double> &then = earlier.result->prior_fingerprint;
  if (then.empty() && earlier.has_same_stated_priors)
    return;
  if (then.empty())
    throw refusal(earlier.name, " is from a release that did not record its prior for this call; "
                                "name it under [cascade] in a problem file");
  const std::vector<double> now =
      fingerprint_at(plan.inversion, *earlier.result, earlier.parameters);
  for (size_t k = 0; k < earlier.parameters.size(); ++k) {
    const ParameterBlock &block = earlier.result->draws_of(k).block;
    if (is_same_prior(&then[k * fingerprint_width],
                      &now[earlier.parameters[k] * fingerprint_width]))
      continue;
    if (block.prior.is_from_model())
      throw other_draws(block, earlier.parameters[k]);
    if (!earlier.has_same_stated_priors)
      throw refusal("the earlier result was sampled with another prior of parameter ",
                    earlier.parameters[k], ", counting from 0");
  }
}

void require_own_starts(const RunPlan &plan) {
  const Result &earlier = *plan.earlier->result;
  const size_t first = plan.options.replicate;
  if (first < earlier.first_replicate)
    throw refusal("the option replicate is ", first, ", but the replicates of ", plan.earlier->name,
                  " are numbered from ", earlier.first_replicate);
  const size_t needed = earlier_replicate(plan, plan.options.replicates);
  if (earlier.replicates() < needed)
    throw refusal(plan.earlier->name, " has ", earlier.replicates(), " replicates, expected ",
                  needed, " or more, since replicates that share a start are not independent");
}

// By the earlier run's probe, with its points among today's parameters.
void require_same_density(const RunPlan &plan) {
  const Result *result = plan.earlier->result;
  const std::vector<size_t> &parameters = plan.earlier->parameters;
  const size_t then = parameters.size();
  const size_t now = plan.inversion.prior.size();
  const size_t points = result->probe.points.size() / then;
  Probe probe{std::vector<double>(points * now), result->probe.scores};
  for (size_t k = 0; k < points * then; ++k)
    probe.points[k / then * now + parameters[k % then]] = result->probe.points[k];
  const std::string change =
      change_since(probe, plan.devices, pick(plan.inversion.parts, plan.earlier->datasets), now);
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

// Berk and Jones's test, at a level near 1e-9: the likelihood ratio of two shares below x against
// one, at the worst x. It is keenest in the tails, where a support grows or shrinks.
bool are_from_other_distributions(const std::vector<double> &a, const std::vector<double> &b) {
  const auto count_below = [](const std::vector<double> &draws, double x) {
    return static_cast<double>(std::upper_bound(draws.begin(), draws.end(), x) - draws.begin());
  };
  const auto best_fit = [](double below, size_t size) {
    const auto all = static_cast<double>(size);
    const auto term = [&](double count) { return count > 0 ? count * std::log(count / all) : 0; };
    return term(below) + term(all - below);
  };
  const auto differs_at = [&](double x) {
    const double j = count_below(a, x), k = count_below(b, x);
    return best_fit(j, a.size()) + best_fit(k, b.size()) - best_fit(j + k, a.size() + b.size()) >
           24;
  };
  return std::any_of(a.begin(), a.end(), differs_at) || std::any_of(b.begin(), b.end(), differs_at);
}

// A density may lack its constant, so only the draws show that its support has grown. This serves
// where the fingerprint has none.
void require_same_draws(const RunPlan &plan) {
  const std::vector<double> today = draw_prior(plan, most_prior_draws);
  for (const auto &[block, values] : plan.earlier->result->posterior)
    for (size_t i = 0; block.prior.is_from_model() && i < block.count; ++i) {
      const size_t parameter = plan.earlier->parameters[block.first + i];
      if (are_from_other_distributions(
              sorted_column(block.prior.draws, block.count, i),
              sorted_column(today, plan.inversion.prior.size(), parameter)))
        throw other_draws(block, parameter);
    }
}

std::vector<double> row_of(const std::vector<double> &rows, size_t count, size_t index) {
  const size_t size = rows.size() / count;
  return {rows.data() + index * size, rows.data() + (index + 1) * size};
}

} // namespace

void require_sound_cascade(const RunPlan &plan) {
  const Result &earlier = *plan.earlier->result;
  if (std::any_of(earlier.posterior.begin(), earlier.posterior.end(),
                  [](const Draws &draws) { return draws.block.prior.is_from_model(); })) {
    require_same_density(plan);
    require_same_draws(plan);
  }
  require_same_fingerprint(plan);
  require_own_starts(plan);
}

// Samples of the posterior, since only the prior there enters the evidence.
std::vector<double> fingerprint_at(const Inversion &inversion, const Result &result,
                                   const std::vector<size_t> &parameters) {
  const size_t n = inversion.prior.size();
  std::vector<double> values(fingerprint_points * n, not_a_number);
  const Matrix points(values.data(), fingerprint_points, n);
  for (size_t j = 0; j < points.rows; ++j)
    for (const auto &[block, draws] : result.posterior)
      for (size_t i = 0; i < block.count; ++i)
        points(j, parameters[block.first + i]) =
            draws[j * result.samples / points.rows * block.count + i];
  return fingerprint_of_prior(inversion, points);
}

Inversion with_cascade(const RunPlan &plan, size_t replicate) {
  const auto &[earlier, name, parameters, datasets, has_same_stated_priors] = *plan.earlier;
  replicate = earlier_replicate(plan, replicate);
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

size_t earlier_replicate(const RunPlan &plan, size_t replicate) {
  return plan.options.replicate + replicate - plan.earlier->result->first_replicate;
}

} // namespace graft
