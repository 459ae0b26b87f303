#include "io/result/result.hpp"

#include "io/result/predictions.hpp"

#include <graft/device.h>

#include <algorithm>
#include <cctype>
#include <cmath>

namespace graft::io {
namespace {

// A stage's mean weight has the relative variance 1 / effective - 1 / samples if its samples are
// independent. The correlation c that the last moves left raises it by (1 + c) / (1 - c), as in an
// autoregression.
double predicted_variance(const std::vector<StageRecord> &stages, size_t samples) {
  double variance = 0;
  double c = 0;
  for (const StageRecord &stage : stages) {
    variance += (1 / stage[GRAFT_STAGE_EFFECTIVE_SAMPLES] - 1 / static_cast<double>(samples)) *
                (1 + c) / (1 - c);
    c = std::fmin(std::abs(stage[GRAFT_STAGE_CORRELATION]), 0.99);
  }
  return std::max(variance, 0.0);
}

} // namespace

Result::Result(const Problem &problem)
    : problem(problem.text), build(graft_build_info()), warning(problem.warning) {
  for (const ParameterBlock &block : problem.blocks)
    posterior.push_back({block, {}});
  for (const Dataset &dataset : problem.datasets)
    fits.push_back({dataset.name, dataset.observed, dataset.noise_sd, dataset.noise_scale});
}

void Result::reserve(const Problem &problem) {
  const size_t all_samples =
      problem.replicates * graft_sampler_options_samples(problem.options.get());
  log_likelihood.reserve(all_samples);
  for (Draws &draws : posterior)
    draws.values.reserve(all_samples * draws.block.count);
}

void Result::add_replicate(const Problem &problem, const graft_sampler *finished) {
  const size_t replicate = replicates();
  samples = graft_sampler_size(finished);
  device = graft_sampler_device(finished);
  move = graft_sampler_move(finished);
  check(graft_sampler_log_evidence(finished, &log_evidences.emplace_back()));
  if (warning.empty() && graft_sampler_test(finished) != GRAFT_SUCCESS)
    warning = detail::join("replicate ", replicates(), ": ", graft_last_error());

  const size_t parameters = count_parameters(problem.blocks);
  std::vector<double> population(samples * parameters);
  log_likelihood.resize(replicates() * samples);
  gsl_matrix rows = gsl_matrix_view_array(population.data(), samples, parameters).matrix;
  gsl_vector likelihoods =
      gsl_vector_view_array(&log_likelihood[replicate * samples], samples).vector;
  check(graft_sampler_samples(finished, &rows, &likelihoods));
  const double *next = population.data();
  for (size_t sample = 0; sample < samples; ++sample)
    for (Draws &draws : posterior) {
      draws.values.insert(draws.values.end(), next, next + draws.block.count);
      next += draws.block.count;
    }

  for (size_t k = 0; k < fits.size(); ++k)
    if (const std::string cause = fits[k].add_replicate(problem, k, replicate, finished, rows);
        !cause.empty())
      prediction_failure = fits[k].name + " has no predictions: " + cause;

  std::vector<StageRecord> &records = stages.emplace_back(graft_sampler_stages(finished));
  for (size_t stage = 0; stage < records.size(); ++stage)
    for (const StageColumn &column : stage_columns)
      records[stage][column.field] = graft_sampler_stage(finished, stage, column.field);
  const double inherited =
      problem.inherited_errors.empty() ? 0 : problem.inherited_errors[replicate];
  log_evidence_errors.push_back(
      std::sqrt(inherited * inherited + predicted_variance(records, samples)));

  if (replicate == 0)
    draw_priors(problem, samples, posterior);
}

void help_with_replicate(const Problem &problem, const graft_sampler *finished) {
  check(graft_sampler_samples(finished, nullptr, nullptr));
  for (size_t k = 0; k < problem.datasets.size(); ++k)
    static_cast<void>(Predictions(problem.model.get(), k, *finished, {}));
}

std::vector<double> Result::population(size_t replicate) const {
  std::vector<double> rows;
  for (size_t sample = replicate * samples; sample < (replicate + 1) * samples; ++sample)
    for (const auto &[block, values] : posterior)
      rows.insert(rows.end(), values.data() + sample * block.count,
                  values.data() + (sample + 1) * block.count);
  return rows;
}

double Result::log_evidence() const {
  const double largest = *std::max_element(log_evidences.begin(), log_evidences.end());
  double sum = 0;
  for (const double value : log_evidences)
    sum += std::exp(value - largest);
  return largest + std::log(sum / static_cast<double>(replicates()));
}

// netCDF's rules, less the names that the axes take. Bytes past ASCII are UTF-8 letters.
bool is_valid_name(const std::string &name) {
  const auto is_forbidden = [](unsigned char c) { return c == '/' || c < ' ' || c == '\x7F'; };
  const auto first = static_cast<unsigned char>(name[0]);
  return (std::isalpha(first) != 0 || first == '_' || first > 0x7F) &&
         std::none_of(name.begin(), name.end(), is_forbidden) && name != "chain" &&
         name != "draw" && name.find("_dim_") == std::string::npos;
}

} // namespace graft::io
