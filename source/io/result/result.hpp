// The result file. docs/results.md describes the format.
#pragma once

#include "io/problem/problem.hpp"
#include "io/result/fit.hpp"

#include <array>

namespace graft::io {

struct StageColumn {
  graft_stage_field field;
  const char *name;
};

constexpr std::array<StageColumn, 9> stage_columns{{
    {GRAFT_STAGE_BETA, "beta"},
    {GRAFT_STAGE_EFFECTIVE_SAMPLES, "effective_samples"},
    {GRAFT_STAGE_STEPS, "steps"},
    {GRAFT_STAGE_ACCEPTANCE, "acceptance"},
    {GRAFT_STAGE_CORRELATION, "correlation"},
    {GRAFT_STAGE_NON_FINITE, "non_finite"},
    {GRAFT_STAGE_SECONDS, "seconds"},
    {GRAFT_STAGE_DRIFT, "drift"},
    {GRAFT_STAGE_EVALUATIONS, "evaluations"},
}};

// Indexed by graft_stage_field.
using StageRecord = std::array<double, stage_columns.size()>;

struct Draws {
  ParameterBlock block;
  std::vector<double> values; // replicates x samples x count
};

struct Result {
  std::string problem, build, device, move;
  std::string identity; // see io/checkpoint/identity.hpp
  std::int64_t seed = 0, ranks = 1;
  std::size_t samples = 0;
  std::string warning;            // why the run has not converged, or empty
  std::string prediction_failure; // why a data set has no predictions, or empty
  std::vector<Draws> posterior;
  std::vector<Fit> fits;
  std::vector<double> log_likelihood;           // replicates x samples
  std::vector<double> log_evidences;            // of each replicate
  std::vector<double> log_evidence_errors;      // of each replicate, as its stages predict
  std::vector<std::vector<StageRecord>> stages; // of each replicate

  explicit Result(const Problem &problem);
  Result() = default;

  // After it, add_replicate leaves the earlier samples where they are.
  void reserve(const Problem &problem);
  void add_replicate(const Problem &problem, const graft_sampler *finished);
  // samples x parameters
  std::vector<double> population(std::size_t replicate) const;
  std::size_t replicates() const { return log_evidences.size(); }
  // The log of the replicates' mean evidence.
  double log_evidence() const;
  // Its standard error: what the stages predict, or the replicates' spread if that is larger.
  double log_evidence_error() const;
  // Gelman and Rubin's, for the centre or the spread, whichever is worse. NaN with one replicate.
  std::vector<double> r_hats(const Draws &draws) const;
  // The largest R-hat, and the parameter that has it.
  std::pair<double, std::string> worst_r_hat() const;
  // Sets the warning if the replicates disagree.
  void compare_replicates();
};

// Gives draws to the priors without a closed form, on this process alone. If that fails, they get
// none.
void draw_priors(const Problem &problem, std::size_t samples, std::vector<Draws> &blocks);

// What the other ranks call while the root adds a replicate.
void help_with_replicate(const Problem &problem, const graft_sampler *finished);

// An upper bound of the result file's size, for a run of up to 100,000 stages.
double result_bytes(const Problem &problem);
// Refuses a problem whose result would not fit in memory while it is being written.
void require_room_for_result(const Problem &problem);

// Whether a parameter block can be stored under this name, and the rule in words.
bool is_valid_name(const std::string &name);
constexpr const char *name_rule =
    R"(text that starts with a letter or "_", has no "/", "_dim_" or control character, and is not )"
    R"("chain" or "draw")";

Result read_result(const std::string &path);
// The bytes of a result file.
std::vector<char> image_of(const Result &result);
// The same without the samples, their log likelihoods and R-hat.
std::vector<char> outline_of(const Result &result);
Result read_outline(std::vector<char> &image);

// How a finished run ended, as in Result.
struct Verdict {
  std::string identity, warning, prediction_failure;
};

// Reads no samples.
Verdict read_verdict(const std::string &path);

} // namespace graft::io
