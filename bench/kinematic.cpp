// The kinematic example at 72 patches, through the program: a cascade beside a direct run.
#include "bench.hpp"
#include "io/result/result_file.hpp"
#include "kinematic-slip/earthquake.hpp"
#include "sampler/closed_form.hpp"
#include "support/shell.hpp"

#include <algorithm>
#include <cstdio>

namespace {

using graft::io::StoredResult;

constexpr int patches = 72;

void run(const test::Scratch &scratch, const std::string &command) {
  const test::CommandResult outcome = scratch.run(command);
  bench::require(outcome.status == 0, command + " gave\n" + outcome.output);
}

// Over the stages, and the mean of the replicates.
double total(const StoredResult &result, graft_stage_field field) {
  double sum = 0;
  for (const auto &records : result.stages)
    for (const graft::StageRecord &record : records)
      sum += record[field];
  return sum / static_cast<double>(result.replicates());
}

// Exit status 0 says that the replicates agree.
StoredResult sample(const test::Scratch &scratch, const std::string &name) {
  run(scratch, "graft sample --device gpu " + name + ".toml");
  StoredResult result = graft::io::read_result(scratch.path(name + ".nc"));
  std::printf("%-15s %6zu %11.0f %8.2f %7.4f %9.2f +- %.2f\n", (name + ".toml").c_str(),
              result.stages[0].size(), total(result, GRAFT_STAGE_EVALUATIONS),
              total(result, GRAFT_STAGE_SECONDS), result.diagnostics.largest_r_hat,
              result.diagnostics.log_evidence, result.diagnostics.log_evidence_error);
  std::fflush(stdout);
  return result;
}

// Prints how near the posterior is to the truth, beside how near the prior is.
void report_recovery(const char *name, const std::vector<double> &samples,
                     const std::vector<double> &truth, double prior_error) {
  const test::Posterior found = test::describe(samples, patches, 0);
  double squared_error = 0;
  int covered = 0;
  for (size_t k = 0; k < patches; ++k) {
    squared_error += std::pow(found.mean[k] - truth[k], 2);
    covered += std::fabs(found.mean[k] - truth[k]) <= 2 * found.sd[k] ? 1 : 0;
  }
  const double error = std::sqrt(squared_error / patches);
  std::printf("%-24s %9.3f %17.3f %8d of %d\n", name, error, prior_error, covered, patches);
  bench::require(covered >= 0.85 * patches && error < prior_error,
                 std::string(name) + " is not recovered");
}

double rms_difference(const std::vector<double> &a, const std::vector<double> &b) {
  double sum = 0;
  for (size_t k = 0; k < a.size(); ++k)
    sum += std::pow(a[k] - b[k], 2);
  return std::sqrt(sum / static_cast<double>(a.size()));
}

void check_recovery(const StoredResult &result) {
  using namespace kinematic;
  const Earthquake quake = make_earthquake(patches);
  const auto row = [](const std::vector<double> &values, size_t index) {
    const double *first = &values[index * patches];
    return std::vector<double>(first, first + patches);
  };
  const auto everywhere = [](double value) { return std::vector<double>(patches, value); };
  const auto report_block = [&](const char *name, size_t block, double prior_mean) {
    const std::vector<double> truth = row(quake.truth, block);
    report_recovery(name, result.posterior[block].values, truth,
                    rms_difference(truth, everywhere(prior_mean)));
  };
  std::printf("\n%-24s %9s %17s %14s\n", "The cascade's", "RMS error", "of prior's mean",
              "within 2 sd");
  report_block("slip (m)", 0, greatest_slip / 2);
  report_block("rise time (s)", 1, rise_time_prior.mean);
  report_block("rupture velocity (km/s)", 2, velocity_prior.mean);

  const Fault &fault = quake.waveforms.fault;
  std::vector<double> onsets;
  for (size_t j = 0; j < result.replicates() * result.samples; ++j)
    for (const double onset : fault.onsets(row(result.posterior[2].values, j)))
      onsets.push_back(onset);
  const std::vector<double> truth = fault.onsets(row(quake.truth, 2));
  report_recovery("onset (s)", onsets, truth,
                  rms_difference(truth, fault.onsets(everywhere(velocity_prior.mean))));
}

// The worst difference between two posteriors' means, in sds.
double disagreement(const StoredResult &a, const StoredResult &b) {
  double worst = 0;
  for (size_t block = 0; block < a.posterior.size(); ++block)
    worst = std::max(worst, test::Errors(test::describe(a.posterior[block].values, patches, 0),
                                         test::describe(b.posterior[block].values, patches, 0))
                                .mean);
  return worst;
}

} // namespace

int main() {
  if (!bench::introduce_on_gpu("A kinematic rupture on " + std::to_string(patches) + " patches"))
    return 0;
  const test::Scratch scratch;
  run(scratch, "kinematic-slip . " + std::to_string(patches));
  std::printf("%-15s %6s %11s %8s %7s %17s\n", "Each replicate", "stages", "evaluations", "seconds",
              "R-hat", "log evidence");
  sample(scratch, "static");
  const StoredResult cascade = sample(scratch, "kinematic");
  const StoredResult direct = sample(scratch, "direct");

  const double apart = disagreement(cascade, direct);
  const double evidence_gap =
      std::fabs(cascade.diagnostics.log_evidence - direct.diagnostics.log_evidence);
  std::printf("\nThe cascade takes %.2f of the direct run's evaluations. Their means differ by at "
              "most %.3f sd,\nand their log evidences by %.2f.\n",
              total(cascade, GRAFT_STAGE_EVALUATIONS) / total(direct, GRAFT_STAGE_EVALUATIONS),
              apart, evidence_gap);
  bench::require(apart < 0.1 && evidence_gap < 1, "the cascade and the direct run disagree");
  check_recovery(cascade);
}
