#include "io/problem/problem.hpp"

#include "io/input_file.hpp"
#include "io/problem/cascade_table.hpp"
#include "io/problem/datasets.hpp"
#include "io/problem/prior_table.hpp"
#include "io/result/result_file.hpp"

#include <algorithm>
#include <climits>

namespace graft::io {
namespace {

constexpr size_t largest_file = size_t{1} << 20;
// Every move keeps arrays of parameters x parameters, which no machine holds past this.
constexpr int most_parameters = 1000000;

std::string read_text(const std::string &path) {
  std::ifstream file = open_for_reading(path);
  std::string text(largest_file + 1, '\0');
  text.resize(file.read(text.data(), largest_file + 1).gcount());
  if (text.size() > largest_file)
    throw input_error({path}, "expected a TOML problem file of at most 1 MiB");
  return text;
}

toml::table parse(const std::string &text, const std::string &path) {
  try {
    return toml::parse(text, path);
  } catch (const toml::parse_error &error) {
    throw input_error({path, error.source().begin.line}, error.description());
  }
}

void read_block(const TomlTable &table, Problem &problem) {
  table.allow({"name", "count", "prior"});
  const std::string name = read_new_name(table, names_of(problem.blocks));
  const size_t count = table.has("count") ? table.integer("count", 1, most_parameters) : 1;
  const size_t first = count_parameters(problem.blocks);
  if (first + count > most_parameters)
    throw input_error(table.place("count"), "the counts add up to more than ", most_parameters);
  SourceReader reader(problem.inputs);
  problem.blocks.push_back(
      {name, count, first,
       add_prior(table.table("prior", "the prior"), count, reader, problem.prior.get())});
}

TomlTable::Keys move_names() {
  TomlTable::Keys names{"auto"};
  for (size_t k = 0; graft_sampler_move_name(k) != nullptr; ++k)
    names.emplace_back(graft_sampler_move_name(k));
  return names;
}

void read_sampler(const TomlTable &table, Problem &problem) {
  table.allow({"samples", "seed", "move", "replicates", "steps", "max_steps", "max_stages", "split",
               "prior_only"});
  const auto set = [&](const char *key, int least, auto setter) {
    if (table.has(key))
      check(setter(problem.options.get(), table.integer(key, least, INT_MAX)));
  };
  set("samples", 2, graft_sampler_options_set_samples);
  set("steps", 1, graft_sampler_options_set_steps);
  set("max_steps", 1, graft_sampler_options_set_max_steps);
  set("max_stages", 1, graft_sampler_options_set_max_stages);
  if (table.has("seed"))
    check(
        graft_sampler_options_set_seed(problem.options.get(), table.integer("seed", 0, INT64_MAX)));
  if (table.has("replicates"))
    check(graft_sampler_options_set_replicates(problem.options.get(),
                                               table.integer("replicates", 1, 1000)));
  if (table.has("move"))
    check(graft_sampler_options_set_move(problem.options.get(),
                                         table.choice("move", move_names()).c_str()));
  if (table.has("split"))
    check(graft_sampler_options_set_split(problem.options.get(),
                                          table.choice("split", {"static", "dynamic"}).c_str()));
  if (table.has("prior_only"))
    check(graft_sampler_options_set_prior_only(problem.options.get(),
                                               static_cast<int>(table.boolean("prior_only"))));
}

} // namespace

std::string read_new_name(const TomlTable &table, const std::vector<std::string> &taken) {
  std::string name = table.text("name");
  if (!is_valid_name(name))
    throw input_error(table.place("name"), "\"name\" is \"", name, "\", expected ", name_rule);
  if (std::find(taken.begin(), taken.end(), name) != taken.end())
    throw input_error(table.place("name"), "\"name\" is \"", name, "\" again, expected a new one");
  return name;
}

Problem read_problem(const std::string &path, const graft_model_interface *linked) {
  Problem problem;
  problem.place = {path};
  problem.text = read_text(path);
  problem.inputs = {{path}};
  problem.prior = allocate(graft_prior_alloc);
  problem.options = allocate(graft_sampler_options_alloc);

  const toml::table document = parse(problem.text, path);
  const TomlTable root(document, path, "the problem");
  root.allow({"model", "datasets", "parameters", "cascade", "sampler"});
  for (const TomlTable &table : root.tables("parameters"))
    read_block(table, problem);
  if (root.has("sampler"))
    read_sampler(root.table("sampler", "[sampler]"), problem);
  read_datasets(root, linked, problem);
  if (root.has("cascade"))
    read_cascade(root.table("cascade", "[cascade]"), problem);
  const StartingPoint start;
  for (Input &input : problem.inputs)
    input.path = start.fixed(input.path);
  return problem;
}

} // namespace graft::io
