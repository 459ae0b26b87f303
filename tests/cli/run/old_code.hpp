// The builds of tests/shim/old_code.c.
#pragma once

#include "support/shell.hpp"

#include <array>

namespace test {

// With GSL as a shared library: the program's own, and a plugin's.
inline const std::array<std::string, 2> shared_programs{
    "test-old-code", R"(test-plugin-host "$GRAFT_BIN/../lib/test-old-code.so")"};

inline const char *needs_shared_gsl() {
  return Scratch().run("command -v test-old-code").status != 0 ? "GSL is static only" : nullptr;
}

inline const char *needs_static_gsl() {
  return Scratch().run("command -v test-old-code-static").status != 0 ? "there is no libgsl.a"
                                                                      : nullptr;
}

inline size_t count(const std::string &text, const std::string &part) {
  size_t found = 0;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1))
    ++found;
  return found;
}

// The first line that starts so, with single spaces between its words.
inline std::string line_of(const CommandResult &outcome, const std::string &start) {
  std::string line;
  for (size_t k = ('\n' + outcome.output).find('\n' + start);
       k < outcome.output.size() && outcome.output[k] != '\n'; ++k)
    if (outcome.output[k] != ' ' || line.back() != ' ')
      line += outcome.output[k];
  return line;
}

} // namespace test
