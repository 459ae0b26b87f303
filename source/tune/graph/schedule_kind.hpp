#pragma once

#include "core/output_kind.hpp"
#include "core/settings_file.hpp"

#include <set>

namespace graft {

constexpr std::size_t largest_schedule = std::size_t{1} << 20;

// Whether a text has the keys that a schedule needs, and no line but a schedule's.
inline bool has_schedule_keys(const std::string &text) {
  std::set<std::string> keys;
  try {
    const SettingsFile file(text, SettingsFile::optional);
    for (const SettingsLine &line : file.lines())
      keys.insert(line.key);
  } catch (const SettingsError &) {
    return false;
  }
  keys.erase("choose");
  keys.erase("run");
  return keys == std::set<std::string>{"format_version", "graph", "signature"};
}

constexpr OutputKind schedule_kind{"a schedule", has_schedule_keys, largest_schedule};

inline void require_no_other_file_at(const std::string &path) {
  schedule_kind.require_nothing_else_at(path, "remove it, or choose another name");
}

} // namespace graft
