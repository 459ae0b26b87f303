// What a result takes on disk.
#include "io/result/result_file.hpp"

#include "api/sampler/handles.hpp"
#include "io/checkpoint/identity.hpp"
#include "io/result/stored_prior.hpp"
#include "model/prior_fingerprint.hpp"

#include <algorithm>

namespace graft::io {

double result_bytes(const Problem &problem) {
  const auto number = [](size_t count) { return static_cast<double>(count); };
  // HDF5's records of an array and its axis, both of which repeat the name.
  const auto records = [&](const std::string &name) { return 4096 + 16 * number(name.size()); };
  const SamplerOptions &options = problem.options->values;
  const double replicates = number(options.replicates);
  const double stages = number(std::min<size_t>(options.max_stages, 100000));

  // Each axis is stored too, as one more row.
  double values = (replicates + 1) * (stages * stage_columns.size() + 16);
  values += (replicates + 2) * number(options.samples) + most_prior_draws;
  double bytes =
      131072 + number(problem.text.size() +
                      (problem.earlier_result
                           ? problem.earlier.name.size() + problem.earlier_result->warning.size()
                           : 0) +
                      Identity(problem).text().size());
  const size_t parameters = count_parameters(problem.blocks);
  bytes += 32 * number(Probe::most_points(parameters) * (parameters + 2 * problem.datasets.size()));
  size_t longest_name = 0; // which may be that of a noise scale
  for (const ParameterBlock &block : problem.blocks) {
    longest_name = std::max(longest_name, block.name.size());
    values += (replicates * number(options.samples) + 2 + fingerprint_width) * number(block.count);
    bytes += records(block.name) + stored_prior_bytes(block);
  }
  for (size_t k = 0; k < problem.datasets.size(); ++k) {
    const Part &dataset = problem.model->parts[k];
    const size_t size = std::max(graft_model_predictions(problem.model.get(), k),
                                 dataset.data ? dataset.data->observed.size() : 0);
    values +=
        (replicates + 1) *
        (3 * number(size) + number(dataset.has_model_error() ? dataset.parameters.size() : 0) + 1);
    values += 4 * number(size);
    bytes += 7 * records(problem.datasets[k]) + number(longest_name);
  }
  return bytes + 1.125 * sizeof(double) * values; // the last chunks reach beyond their array
}

} // namespace graft::io
