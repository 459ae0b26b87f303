#include "io/result/result_file.hpp"

#include "io/checkpoint/identity.hpp"
#include "io/hdf5.hpp"
#include "io/input_error.hpp"
#include "io/input_file.hpp"
#include "io/result/result_seal.hpp"
#include "io/result/stored_prior.hpp"
#include "model/prior_fingerprint.hpp"
#include "sampler/result/diagnostics.hpp"

#include <graft/device.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <sstream>

namespace graft::io {
namespace {

using hdf5::Axis;
using hdf5::Object;

constexpr std::int64_t format_version = 2;

// Each group has an array for every data set that has such values.
struct FitGroup {
  enum Row { observations, parameters, one_value };

  const char *name;
  std::vector<double> Fit::*values;
  bool has_chains;
  Row row;
};

constexpr std::array<FitGroup, 7> fit_groups{{
    {"observed_data", &Fit::observed, false, FitGroup::observations},
    {"noise_sd", &Fit::noise_sd, false, FitGroup::observations},
    {"prediction_mean", &Fit::mean, true, FitGroup::observations},
    {"prediction_sd", &Fit::sd, true, FitGroup::observations},
    {"chi_squared", &Fit::chi_squared, true, FitGroup::one_value},
    {"model_error_anchor", &Fit::anchor, true, FitGroup::parameters},
    {"model_error_sd", &Fit::model_error_sd, true, FitGroup::observations},
}};

void write_samples(const Object &file, const StoredResult &result) {
  const Axis chain{"chain", result.replicates()};
  const Axis draw{"draw", result.samples};
  for (const auto &[block, values] : result.posterior)
    write_dataset(group_for(file, "posterior"), block.name, {chain, draw, entries_of(block)},
                  values);
  write_dataset(create_group(file, "sample_stats"), "data_log_likelihood", {chain, draw},
                result.log_likelihood);
  if (!result.prior_fingerprint.empty())
    write_dataset(create_group(file, "cascade"), "prior_fingerprint",
                  {{"parameter", result.parameters()}, {"number", fingerprint_width}},
                  result.prior_fingerprint);
  write_attribute(file, "log_evidence", result.diagnostics.log_evidence);
  write_attribute(file, "log_evidence_error", result.diagnostics.log_evidence_error);
  write_attribute(file, "r_hat", result.diagnostics.largest_r_hat);
}

void write_fit(const Object &file, const Fit &fit, const Result &result) {
  const size_t replicates = result.replicates();
  for (const FitGroup &kind : fit_groups) {
    const std::vector<double> &values = fit.*kind.values;
    if (values.empty())
      continue;
    std::vector<Axis> axes;
    if (kind.has_chains)
      axes.push_back({"chain", replicates});
    if (kind.row != FitGroup::one_value)
      axes.push_back({fit.name + "_dim_0", values.size() / (kind.has_chains ? replicates : 1)});
    write_dataset(group_for(file, kind.name), fit.name, axes, values);
  }
  if (!fit.noise_sd.empty())
    write_attribute(open(open(file, "noise_sd"), fit.name), "noise_scale",
                    fit.noise_scale ? result.draws_of(*fit.noise_scale).block.name : "");
}

void write_fits(const Object &file, const StoredResult &result) {
  std::string names;
  for (const Fit &fit : result.fits) {
    names += (names.empty() ? "" : "\n") + fit.name;
    write_fit(file, fit, result);
  }
  write_attribute(file, "datasets", names);
}

// Replicates with fewer stages than the longest are padded with NaN.
void write_stages(const Object &group, const StoredResult &result) {
  size_t longest = 0;
  for (const auto &records : result.stages)
    longest = std::max(longest, records.size());
  const Axis chain{"chain", result.replicates()};
  for (const StageColumn &column : stage_columns) {
    std::vector<double> values(result.replicates() * longest, NAN);
    for (size_t replicate = 0; replicate < result.replicates(); ++replicate)
      for (size_t stage = 0; stage < result.stages[replicate].size(); ++stage)
        values[replicate * longest + stage] = result.stages[replicate][stage][column.field];
    write_dataset(group, column.name, {chain, {"stage", longest}}, values);
  }
  write_dataset(group, "log_evidence", {chain}, result.log_evidences);
  write_dataset(group, "log_evidence_error", {chain}, result.log_evidence_errors);
}

void read_stages(const Object &group, StoredResult &result) {
  result.log_evidences = read_shaped(group, "log_evidence", {0}).values;
  result.log_evidence_errors =
      read_shaped(group, "log_evidence_error", {result.replicates()}).values;
  const size_t longest = read_shaped(group, "stage", {0}).shape[0];
  result.stages.assign(result.replicates(), std::vector<StageRecord>(longest));
  for (const StageColumn &column : stage_columns) {
    const auto values = read_shaped(group, column.name, {result.replicates(), longest}).values;
    for (size_t k = 0; k < values.size(); ++k)
      result.stages[k / longest][k % longest][column.field] = values[k];
  }
  for (auto &records : result.stages)
    while (!records.empty() && std::isnan(records.back()[GRAFT_STAGE_BETA]))
      records.pop_back();
}

void read_samples(const Object &file, StoredResult &result) {
  hdf5::Dataset likelihoods =
      read_shaped(open(file, "sample_stats"), "data_log_likelihood", {result.replicates(), 0});
  result.samples = likelihoods.shape[1];
  result.log_likelihood = std::move(likelihoods.values);
  if (has(file, "cascade"))
    result.prior_fingerprint = read_shaped(open(file, "cascade"), "prior_fingerprint",
                                           {result.parameters(), fingerprint_width})
                                   .values;
  const Object posterior = open(file, "posterior");
  for (auto &[block, values] : result.posterior)
    values = read_shaped(posterior, block.name, {result.replicates(), result.samples, block.count})
                 .values;
}

void read_priors(const Object &file, StoredResult &result) {
  for (ParameterBlock &block : read_blocks(file))
    result.posterior.push_back({std::move(block), {}});
}

Fit read_fit(const Object &file, const std::string &name, const Result &result) {
  const size_t replicates = result.replicates();
  Fit fit{name};
  hsize_t observations = 0;
  for (const FitGroup &kind : fit_groups) {
    if (!has_array(file, kind.name, name))
      continue;
    std::vector<hsize_t> shape;
    if (kind.has_chains)
      shape.push_back(replicates);
    if (kind.row != FitGroup::one_value)
      shape.push_back(kind.row == FitGroup::observations ? observations : 0);
    hdf5::Dataset dataset = read_shaped(open(file, kind.name), name, shape);
    if (kind.row == FitGroup::observations)
      observations = dataset.shape.back();
    fit.*kind.values = std::move(dataset.values);
  }
  if (fit.noise_sd.empty())
    return fit;
  const std::string scale = read_text(open(open(file, "noise_sd"), name), "noise_scale");
  for (const Draws &draws : result.posterior)
    if (draws.block.name == scale)
      fit.noise_scale = draws.block.first;
  return fit;
}

void read_fits(const Object &file, StoredResult &result) {
  std::istringstream names(read_text(file, "datasets"));
  for (std::string name; std::getline(names, name);)
    result.fits.push_back(read_fit(file, name, result));
}

StoredVerdict verdict_of(const Object &file) {
  if (const std::int64_t version = read_integer(file, "format_version");
      version < 1 || version > format_version)
    throw Error(GRAFT_INVALID_ARGUMENT, "its format_version is ", version,
                ", and this Graft reads 1 to ", format_version);
  return {read_text(file, "identity"), read_text(file, "warning"),
          read_text(file, "prediction_failure")};
}

template <class Read>
auto read_file(const std::string &path, Read read) {
  InputFile input(path);
  try {
    return read(open_intact(input));
  } catch (const Error &error) {
    throw input_error({path}, "expected a result of graft sample, but ", error.what());
  }
}

StoredResult read_all_but_samples(const Object &file) {
  const StoredVerdict verdict = verdict_of(file);
  StoredResult result;
  result.identity = verdict.identity;
  result.warning = verdict.warning;
  result.prediction_failure = verdict.prediction_failure;
  result.problem = read_text(file, "problem");
  result.build = read_text(file, "build");
  result.device = read_text(file, "device");
  result.move = read_text(file, "move");
  result.seed = read_integer(file, "seed");
  result.ranks = read_integer(file, "ranks");
  read_stages(open(file, "stages"), result);
  read_priors(file, result);
  read_fits(file, result);
  return result;
}

void write_all_but_samples(const Object &file, const StoredResult &result) {
  write_attribute(file, "format_version", format_version);
  write_attribute(file, "converged", std::int64_t{result.warning.empty() ? 1 : 0});
  write_attribute(file, "warning", result.warning);
  write_attribute(file, "prediction_failure", result.prediction_failure);
  write_attribute(file, "seed", result.seed);
  write_attribute(file, "ranks", result.ranks);
  write_attribute(file, "problem", result.problem);
  write_attribute(file, "identity", result.identity);
  write_attribute(file, "build", result.build);
  write_attribute(file, "device", result.device);
  write_attribute(file, "move", result.move);

  for (const auto &[block, values] : result.posterior)
    write_prior(file, block);
  write_stages(create_group(file, "stages"), result);
  write_fits(file, result);
}

} // namespace

StoredResult::StoredResult(const Problem &problem)
    : problem(problem.text), build(graft_build_info()) {
  for (const ParameterBlock &block : problem.blocks)
    posterior.push_back({block, {}});
  for (const std::string &name : problem.datasets)
    fits.push_back({name});
}

// netCDF's rules, less the names that the axes take. Bytes past ASCII are UTF-8 letters.
bool is_valid_name(const std::string &name) {
  const auto is_forbidden = [](unsigned char c) { return c == '/' || c < ' ' || c == '\x7F'; };
  const auto first = static_cast<unsigned char>(name[0]);
  return (std::isalpha(first) != 0 || first == '_' || first > 0x7F) &&
         std::none_of(name.begin(), name.end(), is_forbidden) && name != "chain" &&
         name != "draw" && name.find("_dim_") == std::string::npos;
}

std::vector<char> image_of(const StoredResult &result) {
  const Object file = hdf5::create_in_memory();
  write_samples(file, result);
  write_all_but_samples(file, result);
  return sealed_image_of(file);
}

std::vector<char> outline_of(const StoredResult &result) {
  const Object file = hdf5::create_in_memory();
  write_all_but_samples(file, result);
  return image_of(file);
}

StoredResult read_outline(std::vector<char> &image) {
  return read_all_but_samples(hdf5::open_image(image));
}

StoredResult read_result(const std::string &path) {
  return read_file(path, [](const Object &file) {
    StoredResult result = read_all_but_samples(file);
    read_samples(file, result);
    diagnose(result);
    return result;
  });
}

Result read_finished_run(const std::string &path) {
  StoredResult result = read_result(path);
  if (std::any_of(result.posterior.begin(), result.posterior.end(),
                  [](const Draws &draws) { return draws.block.prior.is_from_model(); }))
    result.probe = Identity(result.identity).probe;
  return std::move(static_cast<Result &>(result));
}

StoredVerdict read_verdict(const std::string &path) { return read_file(path, verdict_of); }

} // namespace graft::io
