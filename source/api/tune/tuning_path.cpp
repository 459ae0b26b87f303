#include "api/tune/tuning_path.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <locale>

namespace graft {
namespace {

std::filesystem::path tuning_folder() {
  for (const auto &[variable, below] :
       {std::pair{"GRAFT_TUNING_DIR", ""}, {"XDG_CONFIG_HOME", "graft"}, {"HOME", ".config/graft"}})
    if (const char *value = std::getenv(variable); value != nullptr && *value != '\0')
      return std::filesystem::path(value) / below;
  return {};
}

// Arm processors have a part number in place of a name.
std::string cpu_model() {
  std::ifstream processors("/proc/cpuinfo");
  for (std::string line; std::getline(processors, line);)
    if (line.rfind("model name", 0) == 0 || line.rfind("CPU part", 0) == 0)
      return line.substr(line.find(':') + 1);
  return "cpu";
}

// The runs of letters and digits, joined by hyphens.
std::string hyphenated(const std::string &text) {
  std::string name;
  bool is_in_word = false;
  for (const char c : text) {
    const bool was_in_word = is_in_word;
    is_in_word = std::isalnum(c, std::locale::classic());
    if (is_in_word && !was_in_word && !name.empty())
      name += '-';
    if (is_in_word)
      name += c;
  }
  return name;
}

} // namespace

std::string tuning_path(const std::string &name) {
  const std::filesystem::path folder = tuning_folder();
  return folder.empty() ? folder : folder / (name + ".txt");
}

std::string tuning_path(const std::string &subject, const std::string &gpu) {
  return tuning_path(subject + '_' + hyphenated(cpu_model()) + '_' +
                     hyphenated(gpu.substr(0, gpu.find(','))));
}

} // namespace graft
