// What a result takes on disk and in memory.
#include "io/result.hpp"

#include "api/handles.hpp"
#include "io/identity.hpp"

#include <graft/buffer.hpp>
#include <graft/cpu.hpp>

#include <algorithm>

namespace graft::io {

double result_bytes(const Problem &problem) {
  const auto number = [](size_t count) { return static_cast<double>(count); };
  // HDF5's records of an array and its axis, both of which repeat the name.
  const auto records = [&](const std::string &name) { return 4096 + 16 * number(name.size()); };
  const SamplerOptions &options = problem.options->values;
  const double replicates = number(problem.replicates);
  const double stages = number(std::min<size_t>(options.max_stages, 100000));

  // Each axis is stored too, as one more row.
  double values = (replicates + 1) * (stages * stage_columns.size() + 16);
  values += (replicates + 2) * number(options.samples) + most_prior_draws;
  double bytes = 131072 + number(problem.text.size() + problem.warning.size() +
                                 Identity(problem).text().size());
  bytes += 64 * number(count_parameters(problem.blocks) + 2 * problem.datasets.size()); // the probe
  for (const ParameterBlock &block : problem.blocks) {
    const size_t prior_draws = block.prior.has_closed_form() ? 0 : most_prior_draws;
    values +=
        (replicates * number(options.samples) + number(prior_draws) + 8) * number(block.count);
    bytes += 4 * records(block.name);
  }
  for (size_t k = 0; k < problem.datasets.size(); ++k) {
    const Dataset &dataset = problem.datasets[k];
    const size_t size =
        std::max(graft_model_predictions(problem.model.get(), k), dataset.observed.size());
    values += (replicates + 1) * (3 * number(size) + number(dataset.anchor_size()) + 1);
    values += 4 * number(size);
    bytes += 7 * records(dataset.name) + number(dataset.noise_scale.size());
  }
  return bytes + sizeof(double) * values;
}

// The draws, the file that HDF5 builds, and its image.
void require_room_for_result(const Problem &problem) {
  const size_t samples = graft_sampler_options_samples(problem.options.get());
  const size_t parameters = count_parameters(problem.blocks);
  const double values =
      static_cast<double>(problem.replicates * samples) * static_cast<double>(parameters + 1);
  require_memory<Cpu>(3 * sizeof(double) * values, "the results of ", problem.replicates, " x ",
                      samples, " samples of ", parameters, " parameters");
}

} // namespace graft::io
