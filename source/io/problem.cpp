#include "io/problem.hpp"

#include "io/linear_model.hpp"
#include "io/result.hpp"
#include "io/text_array.hpp"

#include <algorithm>
#include <climits>
#include <cmath>

namespace graft::io {
namespace {

constexpr size_t largest_file = size_t{1} << 20;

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

graft_status add_prior_of_type(const Table &table, size_t count, graft_prior *prior) {
  const std::string type = table.choice("type", {"normal", "uniform", "truncated_normal"});
  if (type == "uniform") {
    table.allow({"type", "low", "high"});
    return graft_prior_add_uniform(prior, count, table.number("low"), table.number("high"));
  }
  if (type == "normal") {
    table.allow({"type", "mean", "sd"});
    return graft_prior_add_normal(prior, count, table.number("mean"), table.number("sd"));
  }
  table.allow({"type", "mean", "sd", "low", "high"});
  if (!table.has("low") && !table.has("high"))
    throw input_error(table.place(), R"(a truncated normal prior needs "low", "high" or both)");
  return graft_prior_add_truncated_normal(prior, count, table.number("mean"), table.number("sd"),
                                          table.bound("low", -HUGE_VAL),
                                          table.bound("high", HUGE_VAL));
}

void add_prior(const Table &table, size_t count, graft_prior *prior) {
  if (add_prior_of_type(table, count, prior) != GRAFT_SUCCESS)
    throw input_error(table.place(), graft_last_error());
}

void read_block(const Table &table, Problem &problem) {
  table.allow({"name", "count", "prior"});
  const std::string name = table.text("name");
  if (!is_valid_name(name))
    throw input_error(table.place("name"), "\"name\" is \"", name, "\", expected ", name_rule);
  if (std::any_of(problem.blocks.begin(), problem.blocks.end(),
                  [&](const ParameterBlock &block) { return block.name == name; }))
    throw input_error(table.place("name"), "\"name\" is \"", name, "\" again, expected a new one");
  const size_t count = table.has("count") ? table.integer("count", 1, INT_MAX) : 1;
  add_prior(table.table("prior", "the prior"), count, problem.prior.get());
  problem.blocks.push_back({name, count});
}

void read_sampler(const Table &table, Problem &problem) {
  table.allow({"samples", "seed", "move", "replicates", "steps", "max_steps", "max_stages"});
  const auto set = [&](const char *key, int least, auto setter) {
    if (table.has(key))
      check(setter(problem.options.get(), table.integer(key, least, INT_MAX)));
  };
  set("samples", 2, graft_sampler_options_set_samples);
  set("steps", 1, graft_sampler_options_set_steps);
  set("max_steps", 1, graft_sampler_options_set_max_steps);
  set("max_stages", 1, graft_sampler_options_set_max_stages);
  if (table.has("seed"))
    problem.seed = table.integer("seed", 0, INT64_MAX);
  if (table.has("replicates"))
    problem.replicates = table.integer("replicates", 1, 1000);
  if (table.has("move"))
    check(graft_sampler_options_set_move(
        problem.options.get(),
        table.choice("move", {"auto", "gibbs", "hmc", "pcn", "metropolis"}).c_str()));
}

} // namespace

Problem read_problem(const std::string &path) {
  Problem problem;
  problem.text = read_text(path);
  problem.inputs = {path};
  problem.prior = allocate(graft_prior_alloc);
  problem.options = allocate(graft_sampler_options_alloc);

  const toml::table document = parse(problem.text, path);
  const Table root(document, path, "the problem");
  root.allow({"model", "parameters", "sampler"});
  for (const Table &table : root.tables("parameters"))
    read_block(table, problem);
  if (root.has("sampler"))
    read_sampler(root.table("sampler", "[sampler]"), problem);
  read_linear_model(root.table("model", "[model]"), problem); // last, as it is the slow part
  return problem;
}

} // namespace graft::io
