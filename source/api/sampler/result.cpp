#include <graft/result.h>

#include "api/arguments.hpp"
#include "api/guard.hpp"
#include "api/sampler/handles.hpp"
#include "sampler/result/summary.hpp"

using namespace graft;

namespace {

const Result &required(const graft_result *result) { return require("result", result).result; }

// The getters give NULL the figures of a result that has nothing.
const Result &or_empty(const graft_result *result) {
  static const Result empty;
  return result != nullptr ? result->result : empty;
}

} // namespace

void graft_result_free(graft_result *result) { delete result; }

graft_status graft_result_test(const graft_result *result) {
  return guard([&] {
    const Result &found = required(result);
    require_sound(found.warning, found.prediction_failure);
  });
}

const char *graft_result_warning(const graft_result *result, size_t index) {
  const std::vector<std::string> &warnings = or_empty(result).diagnostics.warnings;
  return index < warnings.size() ? warnings[index].c_str() : nullptr;
}

double graft_result_r_hat(const graft_result *result) {
  return or_empty(result).diagnostics.largest_r_hat;
}

double graft_result_log_evidence(const graft_result *result) {
  return or_empty(result).diagnostics.log_evidence;
}

double graft_result_log_evidence_error(const graft_result *result) {
  return or_empty(result).diagnostics.log_evidence_error;
}

size_t graft_result_replicates(const graft_result *result) { return or_empty(result).replicates(); }

size_t graft_result_size(const graft_result *result) {
  return or_empty(result).log_likelihood.size();
}

size_t graft_result_parameters(const graft_result *result) { return or_empty(result).parameters(); }

graft_status graft_result_samples(const graft_result *result, gsl_matrix *samples,
                                  gsl_vector *log_likelihood) {
  return guard([&] {
    const Result &found = required(result);
    const size_t size = found.log_likelihood.size();
    const SampleViews to(samples, log_likelihood, size, found.parameters());
    if (samples != nullptr)
      for (const auto &[block, values] : found.posterior)
        Cpu().copy(ConstMatrix(values.data(), size, block.count),
                   to.samples.block(0, block.first, size, block.count));
    if (log_likelihood != nullptr)
      Cpu().copy(as_column(found.log_likelihood.data(), size), to.log_likelihood);
  });
}

graft_status graft_result_parameter(const graft_result *result, size_t parameter,
                                    graft_parameter_summary *summary) {
  return guard([&] {
    const Result &found = required(result);
    require("summary", summary) =
        summarise_parameter(found, checked_index("parameter", parameter, found.parameters()));
  });
}

size_t graft_result_datasets(const graft_result *result) { return or_empty(result).fits.size(); }

graft_status graft_result_fit(const graft_result *result, size_t dataset,
                              graft_fit_summary *summary) {
  return guard([&] {
    require("summary", summary) = item_of("data set", required(result).diagnostics.fits, dataset);
  });
}

graft_status graft_result_predictions(const graft_result *result, size_t dataset, gsl_vector *mean,
                                      gsl_vector *sd) {
  return guard([&] {
    const Fit &fit = item_of("data set", required(result).fits, dataset);
    if (fit.mean.empty())
      throw Error(GRAFT_INVALID_ARGUMENT, "data set ", dataset, " has no predictions");
    const size_t replicates = result->result.replicates();
    const size_t size = fit.mean.size() / replicates;
    const Matrix means = mean != nullptr ? view_of("mean", mean, size) : Matrix();
    const Matrix sds = sd != nullptr ? view_of("sd", sd, size) : Matrix();
    for (size_t i = 0; i < size; ++i) {
      const PooledPrediction pooled = pool_prediction(fit, replicates, i);
      if (mean != nullptr)
        means(i, 0) = pooled.mean;
      if (sd != nullptr)
        sds(i, 0) = pooled.sd;
    }
  });
}

size_t graft_result_stages(const graft_result *result, size_t replicate) {
  return replicate < graft_result_replicates(result) ? result->result.stages[replicate].size() : 0;
}

double graft_result_stage(const graft_result *result, size_t replicate, size_t stage,
                          graft_stage_field field) {
  return stage < graft_result_stages(result, replicate)
             ? field_of(result->result.stages[replicate][stage], field)
             : not_a_number;
}

const char *graft_result_move(const graft_result *result) { return or_empty(result).move.c_str(); }

const char *graft_result_device(const graft_result *result) {
  return or_empty(result).device.c_str();
}
