#include "io/problem/cascade_table.hpp"

#include "core/digest.hpp"
#include "io/problem/source.hpp"
#include "io/result/result_file.hpp"

#include <algorithm>

namespace graft::io {
namespace {

Result read_earlier(const FileLocation &place, const std::string &path) {
  try {
    return read_finished_run(path);
  } catch (const Error &error) {
    throw input_error(place, "from: ", error.what());
  }
}

// The problem's own blocks, in the order of the earlier ones.
std::vector<ParameterBlock> match_blocks(const FileLocation &place, const Result &earlier,
                                         const Problem &problem) {
  std::vector<ParameterBlock> blocks;
  for (const auto &[then, values] : earlier.posterior) {
    const ParameterBlock *now = find_named(problem.blocks, then.name);
    if (now == nullptr || now->count != then.count)
      throw input_error(place, "the earlier result has the block \"", then.name,
                        "\" with count = ", then.count, ", expected the same in this problem");
    if (now->prior.digest != then.prior.digest)
      throw input_error(place, "the prior of \"", then.name,
                        "\" is not the one that the earlier result was sampled with");
    blocks.push_back(*now);
  }
  return blocks;
}

// The problem's own numbers for the earlier data sets.
std::vector<size_t> match_datasets(const TomlTable &table, const Result &earlier,
                                   const Problem &problem) {
  const std::vector<std::string> then = names_of(earlier.fits);
  const std::vector<std::string> names = table.has("datasets") ? table.texts("datasets") : then;
  const FileLocation place = table.place(table.has("datasets") ? "datasets" : "from");
  if (names.size() != then.size())
    throw input_error(place, "\"datasets\" has ", names.size(), " names, expected ", then.size(),
                      ", one for each data set of the earlier result");
  std::vector<size_t> indices;
  for (const std::string &name : names) {
    const auto dataset = std::find(problem.datasets.begin(), problem.datasets.end(), name);
    if (dataset == problem.datasets.end())
      throw input_error(place, "this problem has no data set \"", name,
                        "\"; it must state the earlier data too, and if their names have changed, "
                        "list the new ones as \"datasets\" in [cascade]");
    indices.push_back(dataset - problem.datasets.begin());
  }
  return indices;
}

} // namespace

void read_cascade(const TomlTable &table, Problem &problem) {
  const FileLocation place = table.allow({"from", "datasets"}).place("from");
  problem.place = place;
  const std::string path = SourceReader(problem.inputs).path(table, "from");
  problem.earlier_result = std::make_unique<Result>(read_earlier(place, path));
  const Result &earlier = *problem.earlier_result;
  Digest digest;
  digest.add_numbers(earlier.log_likelihood);
  const toml::source_position from = table.node("from", "").source().begin;
  problem.inputs.back() = {path, from.line, from.column, digest.value()};
  problem.earlier = {&earlier, path, indices_of(match_blocks(place, earlier, problem)),
                     match_datasets(table, earlier, problem), true};
}

} // namespace graft::io
