#include "io/result.hpp"

#include "io/array.hpp"
#include "io/hdf5.hpp"
#include "io/input_error.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

namespace graft::io {
namespace {

using hdf5::Axis;
using hdf5::Object;

struct FitGroup {
  const char *name;
  std::vector<double> Fit::*values;
};

constexpr std::array<FitGroup, 3> fit_groups{{{"prediction_mean", &Fit::mean},
                                              {"prediction_sd", &Fit::sd},
                                              {"model_error_anchor", &Fit::anchor}}};

// A group that would be empty is left out.
void write_fits(const Object &file, const Result &result) {
  std::string names;
  for (const Fit &fit : result.fits)
    names += (names.empty() ? "" : "\n") + fit.name;
  write_attribute(file, "datasets", names);
  for (const FitGroup &kind : fit_groups) {
    const auto has_values = [&](const Fit &fit) { return !(fit.*kind.values).empty(); };
    if (std::none_of(result.fits.begin(), result.fits.end(), has_values))
      continue;
    const Object group = create_group(file, kind.name);
    for (const Fit &fit : result.fits)
      if (has_values(fit))
        write_dataset(group, fit.name,
                      {{"chain", result.replicates()},
                       {fit.name + "_dim_0", (fit.*kind.values).size() / result.replicates()}},
                      fit.*kind.values);
  }
}

// Replicates with fewer stages than the longest are padded with NaN.
void write_stages(const Object &group, const Result &result) {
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
}

// A size of 0 in the shape stands for any.
hdf5::Dataset read_shaped(const Object &group, const std::string &name,
                          const std::vector<hsize_t> &shape) {
  hdf5::Dataset dataset = read_dataset(group, name);
  const auto fits = [](hsize_t wanted, hsize_t size) { return wanted == 0 || wanted == size; };
  if (dataset.values.empty() ||
      !std::equal(shape.begin(), shape.end(), dataset.shape.begin(), dataset.shape.end(), fits))
    throw Error(GRAFT_SHAPE_MISMATCH, name, " has the wrong shape");
  return dataset;
}

void read_stages(const Object &group, Result &result) {
  result.log_evidences = read_shaped(group, "log_evidence", {0}).values;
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

void read_fits(const Object &file, Result &result) {
  const auto has = [](const Object &group, const std::string &name) {
    const std::vector<std::string> names = members(group);
    return std::find(names.begin(), names.end(), name) != names.end();
  };
  std::istringstream names(read_text(file, "datasets"));
  for (std::string name; std::getline(names, name);) {
    Fit &fit = result.fits.emplace_back(Fit{name});
    for (const FitGroup &kind : fit_groups)
      if (has(file, kind.name) && has(open(file, kind.name), name))
        fit.*kind.values =
            read_shaped(open(file, kind.name), name, {result.replicates(), 0}).values;
  }
}

Verdict verdict_of(const Object &file) {
  if (const std::int64_t version = read_integer(file, "format_version");
      version != result_format_version)
    throw Error(GRAFT_INVALID_ARGUMENT, "its format_version is ", version,
                ", and this Graft reads ", result_format_version);
  return {read_text(file, "identity"), read_text(file, "warning"),
          read_text(file, "prediction_failure")};
}

template <class Read>
auto read_file(const std::string &path, Read read) {
  open_for_reading(path);
  try {
    return read(hdf5::open_file(path));
  } catch (const Error &error) {
    throw input_error({path}, "expected a result of graft sample, but ", error.what());
  }
}

} // namespace

Result read_result(const Object &file) {
  const Verdict verdict = verdict_of(file);
  Result result;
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
  read_fits(file, result);

  hdf5::Dataset likelihoods =
      read_shaped(open(file, "sample_stats"), "data_log_likelihood", {result.replicates(), 0});
  result.samples = likelihoods.shape[1];
  result.log_likelihood = std::move(likelihoods.values);
  const Object posterior = open(file, "posterior");
  for (const std::string &name : members(posterior))
    if (is_valid_name(name)) {
      hdf5::Dataset draws = read_shaped(posterior, name, {result.replicates(), result.samples, 0});
      result.posterior.push_back(
          {{name, draws.shape[2], 0, {read_integer(open(posterior, name), "prior_digest")}},
           std::move(draws.values)});
    }
  return result;
}

void write_result(const Object &file, const Result &result) {
  write_attribute(file, "format_version", result_format_version);
  write_attribute(file, "log_evidence", result.log_evidence());
  write_attribute(file, "log_evidence_error", result.log_evidence_error());
  write_attribute(file, "r_hat", result.worst_r_hat().first);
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

  const Axis chain{"chain", result.replicates()};
  const Axis draw{"draw", result.samples};
  const Object posterior = create_group(file, "posterior");
  for (const auto &[block, values] : result.posterior) {
    write_dataset(posterior, block.name, {chain, draw, {block.name + "_dim_0", block.count}},
                  values);
    write_attribute(open(posterior, block.name), "prior_digest", block.prior.digest);
  }
  write_dataset(create_group(file, "sample_stats"), "data_log_likelihood", {chain, draw},
                result.log_likelihood);
  write_stages(create_group(file, "stages"), result);
  write_fits(file, result);
}

Result read_result(const std::string &path) {
  return read_file(path, [](const Object &file) { return read_result(file); });
}

Verdict read_verdict(const std::string &path) { return read_file(path, verdict_of); }

} // namespace graft::io
