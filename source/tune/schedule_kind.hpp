#pragma once

#include "core/output_kind.hpp"

namespace graft {

constexpr OutputKind schedule_kind{
    "a schedule", [](const std::string &start) {
      const auto has_key = [lines = '\n' + start](const std::string &key) {
        return lines.find('\n' + key + " = ") != std::string::npos;
      };
      return has_key("format_version") && has_key("graph") && has_key("signature");
    }};

inline void require_no_other_file_at(const std::string &path) {
  schedule_kind.require_nothing_else_at(path, "remove it, or choose another name");
}

} // namespace graft
