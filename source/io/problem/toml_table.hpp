// Typed access to a TOML table, with errors that name the file, the line and what was expected.
#pragma once

#include "io/input_error.hpp"

#include <toml++/toml.h>

#include <cstdint>
#include <string>
#include <vector>

namespace graft::io {

class TomlTable {
public:
  using Keys = std::vector<std::string>;

  // name is how messages refer to the table, such as "[model]".
  TomlTable(const toml::table &table, std::string path, std::string name)
      : table_(&table), path_(std::move(path)), name_(std::move(name)) {}

  const std::string &name() const { return name_; }
  Keys keys() const;
  // Throws at any other key.
  const TomlTable &allow(const Keys &keys) const;

  bool has(const std::string &key) const { return table_->contains(key); }
  bool has_text(const std::string &key) const { return (*table_)[key].is_string(); }
  // The key's line, or the table's if the key is missing.
  FileLocation place(const std::string &key = "") const;

  // Each throws if the key is missing or has another type.
  std::string text(const std::string &key) const;
  std::string choice(const std::string &key, const Keys &choices) const;
  double number(const std::string &key) const;
  bool boolean(const std::string &key) const;
  std::int64_t integer(const std::string &key, std::int64_t least, std::int64_t most) const;
  // One value, or an array of one or more.
  std::vector<std::string> texts(const std::string &key) const;
  std::vector<std::int64_t> integers(const std::string &key, std::int64_t least,
                                     std::int64_t most) const;
  const toml::node &node(const std::string &key, const std::string &expected) const;
  TomlTable table(const std::string &key, const std::string &name) const;
  std::vector<TomlTable> tables(const std::string &key) const;

  Error wrong(const std::string &key, const std::string &expected) const;

private:
  std::vector<const toml::node *> items(const std::string &key, const std::string &expected) const;

  const toml::table *table_;
  std::string path_, name_;
};

// "a", "b" or "c"
std::string list(const TomlTable::Keys &keys);
// A value as it was written, or its kind.
std::string describe(const toml::node &node);

} // namespace graft::io
