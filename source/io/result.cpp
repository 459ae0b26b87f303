#include "io/result.hpp"

#include <graft/device.h>

#include <gsl/gsl_statistics_double.h>

#include <algorithm>
#include <cctype>
#include <cmath>

namespace graft::io {
namespace {

// From evenly spaced samples, since a prediction may be long and costly. A failure must not cost
// the samples, so it gives NaN and returns its cause.
std::string add_predictions(const graft_model *model, size_t dataset, gsl_matrix samples,
                            Fit &fit) {
  const size_t size = graft_model_predictions(model, dataset);
  if (size == 0)
    return "";
  const size_t most_samples = std::clamp<size_t>((size_t{1} << 26) / size, 16, 512);
  const size_t spacing = (samples.size1 - 1) / most_samples + 1;
  samples.size1 /= spacing;
  samples.tda *= spacing;
  std::vector<double> values(samples.size1 * size);
  gsl_matrix predictions = gsl_matrix_view_array(values.data(), samples.size1, size).matrix;
  const graft_status status = graft_model_predict(model, dataset, &samples, &predictions);
  if (status == GRAFT_INVALID_ARGUMENT) // it predicts only on a GPU, and this run has none
    return "";
  if (status != GRAFT_SUCCESS)
    std::fill(values.begin(), values.end(), NAN);
  for (size_t i = 0; i < size; ++i) {
    fit.mean.push_back(gsl_stats_mean(&values[i], size, samples.size1));
    fit.sd.push_back(gsl_stats_sd_m(&values[i], size, samples.size1, fit.mean.back()));
  }
  return graft_last_error();
}

void add_anchor(const graft_sampler *sampler, size_t dataset, size_t size, Fit &fit) {
  if (size == 0)
    return;
  fit.anchor.resize(fit.anchor.size() + size);
  gsl_vector anchor = gsl_vector_view_array(&fit.anchor[fit.anchor.size() - size], size).vector;
  check(graft_sampler_anchor(sampler, dataset, &anchor));
}

} // namespace

Result::Result(const Problem &problem)
    : problem(problem.text), build(graft_build_info()), seed(problem.seed),
      warning(problem.warning) {
  for (const ParameterBlock &block : problem.blocks)
    posterior.push_back({block, {}});
  for (const Dataset &dataset : problem.datasets)
    fits.push_back({dataset.name});
}

void Result::add_replicate(const Problem &problem, const graft_sampler *finished) {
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
      gsl_vector_view_array(&log_likelihood[(replicates() - 1) * samples], samples).vector;
  check(graft_sampler_samples(finished, &rows, &likelihoods));
  const double *next = population.data();
  for (size_t sample = 0; sample < samples; ++sample)
    for (Draws &draws : posterior) {
      draws.values.insert(draws.values.end(), next, next + draws.block.count);
      next += draws.block.count;
    }

  for (size_t k = 0; k < fits.size(); ++k) {
    if (const std::string cause = add_predictions(problem.model.get(), k, rows, fits[k]);
        !cause.empty())
      prediction_failure = fits[k].name + " has no predictions: " + cause;
    add_anchor(finished, k, problem.datasets[k].anchor_size, fits[k]);
  }

  std::vector<StageRecord> &records = stages.emplace_back(graft_sampler_stages(finished));
  for (size_t stage = 0; stage < records.size(); ++stage)
    for (const StageColumn &column : stage_columns)
      records[stage][column.field] = graft_sampler_stage(finished, stage, column.field);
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
