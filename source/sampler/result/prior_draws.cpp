#include "sampler/result/prior_draws.hpp"

#include <algorithm>

namespace graft {

// A sampler's first population. No likelihood is evaluated, and no move is made.
std::vector<double> draw_prior(const RunPlan &plan, size_t draws) {
  SamplerOptions options;
  options.samples = draws;
  options.seed = plan.options.seed;
  options.move = "pcn"; // which every model allows
  options.skips_first_likelihoods = true;
  try {
    const Replicate first =
        plan.devices.start(plan.inversion, options, std::make_shared<SingleProcess>());
    std::vector<double> values(draws * first.parameters);
    first.gather_samples({values.data(), draws, first.parameters}, {});
    return values;
  } catch (const std::exception &) {
    return {}; // the samples matter more, and the result warns of what is missing
  }
}

void add_prior_draws(const RunPlan &plan, Result &result) {
  const auto is_closed = [](const Draws &draws) { return draws.block.prior.has_closed_form(); };
  if (std::all_of(result.posterior.begin(), result.posterior.end(), is_closed))
    return;
  const std::vector<double> values = draw_prior(plan, std::min(result.samples, most_prior_draws));
  for (auto &[block, posterior] : result.posterior)
    if (!block.prior.has_closed_form())
      for (size_t k = block.first; k < values.size(); k += result.parameters())
        block.prior.draws.insert(block.prior.draws.end(), &values[k], &values[k] + block.count);
}

} // namespace graft
