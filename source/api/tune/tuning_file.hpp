// Loads a file that `graft tune` has stored. A faulty one gives way to the built-in values.
#pragma once

#include "core/settings_file.hpp"

namespace graft {

template <class Values>
struct Loaded {
  Values values;
  std::string origin; // lines for graft_device_info
};

// What parse(SettingsFile) gives, or the built-in values unless the file is sound.
template <class Values, class Parse>
Loaded<Values> load_tuning(const char *topic, const std::string &path, const Values &built_in,
                           const char *about_built_in, Parse parse) {
  constexpr std::size_t largest_file = 65536;
  const std::string untuned = detail::join(topic, ": ", about_built_in, '\n');
  const auto ignore = [&](const char *cause, std::size_t line) -> Loaded<Values> {
    return {built_in,
            detail::join("warning: ", path, " is ignored: ", cause,
                         line != 0 ? detail::join(" (line ", line, ')') : "", '\n', untuned)};
  };
  try {
    if (!std::filesystem::exists(path))
      return {built_in, untuned};
    return {parse(SettingsFile(read_settings_text(path, largest_file), SettingsFile::optional)),
            detail::join(topic, ": from ", path, '\n')};
  } catch (const SettingsError &error) {
    return ignore(error.what(), error.line);
  } catch (const std::runtime_error &error) {
    return ignore(error.what(), 0);
  }
}

} // namespace graft
