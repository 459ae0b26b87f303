// What a run of replicates has found. docs/results.md defines the figures.
#pragma once

#include "sampler/replicates/probe.hpp"
#include "sampler/result/blocks.hpp"

#include <graft/error.hpp>
#include <graft/result.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

namespace graft {

// Indexed by graft_stage_field.
using StageRecord = std::array<double, GRAFT_STAGE_EVALUATIONS + 1>;

// NaN for what is no field.
inline double field_of(const StageRecord &record, graft_stage_field field) {
  return static_cast<size_t>(field) < record.size() ? record[field] : NAN;
}

struct Draws {
  ParameterBlock block;
  std::vector<double> values; // replicates x samples x count
};

// A data set's data, and how the posterior fits them. Any array may be empty.
struct Fit {
  std::string name;
  std::vector<double> observed{}, noise_sd{};
  std::optional<size_t> noise_scale{}; // the parameter

  // These have one row for each replicate.
  std::vector<double> mean{}, sd{};               // of the predictions
  std::vector<double> chi_squared{};              // of their mean, without the noise scale
  std::vector<double> anchor{}, model_error_sd{}; // of the model error
};

// What follows from the rest of a result.
struct Diagnostics {
  double log_evidence = NAN;       // the log of the replicates' mean evidence
  double log_evidence_error = NAN; // its standard error
  // Gelman and Rubin's, for the centre or the spread, whichever is worse. NaN with one replicate.
  std::vector<double> r_hats{};
  double largest_r_hat = NAN;
  std::vector<graft_fit_summary> fits{};
  size_t stages = 0;                   // of the replicate that has most
  double non_finite = 0;               // likelihoods that were NaN or +infinity
  std::vector<std::string> warnings{}; // besides the result's own, that it has not converged
};

struct Result {
  std::string device, move;
  std::int64_t seed = 0, ranks = 1;
  size_t samples = 0;             // of each replicate
  size_t first_replicate = 0;     // the number from which they count
  std::string warning;            // why the run has not converged, or empty
  std::string prediction_failure; // why a data set has no predictions, or empty
  std::vector<Draws> posterior;
  std::vector<Fit> fits;
  std::vector<double> log_likelihood;           // replicates x samples
  std::vector<double> log_evidences;            // of each replicate
  std::vector<double> log_evidence_errors;      // of each replicate, as its stages predict
  std::vector<std::vector<StageRecord>> stages; // of each replicate
  // By these a cascade knows that the models and the prior are still the same.
  Probe probe;
  std::vector<double> prior_fingerprint;
  Diagnostics diagnostics;

  size_t replicates() const { return log_evidences.size(); }
  size_t parameters() const {
    return posterior.empty() ? 0 : posterior.back().block.first + posterior.back().block.count;
  }
  // samples x parameters
  std::vector<double> population(size_t replicate) const;
  // Those of the block that has the parameter.
  const Draws &draws_of(size_t parameter) const {
    return *std::partition_point(posterior.begin(), posterior.end(), [&](const Draws &draws) {
      return draws.block.first + draws.block.count <= parameter;
    });
  }
  // For messages, such as "slip[3]".
  std::string name_of(size_t parameter) const;
};

// Throws what every front end reports of a finished run.
inline void require_sound(const std::string &warning, const std::string &prediction_failure) {
  if (!prediction_failure.empty())
    throw Error(GRAFT_MODEL_FAILURE,
                warning.empty() ? "" : "the run has not converged: " + warning + ". Also, ",
                prediction_failure);
  if (!warning.empty())
    throw Error(GRAFT_NOT_CONVERGED, warning);
}

} // namespace graft
