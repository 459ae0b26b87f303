#include "io/problem/toml_table.hpp"

#include <algorithm>
#include <cmath>

namespace graft::io {
namespace {

bool contains(const TomlTable::Keys &keys, std::string_view key) {
  return std::find(keys.begin(), keys.end(), key) != keys.end();
}

// Whether one letter was added, dropped, changed or swapped with its neighbour, case aside.
bool is_slip_for(std::string_view typed, std::string_view key) {
  const auto same = [](char a, char b) { return (a | ' ') == (b | ' '); };
  const bool is_long = key.size() > 3;
  for (; !typed.empty() && !key.empty() && same(typed.front(), key.front()); key.remove_prefix(1))
    typed.remove_prefix(1);
  for (; !typed.empty() && !key.empty() && same(typed.back(), key.back()); key.remove_suffix(1))
    typed.remove_suffix(1);
  const bool is_swap =
      typed.size() == 2 && key.size() == 2 && typed[0] == key[1] && typed[1] == key[0];
  return is_long && (is_swap || (typed.size() <= 1 && key.size() <= 1));
}

// 1e4 is a whole number too.
std::optional<std::int64_t> to_integer(const toml::node &node, std::int64_t least,
                                       std::int64_t most) {
  std::optional<std::int64_t> value = node.value_exact<std::int64_t>();
  if (const auto real = node.value_exact<double>();
      real && *real == std::trunc(*real) && std::abs(*real) <= 0x1p53)
    value = static_cast<std::int64_t>(*real);
  return value && *value >= least && *value <= most ? value : std::nullopt;
}

} // namespace

std::string list(const TomlTable::Keys &keys) {
  std::string text;
  for (size_t i = 0; i < keys.size(); ++i)
    text += detail::join(i == 0 ? "" : i + 1 < keys.size() ? ", " : " or ", '"', keys[i], '"');
  return text;
}

std::string describe(const toml::node &node) {
  return node.is_value()   ? detail::join(toml::node_view(node))
         : node.is_table() ? "a table"
                           : "an array";
}

TomlTable::Keys TomlTable::keys() const {
  Keys keys;
  for (const auto &[key, value] : *table_)
    keys.emplace_back(key.str());
  return keys;
}

const TomlTable &TomlTable::allow(const Keys &keys) const {
  for (const auto &[key, value] : *table_)
    if (!contains(keys, key.str()))
      throw input_error({path_, key.source().begin.line}, "unknown key \"", key.str(), "\" in ",
                        name_, ", expected ", list(keys));
  return *this;
}

FileLocation TomlTable::place(const std::string &key) const {
  const toml::node *node = table_->get(key);
  return {path_, (node != nullptr ? node : table_)->source().begin.line};
}

Error TomlTable::wrong(const std::string &key, const std::string &expected) const {
  if (const toml::node *node = table_->get(key))
    return input_error(place(key), '"', key, "\" is ", describe(*node), ", expected ", expected);
  for (const std::string &other : keys())
    if (is_slip_for(other, key))
      return input_error(place(other), name_, " has no \"", key, "\"; is \"", other,
                         "\" misspelt?");
  return input_error(place(), name_, " has no \"", key, "\", expected ", expected);
}

const toml::node &TomlTable::node(const std::string &key, const std::string &expected) const {
  if (!has(key))
    throw wrong(key, expected);
  return *table_->get(key);
}

std::vector<const toml::node *> TomlTable::items(const std::string &key,
                                                 const std::string &expected) const {
  const toml::array *array = node(key, expected).as_array();
  if (array == nullptr)
    return {table_->get(key)};
  if (array->empty())
    throw wrong(key, expected);
  std::vector<const toml::node *> items;
  for (const toml::node &item : *array)
    items.push_back(&item);
  return items;
}

std::vector<std::string> TomlTable::texts(const std::string &key) const {
  const std::string expected = "one or more names in quotes";
  std::vector<std::string> texts;
  for (const toml::node *item : items(key, expected)) {
    if (!item->is_string())
      throw wrong(key, expected);
    texts.push_back(item->ref<std::string>());
  }
  return texts;
}

std::string TomlTable::text(const std::string &key) const {
  if (!has_text(key))
    throw wrong(key, "text in quotes");
  return (*table_)[key].ref<std::string>();
}

std::string TomlTable::choice(const std::string &key, const Keys &choices) const {
  if (!has_text(key) || !contains(choices, text(key)))
    throw wrong(key, list(choices));
  return text(key);
}

double TomlTable::number(const std::string &key) const {
  if (const auto whole = (*table_)[key].value_exact<std::int64_t>())
    return static_cast<double>(*whole);
  const auto value = (*table_)[key].value_exact<double>();
  if (!value || !std::isfinite(*value))
    throw wrong(key, "a finite number");
  return *value;
}

bool TomlTable::boolean(const std::string &key) const {
  if (!(*table_)[key].is_boolean())
    throw wrong(key, "true or false");
  return (*table_)[key].ref<bool>();
}

std::int64_t TomlTable::integer(const std::string &key, std::int64_t least,
                                std::int64_t most) const {
  const std::string expected = detail::join("a whole number from ", least, " to ", most);
  if (const auto value = to_integer(node(key, expected), least, most))
    return *value;
  throw wrong(key, expected);
}

std::vector<std::int64_t> TomlTable::integers(const std::string &key, std::int64_t least,
                                              std::int64_t most) const {
  const std::string expected = detail::join("whole numbers from ", least, " to ", most);
  std::vector<std::int64_t> values;
  for (const toml::node *item : items(key, expected)) {
    const auto value = to_integer(*item, least, most);
    if (!value)
      throw wrong(key, expected);
    values.push_back(*value);
  }
  return values;
}

TomlTable TomlTable::table(const std::string &key, const std::string &name) const {
  const toml::table *table = (*table_)[key].as_table();
  if (table == nullptr)
    throw wrong(key, "a table");
  return {*table, path_, name};
}

std::vector<TomlTable> TomlTable::tables(const std::string &key) const {
  const std::string name = "[[" + key + "]]";
  if (!(*table_)[key].is_array_of_tables())
    throw wrong(key, "one or more " + name + " tables");
  std::vector<TomlTable> tables;
  for (const toml::node &node : *(*table_)[key].as_array())
    tables.emplace_back(*node.as_table(), path_, name);
  return tables;
}

} // namespace graft::io
