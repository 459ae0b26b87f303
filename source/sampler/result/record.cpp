#include "sampler/result/record.hpp"

#include "sampler/convergence.hpp"
#include "sampler/replicates/cascade.hpp"
#include "sampler/result/diagnostics.hpp"
#include "sampler/result/fit.hpp"
#include "sampler/result/prior_draws.hpp"

#include <graft/buffer.hpp>
#include <graft/cpu.hpp>

#include <algorithm>

namespace graft {
namespace {

// The arrays as long as a data set's predictions. A file stores an axis beside each group's.
double fit_rows(const Part &dataset, double replicates) {
  const double stated = dataset.data ? 2 : 0;
  return (replicates + 1) * (dataset.has_model_error() ? 3 : 2) + 2 * stated;
}

void describe_run(const RunPlan &plan, const Replicate &finished, Result &result) {
  result.samples = finished.options.samples;
  result.first_replicate = plan.options.replicate;
  result.device = finished.device();
  result.move = finished.progress().move;
  result.seed = static_cast<std::int64_t>(finished.options.seed);
  result.ranks = static_cast<std::int64_t>(plan.ranks->size());
  if (!result.warning.empty())
    return;
  if (plan.earlier != nullptr && !plan.earlier->result->warning.empty()) {
    result.warning = detail::join("it starts from ", plan.earlier->name,
                                  ", which had not converged: ", plan.earlier->result->warning);
    return;
  }
  try {
    require_converged(finished.progress(), finished.options);
  } catch (const Error &error) {
    result.warning = detail::join("replicate ", result.replicates() + 1, ": ", error.what());
  }
}

void add_samples(ConstMatrix population, Result &result) {
  for (auto &[block, values] : result.posterior)
    for (size_t j = 0; j < population.rows; ++j)
      values.insert(values.end(), population.row(j) + block.first,
                    population.row(j) + block.first + block.count);
}

void add_evidence(const RunPlan &plan, const Progress &progress, Result &result) {
  const double inherited =
      plan.earlier != nullptr
          ? plan.earlier->result->log_evidence_errors[earlier_replicate(plan, result.replicates())]
          : 0;
  std::vector<StageRecord> &records = result.stages.emplace_back();
  for (const Stage &stage : progress.stages)
    records.push_back(record_of(stage));
  result.log_evidences.push_back(progress.log_evidence);
  result.log_evidence_errors.push_back(
      std::sqrt(inherited * inherited + predicted_evidence_variance(records, result.samples)));
}

// Posterior samples are the keenest probe, but a model that fails on them must not cost them.
void add_probe(const RunPlan &plan, const Replicate &finished, Result &result) {
  try {
    result.probe = take_probe(plan.devices, plan.inversion.datasets(), finished);
  } catch (const Error &) {
    return;
  }
}

} // namespace

StageRecord record_of(const Stage &stage) {
  StageRecord record{};
  record[GRAFT_STAGE_BETA] = stage.beta;
  record[GRAFT_STAGE_EFFECTIVE_SAMPLES] = stage.effective_samples;
  record[GRAFT_STAGE_STEPS] = static_cast<double>(stage.steps);
  record[GRAFT_STAGE_ACCEPTANCE] = stage.acceptance;
  record[GRAFT_STAGE_CORRELATION] = stage.correlation;
  record[GRAFT_STAGE_NON_FINITE] = static_cast<double>(stage.non_finite);
  record[GRAFT_STAGE_SECONDS] = stage.seconds;
  record[GRAFT_STAGE_DRIFT] = stage.drift;
  record[GRAFT_STAGE_EVALUATIONS] = stage.evaluations;
  return record;
}

// The copies; or the result and a population, or a batch of predictions with their moments. Taking
// that much for a moment, and some for the buffers that BLAS will map, shows whether ulimit -v
// leaves it free.
void require_room_for_result(const RunPlan &plan, double copies) {
  const size_t samples = plan.options.samples;
  const size_t parameters = plan.inversion.prior.size();
  const auto replicates = static_cast<double>(plan.options.replicates);
  double working = static_cast<double>(samples) * static_cast<double>(parameters + 1);
  double values = replicates * working;
  size_t predictions = 0;
  for (const Part &dataset : plan.inversion.datasets())
    if (const size_t size = dataset.predictions(); size != 0) {
      predictions += size;
      values += fit_rows(dataset, replicates) * static_cast<double>(size);
      working = std::max(working, static_cast<double>((Predictions::batch(size) + 4) * size));
    }
  const double bytes = sizeof(double) * std::max(copies * values, values + working);
  const std::string what = detail::join(
      "the results of ", predictions != 0 ? detail::join(predictions, " predictions and ") : "",
      plan.options.replicates, " x ", samples, " samples of ", parameters, " parameters");
  require_memory<Cpu>(bytes, what);
  try {
    Buffer<Cpu, char>().reserve(static_cast<size_t>(bytes + std::min(bytes / 2, 0x1p28)));
  } catch (const Error &) {
    throw Error(GRAFT_NO_MEMORY, what, " need ", std::llround(std::ceil(bytes * 0x1p-20)),
                " MiB of host memory, which is more than the process has left");
  }
}

void reserve_result(const RunPlan &plan, Result &result) {
  const size_t all_samples = plan.options.replicates * plan.options.samples;
  result.log_likelihood.reserve(all_samples);
  for (Draws &draws : result.posterior)
    draws.values.reserve(all_samples * draws.block.count);
}

void record_replicate(const RunPlan &plan, const Replicate &finished, Result &result) {
  const std::vector<Part> datasets = plan.inversion.datasets();
  if (!plan.ranks->is_root()) {
    finished.gather_samples({}, {});
    for (const Part &dataset : datasets)
      static_cast<void>(Predictions(plan.devices, dataset, finished, {}));
    return;
  }
  const size_t index = result.replicates();
  describe_run(plan, finished, result);
  Buffer<Cpu> buffer;
  const Matrix population = buffer.matrix(result.samples, finished.parameters);
  result.log_likelihood.resize((index + 1) * result.samples);
  finished.gather_samples(
      population, as_column(&result.log_likelihood[index * result.samples], result.samples));
  add_samples(population, result);
  for (size_t k = 0; k < datasets.size(); ++k) {
    const Predictions predicted(plan.devices, datasets[k], finished, population);
    extend_fit(result.fits[k], index, datasets[k], predicted, population,
               finished.sampler->anchor(k));
    if (!predicted.failure.empty())
      result.prediction_failure = result.fits[k].name + " has no predictions: " + predicted.failure;
  }
  add_evidence(plan, finished.progress(), result);
  if (index == 0)
    add_prior_draws(plan, result);
  if (result.prior_fingerprint.empty())
    result.prior_fingerprint =
        fingerprint_at(plan.inversion, result, consecutive(finished.parameters));
  if (result.probe.points.empty())
    add_probe(plan, finished, result);
}

void share_result(const Communicator &ranks, Result &result) {
  if (ranks.size() == 1)
    return;
  const auto share = [&](auto &...all) { (ranks.share(all), ...); };
  share(result.device, result.move, result.warning, result.prediction_failure,
        result.log_likelihood, result.log_evidences, result.log_evidence_errors,
        result.probe.points, result.probe.scores, result.prior_fingerprint);
  result.seed = ranks.roots(result.seed);
  result.ranks = ranks.roots(result.ranks);
  result.first_replicate = ranks.roots(result.first_replicate);
  result.samples = ranks.roots(result.samples);
  result.stages.resize(result.replicates());
  for (std::vector<StageRecord> &records : result.stages)
    share(records);
  for (auto &[block, values] : result.posterior)
    share(values, block.prior.draws);
  for (Fit &fit : result.fits) {
    share(fit.observed, fit.noise_sd, fit.mean, fit.sd, fit.chi_squared, fit.anchor,
          fit.model_error_sd);
    fit.noise_scale = ranks.roots(fit.noise_scale);
  }
}

} // namespace graft
