// Reads the lines of "key = numbers" that `graft tune` stores. Every fault throws.
#pragma once

#include <graft/error.hpp>

#include <map>
#include <string>
#include <vector>

namespace graft {

class TuningFile {
public:
  static constexpr std::size_t largest_value = 1'000'000;

  explicit TuningFile(const std::string &path);

  // Removes the key's line, which has one or two values. A word may stand for the largest.
  std::vector<std::size_t> take(const std::string &key, std::size_t count,
                                const std::string &for_largest = "");
  void require_version(std::size_t readable);
  void require_no_more() const;

  template <class... Parts>
  [[noreturn]] static void reject(const Parts &...cause) {
    throw Error(GRAFT_INVALID_ARGUMENT, cause...);
  }

private:
  std::multimap<std::string, std::vector<std::string>>
      entries_; // each line's first word, and its others
};

} // namespace graft
