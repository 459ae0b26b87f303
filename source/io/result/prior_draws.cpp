// Draws that show the marginals of a prior that has no closed form.
#include "io/result/result.hpp"

#include "api/sampler/handles.hpp"

#include <algorithm>

namespace graft::io {
namespace {

// A sampler's first population. No likelihood is evaluated, and no move is made.
std::vector<double> draw_all(const Problem &problem, size_t draws, size_t parameters) {
  graft_sampler_options options;
  options.values.samples = draws;
  options.values.seed = problem.options->values.seed;
  options.values.move = MoveKind::pcn; // which every model allows
  options.values.skips_first_likelihoods = true;
  const Handle<graft_sampler> sampler =
      allocate(graft_sampler_alloc, problem.model.get(), problem.prior.get(), &options);
  std::vector<double> values(draws * parameters);
  gsl_matrix rows = gsl_matrix_view_array(values.data(), draws, parameters).matrix;
  check(graft_sampler_samples(sampler.get(), &rows, nullptr));
  return values;
}

} // namespace

void draw_priors(const Problem &problem, size_t samples, std::vector<Draws> &blocks) {
  const auto is_closed = [](const Draws &draws) { return draws.block.prior.has_closed_form(); };
  if (std::all_of(blocks.begin(), blocks.end(), is_closed))
    return;
  const size_t parameters = count_parameters(problem.blocks);
  std::vector<double> values;
  try {
    values = draw_all(problem, std::min(samples, most_prior_draws), parameters);
  } catch (const std::exception &) {
    return; // the samples matter more, and the summary notes what is missing
  }
  for (auto &[block, posterior] : blocks)
    if (!block.prior.has_closed_form())
      for (size_t k = block.first; k < values.size(); k += parameters)
        block.prior.draws.insert(block.prior.draws.end(), &values[k], &values[k] + block.count);
}

} // namespace graft::io
