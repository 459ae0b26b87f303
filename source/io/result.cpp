#include "io/result.hpp"

#include <graft/buffer.hpp>
#include <graft/cpu.hpp>
#include <graft/device.h>

#include <algorithm>
#include <cctype>
#include <cmath>

namespace graft::io {

Result::Result(const Problem &problem)
    : problem(problem.text), build(graft_build_info()), seed(problem.seed) {
  for (const ParameterBlock &block : problem.blocks)
    posterior.push_back({block, {}});
}

void Result::add_replicate(const graft_sampler *finished) {
  samples = graft_sampler_size(finished);
  device = graft_sampler_device(finished);
  move = graft_sampler_move(finished);
  check(graft_sampler_log_evidence(finished, &log_evidences.emplace_back()));
  if (warning.empty() && graft_sampler_test(finished) != GRAFT_SUCCESS)
    warning = detail::join("replicate ", replicates(), ": ", graft_last_error());

  size_t parameters = 0;
  for (const Draws &draws : posterior)
    parameters += draws.block.count;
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

  std::vector<StageRecord> &records = stages.emplace_back(graft_sampler_stages(finished));
  for (size_t stage = 0; stage < records.size(); ++stage)
    for (const StageColumn &column : stage_columns)
      records[stage][column.field] = graft_sampler_stage(finished, stage, column.field);
}

double Result::log_evidence() const {
  const double largest = *std::max_element(log_evidences.begin(), log_evidences.end());
  double sum = 0;
  for (const double value : log_evidences)
    sum += std::exp(value - largest);
  return largest + std::log(sum / static_cast<double>(replicates()));
}

// The draws, the file that HDF5 builds, and its image.
void require_room_for_result(const Problem &problem) {
  const size_t samples = graft_sampler_options_samples(problem.options.get());
  size_t parameters = 0;
  for (const ParameterBlock &block : problem.blocks)
    parameters += block.count;
  const double values =
      static_cast<double>(problem.replicates * samples) * static_cast<double>(parameters + 1);
  require_memory<Cpu>(3 * sizeof(double) * values, "the results of ", problem.replicates, " x ",
                      samples, " samples of ", parameters, " parameters");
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
