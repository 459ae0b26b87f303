// What the tests of the array readers share.
#pragma once

#include "io/arrays/array.hpp"
#include "support/shell.hpp"

#include <graft/error.hpp>

namespace test {

// "2 x 2: 1 2 3 4", or the input error.
template <class Read>
std::string outcome_of(const Read &read) {
  try {
    const graft::io::Array array = read();
    std::ostringstream text;
    text << array.rows << " x " << array.columns << ':';
    for (const double value : array.values)
      text << ' ' << value;
    return text.str();
  } catch (const graft::Error &error) {
    return error.status() == GRAFT_INVALID_ARGUMENT ? error.what() : "not an input error";
  }
}

inline graft::io::Array array_from(const std::string &bytes) {
  const Scratch scratch;
  scratch.write("a", bytes);
  return graft::io::read_array(scratch.path("a"));
}

inline std::string reading(const std::string &bytes) {
  return outcome_of([&] { return array_from(bytes); });
}

struct Case {
  std::string bytes;
  const char *outcome;
};

} // namespace test

#define ASSERT_SAME_TEXT(text, expected)                                                           \
  ck_assert_msg((text) == (expected), "\"%.1500s\" is not \"%s\"", (text).c_str(), expected)
