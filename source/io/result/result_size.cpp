// What a result takes on disk and in memory.
#include "io/result/result.hpp"

#include "api/sampler/handles.hpp"
#include "io/checkpoint/identity.hpp"
#include "io/result/predictions.hpp"
#include "io/result/stored_prior.hpp"

#include <graft/buffer.hpp>
#include <graft/cpu.hpp>

#include <algorithm>

namespace graft::io {
namespace {

// The arrays as long as a data set's predictions. The file stores an axis beside each group's.
double fit_rows(const Dataset &dataset, double replicates) {
  const double stated = dataset.observed.empty() ? 0 : 2;
  return (replicates + 1) * (dataset.kernels.empty() ? 2 : 3) + 2 * stated;
}

} // namespace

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
    values += (replicates * number(options.samples) + 1) * number(block.count);
    bytes += records(block.name) + stored_prior_bytes(block);
  }
  for (size_t k = 0; k < problem.datasets.size(); ++k) {
    const Dataset &dataset = problem.datasets[k];
    const size_t size =
        std::max(graft_model_predictions(problem.model.get(), k), dataset.observed.size());
    values += (replicates + 1) * (3 * number(size) + number(dataset.anchor_size()) + 1);
    values += 4 * number(size);
    bytes += 7 * records(dataset.name) + number(dataset.noise_scale.size());
  }
  return bytes + 1.125 * sizeof(double) * values; // the last chunks reach beyond their array
}

// The result, the file that HDF5 builds, and its image; or the result and a batch of predictions
// with their moments. Taking that much for a moment, and some for the buffers that BLAS will map,
// shows whether ulimit -v leaves it free.
void require_room_for_result(const Problem &problem) {
  const size_t samples = graft_sampler_options_samples(problem.options.get());
  const size_t parameters = count_parameters(problem.blocks);
  const auto replicates = static_cast<double>(problem.replicates);
  double values = replicates * static_cast<double>(samples) * static_cast<double>(parameters + 1);
  double working = 0;
  size_t predictions = 0;
  for (size_t k = 0; k < problem.datasets.size(); ++k)
    if (const size_t size = graft_model_predictions(problem.model.get(), k); size != 0) {
      predictions += size;
      values += fit_rows(problem.datasets[k], replicates) * static_cast<double>(size);
      working = std::max(working, static_cast<double>((Predictions::batch(size) + 4) * size));
    }
  const double bytes = sizeof(double) * (values + std::max(2 * values, working));
  const std::string what = detail::join(
      "the results of ", predictions != 0 ? detail::join(predictions, " predictions and ") : "",
      problem.replicates, " x ", samples, " samples of ", parameters, " parameters");
  require_memory<Cpu>(bytes, what);
  try {
    Buffer<Cpu, char>().reserve(static_cast<size_t>(bytes + std::min(bytes / 2, 0x1p28)));
  } catch (const Error &) {
    throw Error(GRAFT_NO_MEMORY, what, " need ", std::llround(std::ceil(bytes * 0x1p-20)),
                " MiB of host memory, which is more than the process has left");
  }
}

} // namespace graft::io
