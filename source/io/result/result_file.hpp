// The result file. docs/results.md describes the format.
#pragma once

#include "io/problem/problem.hpp"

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

static_assert(stage_columns.size() == StageRecord().size());

// A result with what a file adds to it.
struct StoredResult : Result {
  StoredResult() = default;
  // With the problem's names, and no replicate yet.
  explicit StoredResult(const Problem &problem);

  std::string problem, build;
  std::string identity; // see io/checkpoint/identity.hpp
};

// An upper bound of the result file's size, for a run of up to 100,000 stages.
double result_bytes(const Problem &problem);

// Whether a parameter block can be stored under this name, and the rule in words.
bool is_valid_name(const std::string &name);
constexpr const char *name_rule =
    R"(text that starts with a letter or "_", has no "/", "_dim_" or control character, and is not )"
    R"("chain" or "draw")";

// With its diagnostics.
StoredResult read_result(const std::string &path);
// The same, and with the probe of its identity, so that a cascade can start from it.
Result read_finished_run(const std::string &path);
// The bytes of a result file.
std::vector<char> image_of(const StoredResult &result);
// The same without the samples, their log likelihoods and the diagnostics.
std::vector<char> outline_of(const StoredResult &result);
StoredResult read_outline(std::vector<char> &image);

// How a finished run ended, as in Result.
struct StoredVerdict {
  std::string identity, warning, prediction_failure;
};

// Reads no samples.
StoredVerdict read_verdict(const std::string &path);

} // namespace graft::io
