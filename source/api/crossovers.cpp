#include "api/crossovers.hpp"

#include "api/device.hpp"
#include "api/tuning_path.hpp"

#include <graft/error.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <map>
#include <vector>

namespace graft {
namespace {

// Cores; then solve, invert, solve_batch and invert_batch.
constexpr Crossovers built_in{16, {304, 320}, {128, 128}, {20, 256}, {16, 96}};

constexpr size_t format_version = 1, largest_file = 65536;

constexpr std::array keys{std::pair{"solve", &Crossovers::solve},
                          std::pair{"invert", &Crossovers::invert},
                          std::pair{"solve_batch", &Crossovers::solve_batch},
                          std::pair{"invert_batch", &Crossovers::invert_batch}};

template <class... Parts>
[[noreturn]] void reject(const Parts &...cause) {
  throw Error(GRAFT_INVALID_ARGUMENT, cause...);
}

// Each line's first word, with its other words.
using Entries = std::multimap<std::string, std::vector<std::string>>;

Entries read_entries(const std::string &path) {
  if (!std::filesystem::is_regular_file(path))
    reject("it is not a regular file");
  if (std::filesystem::file_size(path) > largest_file)
    reject("it is larger than ", largest_file / 1024, " KiB");
  std::ifstream file(path);
  if (!file)
    reject("it cannot be read");
  Entries entries;
  for (std::string line; std::getline(file, line);) {
    if (line.rfind("\xEF\xBB\xBF", 0) == 0)
      line.erase(0, 3);
    std::replace(line.begin(), line.end(), '=', ' ');
    std::istringstream words(line.substr(0, line.find('#')));
    words.imbue(std::locale::classic());
    if (std::string key; words >> key)
      entries.emplace(key, std::vector(std::istream_iterator<std::string>(words), {}));
  }
  return entries;
}

// Removes the key's line. Only the pairs of rows may say never.
std::vector<size_t> take(Entries &entries, const std::string &key, size_t count) {
  if (entries.count(key) != 1)
    reject(key, entries.count(key) == 0 ? " is missing" : " is given more than once");
  const bool is_pair = count == 2;
  const std::vector<std::string> words = entries.extract(key).mapped();
  if (words.size() != count)
    reject(key, " needs ", is_pair ? "two values" : "one value", ", and has ", words.size());
  std::vector<size_t> values;
  for (const std::string &word : words) {
    const char *end = word.data() + word.size();
    size_t value = 0;
    if (is_pair && word == "never")
      value = Crossover::never;
    else if (std::from_chars(word.data(), end, value).ptr != end || value < 1 ||
             value > Crossover::never)
      reject(key, " has \"", word.substr(0, 40), "\", expected a whole number from 1 to ",
             Crossover::never, is_pair ? ", or never" : "");
    values.push_back(value);
  }
  return values;
}

Crossovers parse(Entries entries) {
  if (const size_t version = take(entries, "format_version", 1)[0]; version != format_version)
    reject("format_version is ", version, ", and this Graft reads ", format_version);
  Crossovers values{};
  values.cores = static_cast<int>(take(entries, "cores", 1)[0]);
  for (const auto &[key, member] : keys) {
    const std::vector<size_t> rows = take(entries, key, 2);
    values.*member = {rows[0], rows[1]};
  }
  if (!entries.empty())
    reject("\"", entries.begin()->first.substr(0, 40), "\" is not a key");
  return values;
}

} // namespace

LoadedCrossovers load_crossovers(const std::string &path) {
  const std::string untuned = "crossovers: built in; graft tune dense measures this machine's\n";
  try {
    if (!std::filesystem::exists(path))
      return {built_in, untuned};
    return {parse(read_entries(path)), "crossovers: from " + path + '\n'};
  } catch (const std::runtime_error &error) {
    return {built_in,
            detail::join("warning: ", path, " is ignored: ", error.what(), '\n', untuned)};
  }
}

const LoadedCrossovers &loaded_crossovers() {
  static const LoadedCrossovers loaded = load_crossovers(
      tuning_path("dense", gpu_platform()->describe_device(gpu_platform()->current_device())));
  return loaded;
}

const Crossovers &crossovers() { return loaded_crossovers().values; }

std::string format_rows(size_t rows) {
  return rows < Crossover::never ? std::to_string(rows) : "never";
}

std::string format_crossovers(const Crossovers &values) {
  std::string text = detail::join(
      "# The rows from which the GPU is faster than one core, and than all the cores.\n",
      "format_version = ", format_version, "\ncores = ", std::to_string(values.cores), '\n');
  for (const auto &[key, member] : keys)
    text += detail::join(key, " = ", format_rows((values.*member).one_core), ' ',
                         format_rows((values.*member).all_cores), '\n');
  return text;
}

} // namespace graft
