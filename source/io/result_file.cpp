#include "io/result.hpp"

#include "io/hdf5.hpp"
#include "io/input_error.hpp"
#include "io/output_file.hpp"
#include "io/text_array.hpp"

#include <algorithm>
#include <cmath>

namespace graft::io {
namespace {

using hdf5::Axis;
using hdf5::Object;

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

Result read_contents(const Object &file) {
  if (const std::int64_t version = read_integer(file, "format_version");
      version != result_format_version)
    throw Error(GRAFT_INVALID_ARGUMENT, "its format_version is ", version,
                ", and this Graft reads ", result_format_version);
  Result result;
  result.problem = read_text(file, "problem");
  result.build = read_text(file, "build");
  result.device = read_text(file, "device");
  result.move = read_text(file, "move");
  result.warning = read_text(file, "warning");
  result.seed = read_integer(file, "seed");
  read_stages(open(file, "stages"), result);

  hdf5::Dataset likelihoods =
      read_shaped(open(file, "sample_stats"), "data_log_likelihood", {result.replicates(), 0});
  result.samples = likelihoods.shape[1];
  result.log_likelihood = std::move(likelihoods.values);
  const Object posterior = open(file, "posterior");
  for (const std::string &name : members(posterior))
    if (is_valid_name(name)) {
      hdf5::Dataset draws = read_shaped(posterior, name, {result.replicates(), result.samples, 0});
      result.posterior.push_back({{name, draws.shape[2]}, std::move(draws.values)});
    }
  return result;
}

} // namespace

void write_result(const std::string &path, const Result &result) {
  const Object file = hdf5::create_in_memory();
  write_attribute(file, "format_version", result_format_version);
  write_attribute(file, "log_evidence", result.log_evidence());
  write_attribute(file, "log_evidence_error", result.log_evidence_error());
  write_attribute(file, "r_hat", result.worst_r_hat().first);
  write_attribute(file, "converged", std::int64_t{result.warning.empty() ? 1 : 0});
  write_attribute(file, "warning", result.warning);
  write_attribute(file, "seed", result.seed);
  write_attribute(file, "problem", result.problem);
  write_attribute(file, "build", result.build);
  write_attribute(file, "device", result.device);
  write_attribute(file, "move", result.move);

  const Axis chain{"chain", result.replicates()};
  const Axis draw{"draw", result.samples};
  const Object posterior = create_group(file, "posterior");
  for (const auto &[block, values] : result.posterior)
    write_dataset(posterior, block.name, {chain, draw, {block.name + "_dim_0", block.count}},
                  values);
  write_dataset(create_group(file, "sample_stats"), "data_log_likelihood", {chain, draw},
                result.log_likelihood);
  write_stages(create_group(file, "stages"), result);
  write_atomically(path, image_of(file));
}

Result read_result(const std::string &path) {
  open_for_reading(path);
  try {
    return read_contents(hdf5::open_file(path));
  } catch (const Error &error) {
    throw input_error({path}, "expected a result of graft sample, but ", error.what());
  }
}

} // namespace graft::io
