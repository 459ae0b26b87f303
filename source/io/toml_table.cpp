#include "io/toml_table.hpp"

#include <algorithm>
#include <cmath>

namespace graft::io {
namespace {

bool contains(const Table::Keys &keys, std::string_view key) {
  return std::find(keys.begin(), keys.end(), key) != keys.end();
}

// "a", "b" or "c"
std::string list(const Table::Keys &keys) {
  std::string text;
  for (size_t i = 0; i < keys.size(); ++i)
    text += detail::join(i == 0 ? "" : i + 1 < keys.size() ? ", " : " or ", '"', keys[i], '"');
  return text;
}

} // namespace

const Table &Table::allow(const Keys &keys) const {
  for (const auto &[key, value] : *table_)
    if (!contains(keys, key.str()))
      throw input_error({path_, key.source().begin.line}, "unknown key \"", key.str(), "\" in ",
                        name_, ", expected ", list(keys));
  return *this;
}

Place Table::place(const std::string &key) const {
  const toml::node *node = table_->get(key);
  return {path_, (node != nullptr ? node : table_)->source().begin.line};
}

Error Table::wrong(const std::string &key, const std::string &expected) const {
  const auto node = (*table_)[key];
  if (!node)
    return input_error(place(), name_, " has no \"", key, "\", expected ", expected);
  const std::string found = node.is_value()   ? detail::join(node)
                            : node.is_table() ? "a table"
                                              : "an array";
  return input_error(place(key), '"', key, "\" is ", found, ", expected ", expected);
}

std::string Table::text(const std::string &key) const {
  if (!has_text(key))
    throw wrong(key, "text in quotes");
  return (*table_)[key].ref<std::string>();
}

std::string Table::choice(const std::string &key, const Keys &choices) const {
  if (!has_text(key) || !contains(choices, text(key)))
    throw wrong(key, list(choices));
  return text(key);
}

double Table::number(const std::string &key) const {
  if (const auto whole = (*table_)[key].value_exact<std::int64_t>())
    return static_cast<double>(*whole);
  const auto value = (*table_)[key].value_exact<double>();
  if (!value || !std::isfinite(*value))
    throw wrong(key, "a finite number");
  return *value;
}

double Table::bound(const std::string &key, double open) const {
  return !has(key) || (*table_)[key].value_exact<double>() == open ? open : number(key);
}

// 1e4 is a whole number too.
std::int64_t Table::integer(const std::string &key, std::int64_t least, std::int64_t most) const {
  const auto node = (*table_)[key];
  std::optional<std::int64_t> value = node.value_exact<std::int64_t>();
  if (const auto real = node.value_exact<double>();
      real && *real == std::trunc(*real) && std::abs(*real) <= 0x1p53)
    value = static_cast<std::int64_t>(*real);
  if (!value || *value < least || *value > most)
    throw wrong(key, detail::join("a whole number from ", least, " to ", most));
  return *value;
}

Table Table::table(const std::string &key, const std::string &name) const {
  const toml::table *table = (*table_)[key].as_table();
  if (table == nullptr)
    throw wrong(key, "a table");
  return {*table, path_, name};
}

std::vector<Table> Table::tables(const std::string &key) const {
  const std::string name = "[[" + key + "]]";
  if (!(*table_)[key].is_array_of_tables())
    throw wrong(key, "one or more " + name + " tables");
  std::vector<Table> tables;
  for (const toml::node &node : *(*table_)[key].as_array())
    tables.emplace_back(*node.as_table(), path_, name);
  return tables;
}

} // namespace graft::io
