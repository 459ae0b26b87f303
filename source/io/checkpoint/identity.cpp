#include "io/checkpoint/identity.hpp"

#include "api/sampler/handles.hpp"
#include "io/arrays/text_number.hpp"
#include "io/problem/toml_table.hpp"

#include <algorithm>
#include <iomanip>

namespace graft::io {
namespace {

using Facts = std::map<std::string, std::string>;

const std::string digest_mark = "digest ";

// The fewest digits that give the number back, so that 1, 1.0 and 1e0 are one fact.
std::string spell(double value) {
  const std::string brief = detail::join(std::setprecision(15), value + 0.0);
  return parse_number(brief) == value ? brief : detail::join(std::setprecision(17), value);
}

// An array counts by its numbers, whatever file or format it comes from.
// NOLINTNEXTLINE(misc-no-recursion): toml++ limits the depth
void add_facts(const toml::node &node, const std::string &key, const Problem &problem,
               Facts &facts) {
  const toml::source_position start = node.source().begin;
  const auto input =
      std::find_if(problem.inputs.begin(), problem.inputs.end(), [&](const Input &i) {
        return i.digest && i.line == start.line && i.column == start.column;
      });
  if (input != problem.inputs.end()) {
    facts[key] = digest_mark + std::to_string(input->digest.value_or(0));
  } else if (const toml::table *table = node.as_table()) {
    for (const auto &[name, value] : *table)
      if (name != "library") // a plugin may move, since it is probed
        add_facts(value, detail::join(key, key.empty() ? "" : ".", name.str()), problem, facts);
  } else if (const toml::array *items = node.as_array()) {
    for (size_t k = 0; k < items->size(); ++k)
      add_facts((*items)[k], detail::join(key, '[', k + 1, ']'), problem, facts);
  } else if (node.is_string()) {
    facts[key] = '"' + node.ref<std::string>() + '"';
  } else if (node.is_floating_point()) {
    facts[key] = spell(node.ref<double>());
  } else {
    facts[key] = detail::join(toml::node_view<const toml::node>(node));
  }
}

std::string describe_change(const std::string &key, const Facts &then, const Facts &now) {
  const auto value = [&](const Facts &facts) -> std::string {
    return facts.count(key) != 0 ? facts.at(key) : "not given";
  };
  if (value(then) == value(now))
    return "";
  if (value(then).rfind(digest_mark, 0) == 0 || value(now).rfind(digest_mark, 0) == 0)
    return key + " has other values";
  return key + " was " + value(then) + " and is now " + value(now);
}

toml::array to_array(const std::vector<double> &numbers) {
  toml::array array;
  array.insert(array.end(), numbers.begin(), numbers.end());
  return array;
}

std::vector<double> numbers_in(const toml::array *array) {
  std::vector<double> numbers;
  for (size_t k = 0; array != nullptr && k < array->size(); ++k)
    numbers.push_back((*array)[k].value_or(not_a_number));
  return numbers;
}

Identity with_limits_as_facts(Identity identity) {
  identity.facts["max_stages"] = std::to_string(identity.max_stages);
  if (identity.max_steps != 0)
    identity.facts["max_steps"] = std::to_string(identity.max_steps);
  identity.max_stages = identity.max_steps = 0;
  return identity;
}

} // namespace

Identity::Identity(const Problem &problem) {
  const SamplerOptions &options = problem.options->values;
  toml::table document = toml::parse(problem.text);
  document.erase("sampler");
  add_facts(document, "", problem, facts);
  facts["samples"] = std::to_string(options.samples);
  facts["seed"] = std::to_string(options.seed);
  facts["replicates"] = std::to_string(options.replicates);
  facts["move"] = options.move;
  facts["steps"] = options.steps != 0 ? std::to_string(options.steps) : "adaptive";
  if (options.is_prior_only)
    facts["prior_only"] = "true";
  max_stages = static_cast<std::int64_t>(options.max_stages);
  max_steps = static_cast<std::int64_t>(options.max_steps.value_or(0));
}

Identity::Identity(const std::string &text) {
  const toml::table document = toml::parse(text);
  const TomlTable root(document, "its identity", "the identity");
  max_stages = root.integer("max_stages", 1, INT64_MAX);
  max_steps = root.integer("max_steps", 0, INT64_MAX);
  default_max_steps = root.integer("default_max_steps", 0, INT64_MAX);
  const TomlTable stored = root.table("facts", "[facts]");
  for (const std::string &key : stored.keys())
    facts[key] = stored.text(key);
  probe.points = numbers_in(document["probe_points"].as_array());
  probe.scores = numbers_in(document["probe_scores"].as_array());
}

std::string Identity::text() const {
  toml::table stored;
  for (const auto &[key, value] : facts)
    stored.insert(key, value);
  const toml::table document{{"max_stages", max_stages},
                             {"max_steps", max_steps},
                             {"default_max_steps", default_max_steps},
                             {"probe_points", to_array(probe.points)},
                             {"probe_scores", to_array(probe.scores)},
                             {"facts", stored}};
  std::ostringstream text;
  text << toml::toml_formatter(document, toml::format_flags::allow_unicode_strings);
  return text.str();
}

std::string Identity::change_since(const Identity &earlier, const Problem &problem) const {
  constexpr size_t most_named = 3;
  std::vector<std::string> changes;
  Facts all = facts;
  all.insert(earlier.facts.begin(), earlier.facts.end());
  for (const auto &fact : all)
    if (std::string change = describe_change(fact.first, earlier.facts, facts); !change.empty())
      changes.push_back(std::move(change));
  const auto require_no_fall = [&](const char *name, std::int64_t then, std::int64_t now) {
    if (now < then)
      changes.push_back(
          detail::join(name, " was ", then, " and is now ", now, ", but may only rise"));
  };
  require_no_fall("max_stages", earlier.max_stages, max_stages);
  require_no_fall("max_steps", earlier.step_limit(earlier), step_limit(earlier));

  std::string text;
  for (size_t k = 0; k < std::min(changes.size(), most_named); ++k)
    text += (k > 0 ? "; " : "") + changes[k];
  if (changes.size() > most_named)
    text += detail::join("; and ", changes.size() - most_named, " more");
  return text.empty() ? change_in_model(*problem.model, earlier.probe) : text;
}

std::string Identity::difference_from(const Identity &other, const Problem &problem) const {
  return with_limits_as_facts(*this).change_since(with_limits_as_facts(other), problem);
}

bool Identity::has_higher_limit_than(const Identity &earlier) const {
  return max_stages > earlier.max_stages || step_limit(earlier) > earlier.step_limit(earlier);
}

} // namespace graft::io
