// The parser of the short files of settings that Graft stores, and that people may edit: tuning
// files and schedules. A line is "key = value ...", and # starts a comment. A value may stand in
// quotes, in which \" and \\ are those two characters. It is inline, like OutputFile, whose users
// ask it what they are about to replace.
#pragma once

#include <graft/error.hpp>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <optional>
#include <vector>

namespace graft {

// The cause names neither the file nor the line. Line 0 stands for the file as a whole.
struct SettingsError : Error {
  template <class... Parts>
  explicit SettingsError(std::size_t line, const Parts &...cause)
      : Error(GRAFT_INVALID_ARGUMENT, cause...), line(line) {}

  std::size_t line;
};

inline std::string read_settings_text(const std::string &path, std::size_t most_bytes) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error))
    throw SettingsError(0, error ? error.message() : "it is not a regular file");
  if (std::filesystem::file_size(path) > most_bytes)
    throw SettingsError(0, "it is larger than ", most_bytes / 1024, " KiB");
  std::ifstream file(path);
  if (!file)
    throw SettingsError(0, "it cannot be read");
  return {std::istreambuf_iterator<char>(file), {}};
}

// A word of a file, as a message shows it.
inline std::string excerpt(const std::string &word) { return '"' + word.substr(0, 200) + '"'; }

struct SettingsLine {
  static constexpr std::size_t largest_number = 1'000'000;

  std::size_t number;
  std::string key;
  std::vector<std::string> values{};

  // A word may stand for the largest number.
  std::size_t whole_number(std::size_t index, const std::string &for_largest = "") const {
    const std::string &word = values[index];
    if (!word.empty() && word == for_largest)
      return largest_number;
    const char *end = word.data() + word.size();
    std::size_t value = 0;
    if (std::from_chars(word.data(), end, value).ptr != end || value < 1 || value > largest_number)
      throw SettingsError(number, key, " has ", excerpt(word),
                          ", expected a whole number from 1 to ", largest_number,
                          for_largest.empty() ? "" : ", or ", for_largest);
    return value;
  }
};

// Its reader takes the lines out one by one. Every fault throws a SettingsError.
class SettingsFile {
public:
  // Where no value can contain an equals sign, as in a tuning file, it counts as a space.
  enum Equals { required, optional };

  SettingsFile(const std::string &text, Equals equals) {
    const std::vector<std::string> lines = split_lines(text);
    for (const std::string &line : lines)
      if (line.find('\0') < line.find('#'))
        throw SettingsError(0, "it is not text in UTF-8");
    for (std::size_t k = 0; k < lines.size(); ++k)
      parse_line(lines[k], k + 1, equals);
  }

  // Those that have not been taken.
  const std::vector<SettingsLine> &lines() const { return lines_; }

  // The one line that matches, if there is any.
  template <class Matches>
  std::optional<SettingsLine> take_if(const std::string &what, Matches matches) {
    const auto first = std::find_if(lines_.begin(), lines_.end(), matches);
    if (first == lines_.end())
      return std::nullopt;
    if (const auto second = std::find_if(first + 1, lines_.end(), matches); second != lines_.end())
      throw SettingsError(second->number, what, " is given more than once");
    SettingsLine line = std::move(*first);
    lines_.erase(first);
    return line;
  }

  // The key's line, which must have one value or two.
  SettingsLine take(const std::string &key, std::size_t values = 1) {
    const auto line = take_if(key, [&](const SettingsLine &each) { return each.key == key; });
    if (!line)
      throw SettingsError(0, key, " is missing");
    if (line->values.size() != values)
      throw SettingsError(line->number, key, " needs ", values == 2 ? "two values" : "one value",
                          ", and has ", line->values.size());
    return *line;
  }

  void require_version(std::size_t readable) {
    const SettingsLine line = take("format_version");
    if (const std::size_t version = line.whole_number(0); version != readable)
      throw SettingsError(line.number, "format_version is ", version, ", and this Graft reads ",
                          readable);
  }

  void require_no_more() const {
    if (!lines_.empty())
      throw SettingsError(lines_[0].number, excerpt(lines_[0].key), " is not a key");
  }

private:
  // Without their ends, of any system, or a byte order mark.
  static std::vector<std::string> split_lines(const std::string &text) {
    std::vector<std::string> lines;
    for (std::size_t first = 0; first < text.size();) {
      const std::size_t end = std::min(text.find_first_of("\r\n", first), text.size());
      first += text.compare(first, 3, "\xEF\xBB\xBF") == 0 ? 3 : 0;
      lines.push_back(text.substr(first, end - first));
      first = end + (text.compare(end, 2, "\r\n") == 0 ? 2 : 1);
    }
    return lines;
  }

  // Up to a comment.
  static std::vector<std::string> split_words(const std::string &text, std::size_t number) {
    std::istringstream rest(text + ' ');
    rest.imbue(std::locale::classic());
    std::vector<std::string> words;
    for (std::string word; rest >> std::ws && !rest.eof() && rest.peek() != '#';) {
      const bool is_bare = rest.peek() != '"';
      if (!(rest >> std::quoted(word)))
        throw SettingsError(number, "a quotation mark is not closed");
      const std::size_t comment = is_bare ? word.find('#') : std::string::npos;
      words.push_back(word.substr(0, comment));
      if (comment != std::string::npos)
        break;
    }
    return words;
  }

  void parse_line(std::string text, std::size_t number, Equals equals) {
    if (equals == optional) {
      std::replace(text.begin(), text.end(), '=', ' ');
    } else {
      const std::size_t sign = text.find_first_of("=#");
      const bool has_sign = sign != std::string::npos && text[sign] == '=';
      if (split_words(text.substr(0, sign), number).size() != (has_sign ? 1 : 0))
        throw SettingsError(number, "expected a line of the form key = value");
      if (has_sign)
        text[sign] = ' ';
    }
    if (const std::vector<std::string> words = split_words(text, number); !words.empty())
      lines_.push_back({number, words[0], {words.begin() + 1, words.end()}});
  }

  std::vector<SettingsLine> lines_;
};

} // namespace graft
