// Reads the lines of "key = numbers" that `graft tune` stores. Every fault throws.
#pragma once

#include <graft/error.hpp>

#include <filesystem>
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

template <class Values>
struct Loaded {
  Values values;
  std::string origin; // lines for graft_device_info
};

// What parse(TuningFile) gives, or the built-in values unless the file is sound.
template <class Values, class Parse>
Loaded<Values> load_tuning(const char *topic, const std::string &path, const Values &built_in,
                           const char *about_built_in, Parse parse) {
  const std::string untuned = detail::join(topic, ": ", about_built_in, '\n');
  try {
    if (!std::filesystem::exists(path))
      return {built_in, untuned};
    return {parse(TuningFile(path)), detail::join(topic, ": from ", path, '\n')};
  } catch (const std::runtime_error &error) {
    return {built_in,
            detail::join("warning: ", path, " is ignored: ", error.what(), '\n', untuned)};
  }
}

} // namespace graft
