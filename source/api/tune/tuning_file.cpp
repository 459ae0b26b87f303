#include "api/tune/tuning_file.hpp"

#include "core/small_text.hpp"

#include <algorithm>
#include <charconv>
#include <iterator>

namespace graft {

TuningFile::TuningFile(const std::string &path) {
  constexpr size_t largest_file = 65536;
  for (std::string &line : lines_of(read_small_text(path, largest_file))) {
    std::replace(line.begin(), line.end(), '=', ' ');
    std::istringstream words(line.substr(0, line.find('#')));
    words.imbue(std::locale::classic());
    if (std::string key; words >> key)
      entries_.emplace(key, std::vector(std::istream_iterator<std::string>(words), {}));
  }
}

std::vector<size_t> TuningFile::take(const std::string &key, size_t count,
                                     const std::string &for_largest) {
  if (entries_.count(key) != 1)
    reject(key, entries_.count(key) == 0 ? " is missing" : " is given more than once");
  const std::vector<std::string> words = entries_.extract(key).mapped();
  if (words.size() != count)
    reject(key, " needs ", count == 2 ? "two values" : "one value", ", and has ", words.size());
  std::vector<size_t> values;
  for (const std::string &word : words) {
    const char *end = word.data() + word.size();
    size_t value = 0;
    if (word == for_largest)
      value = largest_value;
    else if (std::from_chars(word.data(), end, value).ptr != end || value < 1 ||
             value > largest_value)
      reject(key, " has \"", word.substr(0, 40), "\", expected a whole number from 1 to ",
             largest_value, for_largest.empty() ? "" : ", or ", for_largest);
    values.push_back(value);
  }
  return values;
}

void TuningFile::require_version(size_t readable) {
  if (const size_t version = take("format_version", 1)[0]; version != readable)
    reject("format_version is ", version, ", and this Graft reads ", readable);
}

void TuningFile::require_no_more() const {
  if (!entries_.empty())
    reject("\"", entries_.begin()->first.substr(0, 40), "\" is not a key");
}

} // namespace graft
