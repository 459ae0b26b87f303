#include "io/problem/datasets.hpp"

#include "io/problem/prior_curves.hpp"

#include <algorithm>
#include <set>

namespace graft::io {
namespace {

bool is_linear(const TomlTable &table) {
  const bool has_default = table.name() != "[model]" && !table.has("type");
  return has_default || table.choice("type", {"linear", "plugin", "linked"}) == "linear";
}

std::vector<TomlTable> dataset_tables(const TomlTable &root) {
  std::vector<TomlTable> tables;
  if (root.has("datasets"))
    tables = root.tables("datasets");
  if (!root.has("model") && !tables.empty())
    return tables;
  if (!root.has("model"))
    throw root.wrong("model", "a [model] table or [[datasets]] tables");
  const TomlTable model = root.table("model", "[model]");
  if (!is_linear(model) || tables.empty() ||
      model.keys().size() > 1) // or else it only says "linear"
    tables.insert(tables.begin(), model);
  return tables;
}

const ParameterBlock &block_named(const TomlTable &table, const std::string &key,
                                  const std::string &name, const Problem &problem) {
  if (const ParameterBlock *block = find_named(problem.blocks, name))
    return *block;
  throw input_error(table.place(key), '"', key, "\" names \"", name, "\", expected ",
                    list(names_of(problem.blocks)));
}

const ParameterBlock &noise_scale_of(const TomlTable &table, const Problem &problem) {
  const std::string key = "noise_scale";
  if (!table.has_text(key))
    throw table.wrong(key, "the name of a [[parameters]] block, in quotes");
  const std::string name = table.text(key);
  const ParameterBlock &block = block_named(table, key, name, problem);
  if (block.count != 1)
    throw input_error(table.place(key), "the block \"", block.name, "\" has ", block.count,
                      " parameters, expected 1 for a noise scale");
  if (may_be_negative(block.prior))
    throw input_error(table.place(key), "the prior of \"", block.name,
                      "\" allows negative values, expected low = 0 or more for a noise scale");
  return block;
}

// By default all but the noise scales.
std::vector<ParameterBlock> covered_blocks(const TomlTable &table,
                                           const std::set<std::string> &scales,
                                           const Problem &problem) {
  std::vector<ParameterBlock> blocks;
  if (!table.has("parameters")) {
    std::copy_if(problem.blocks.begin(), problem.blocks.end(), std::back_inserter(blocks),
                 [&](const ParameterBlock &block) { return scales.count(block.name) == 0; });
    if (blocks.empty())
      throw input_error(table.place(), "every block is a noise scale, expected others too");
    return blocks;
  }
  for (const std::string &name : table.texts("parameters")) {
    if (find_named(blocks, name) != nullptr)
      throw input_error(table.place("parameters"), "\"parameters\" names \"", name, "\" twice");
    if (scales.count(name) != 0 && is_linear(table))
      throw input_error(table.place("parameters"), '"', name,
                        "\" is a noise scale, so it has no column in green");
    blocks.push_back(block_named(table, "parameters", name, problem));
  }
  return blocks;
}

std::string name_of(const TomlTable &table, const Problem &problem) {
  if (table.has("name"))
    return read_new_name(table, problem.datasets);
  std::string name = table.name() == "[model]"
                         ? "model"
                         : "dataset_" + std::to_string(problem.datasets.size() + 1);
  if (std::count(problem.datasets.begin(), problem.datasets.end(), name) != 0)
    throw table.wrong("name", "one, since \"" + name + "\" is taken");
  return name;
}

} // namespace

void read_datasets(const TomlTable &root, const graft_model_interface *linked, Problem &problem) {
  const std::vector<TomlTable> tables = dataset_tables(root);
  std::set<std::string> scales;
  for (const TomlTable &table : tables)
    if (is_linear(table)) {
      table.allow({"type", "name", "parameters", "green", "data", "covariance", "sigma",
                   "noise_scale", "model_error"});
      if (table.has("noise_scale"))
        scales.insert(noise_scale_of(table, problem).name);
    }

  std::set<std::string> used = scales;
  std::multiset<std::string> with_prior;
  problem.model = allocate(graft_model_alloc_joint, count_parameters(problem.blocks));
  for (const TomlTable &table : tables) {
    std::string name = name_of(table, problem);
    const std::vector<ParameterBlock> blocks = covered_blocks(table, scales, problem);
    const std::vector<size_t> parameters = indices_of(blocks);
    const Handle<graft_model> part =
        is_linear(table) ? read_linear_dataset(table, parameters.size(), problem)
                         : read_user_dataset(table, blocks, linked, problem, with_prior);
    check(graft_model_add(problem.model.get(), part.get(), parameters.data()));
    if (is_linear(table) && table.has("noise_scale")) {
      const ParameterBlock &scale = noise_scale_of(table, problem);
      check(graft_model_set_noise_scale(problem.model.get(), problem.datasets.size(), scale.first));
    }
    problem.datasets.push_back(std::move(name));
    for (const ParameterBlock &block : blocks)
      used.insert(block.name);
  }

  for (const TomlTable &table : root.tables("parameters")) {
    const std::string name = table.text("name");
    if (used.count(name) == 0)
      throw input_error(table.place("name"), "no data set covers the block \"", name,
                        R"(", expected it in some "parameters" or "noise_scale")");
    if (find_named(problem.blocks, name)->prior.is_from_model() && with_prior.count(name) != 1)
      throw input_error(table.place("prior"), with_prior.count(name), " models that cover \"", name,
                        "\" supply a prior, expected 1");
  }
}

} // namespace graft::io
