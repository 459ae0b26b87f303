#include "tune/graph/schedule_text.hpp"

#include "core/links.hpp"
#include "core/output_file.hpp"
#include "core/small_text.hpp"
#include "tune/graph/partial_schedule.hpp"
#include "tune/graph/schedule_kind.hpp"

#include <algorithm>
#include <iomanip>
#include <unistd.h>

namespace graft::tune {
namespace {

constexpr int format_version = 1;

// "key = value ...". A value may stand in quotes, in which \" and \\ are those two characters.
struct Line {
  size_t number;
  std::string key;
  std::vector<std::string> values{};
};

class Reader {
public:
  Reader(const ScheduleSpace &space, const Schedule &schedule)
      : space_(space), origin_(schedule.origin()), partial_(space, most_streams) {
    if (schedule.text().find('\0') != std::string::npos)
      reject(0, "it is not text in UTF-8");
    size_t number = 0;
    for (const std::string &text : lines_of(schedule.text()))
      split(text, ++number);
  }

  Implementation read() {
    if (const Line line = take_only("format_version");
        line.values[0] != std::to_string(format_version))
      reject(line.number, "format_version is ", shown(line.values[0]), ", and this Graft reads ",
             format_version);
    if (const Line line = take_only("graph"); line.values[0] != space_.name)
      reject(line.number, "it was made for another graph: ", shown(line.values[0]), ", not ",
             in_quotes(space_.name));
    const Line signature = take_only("signature");
    while (partial_.is_choosing())
      choose(partial_.decisions());
    if (signature.values[0] != std::to_string(space_.signature(partial_.left())))
      reject_graph(signature.number, "its operations or their dependencies differ");
    for (const Line &line : lines_)
      place(line);
    if (const std::vector<Decision> decisions = partial_.decisions(); !decisions.empty())
      reject(0, in_quotes(space_.operations[decisions[0].item].name), " is missing");
    return partial_.implementation();
  }

private:
  template <class... Parts>
  [[noreturn]] void reject(size_t line, const Parts &...cause) const {
    throw Error(GRAFT_INVALID_ARGUMENT, origin_, line != 0 ? detail::join(':', line) : "", ": ",
                cause...);
  }

  template <class... Parts>
  [[noreturn]] void reject_graph(size_t line, const Parts &...cause) const {
    const bool had_gpu = std::any_of(lines_.begin(), lines_.end(), [](const Line &each) {
      return each.key == "run" && each.values.size() == 2;
    });
    if (had_gpu != space_.has_gpu_work())
      reject(0, "it was made for another graph: one on ",
             had_gpu ? "a GPU, and this is on the CPU" : "the CPU, and this is on a GPU");
    reject(line, "it was made for another graph: ", cause...);
  }

  static std::string shown(const std::string &word) { return in_quotes(word.substr(0, 200)); }

  void split(const std::string &text, size_t number) {
    const size_t equals = text.find_first_of("=#");
    std::istringstream left(text.substr(0, equals));
    Line line{number, ""};
    const bool has_equals = equals != std::string::npos && text[equals] == '=';
    if (!(left >> line.key) && !has_equals)
      return;
    if (std::string more; !has_equals || line.key.empty() || left >> more)
      reject(number, "expected a line of the form key = value");
    std::istringstream right(text.substr(equals + 1) + ' ');
    for (std::string value; right >> std::ws && !right.eof() && right.peek() != '#';) {
      const bool is_bare = right.peek() != '"';
      if (!(right >> std::quoted(value)))
        reject(number, "a quotation mark is not closed");
      const size_t comment = is_bare ? value.find('#') : std::string::npos;
      line.values.push_back(value.substr(0, comment));
      if (comment != std::string::npos)
        break;
    }
    lines_.push_back(std::move(line));
  }

  template <class Matches>
  std::optional<Line> take(const std::string &what, Matches matches) {
    const auto first = std::find_if(lines_.begin(), lines_.end(), matches);
    if (first == lines_.end())
      return std::nullopt;
    if (const auto second = std::find_if(first + 1, lines_.end(), matches); second != lines_.end())
      reject(second->number, what, " is given more than once");
    Line line = std::move(*first);
    lines_.erase(first);
    return line;
  }

  Line take_only(const std::string &key) {
    const std::optional<Line> line = take(key, [&](const Line &each) { return each.key == key; });
    if (!line)
      reject(0, key, " is missing, so it is not a whole schedule");
    if (line->values.size() != 1)
      reject(line->number, key, " needs one value, and has ", line->values.size());
    return *line;
  }

  void choose(const std::vector<Decision> &decisions) {
    const Alternatives &choice = space_.choices[decisions[0].item];
    const std::optional<Line> line = take(in_quotes(choice.name), [&](const Line &each) {
      return each.key == "choose" && each.values.size() == 2 && each.values[0] == choice.name;
    });
    if (!line)
      reject_graph(0, "it has no variant for ", in_quotes(choice.name));
    const auto variant = std::find(choice.variants.begin(), choice.variants.end(), line->values[1]);
    if (variant == choice.variants.end())
      reject_graph(line->number, "here ", in_quotes(choice.name), " has no variant ",
                   shown(line->values[1]));
    partial_.make(decisions[variant - choice.variants.begin()]);
  }

  void place(const Line &line) {
    if (line.key != "run" || line.values.empty() || line.values.size() > 2)
      reject(line.number, "expected run = \"OPERATION\", with a stream if it is on the GPU");
    const Operations &left = partial_.left();
    const std::vector<Operation> &all = space_.operations;
    size_t index = 0;
    while (index < all.size() && !(left[index] && all[index].name == line.values[0]))
      ++index;
    if (index == all.size())
      reject(line.number, shown(line.values[0]), " is not an operation that is left to run");
    const Operation &operation = all[index];
    for (size_t other = 0; other < all.size(); ++other)
      if (left[other] && operation.earlier[other])
        reject(line.number, in_quotes(operation.name), " must follow ", in_quotes(all[other].name));
    const bool is_on_gpu = operation.kind == PartKind::gpu;
    if (is_on_gpu != (line.values.size() == 2))
      reject(line.number, in_quotes(operation.name),
             is_on_gpu ? " needs a stream" : " runs on the host, and takes no stream");
    partial_.make({static_cast<int>(index), is_on_gpu ? stream_of(line) : none});
  }

  int stream_of(const Line &line) {
    const std::string &label = line.values[1];
    if (label.size() != 1 || label[0] < '0' || label[0] >= '0' + most_streams)
      reject(line.number, "the stream is ", shown(label), ", expected 0 to ", most_streams - 1);
    return streams_.emplace(label, streams_.size()).first->second;
  }

  const ScheduleSpace &space_;
  std::string origin_;
  std::vector<Line> lines_; // that are not yet used
  PartialSchedule partial_;
  std::map<std::string, int> streams_; // by their first use
};

} // namespace

Schedule to_schedule(const ScheduleSpace &space, const Implementation &implementation) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text << "format_version = " << format_version << "\ngraph = " << std::quoted(space.name)
       << "\nsignature = " << space.signature(space.running(implementation.variants)) << '\n';
  for (size_t k = 0; k < space.choices.size(); ++k)
    if (const int variant = implementation.variants[k]; variant != none)
      text << "choose = " << std::quoted(space.choices[k].name) << ' '
           << std::quoted(space.choices[k].variants[variant]) << '\n';
  for (const auto &[operation, stream] : implementation.order) {
    text << "run = " << std::quoted(space.operations[operation].name);
    if (stream != none)
      text << ' ' << stream;
    text << '\n';
  }
  return Schedule(text.str());
}

Implementation from_schedule(const ScheduleSpace &space, const Schedule &schedule) {
  return Reader(space, schedule).read();
}

Schedule Schedule::read(const std::string &path) {
  try {
    return Schedule(read_small_text(path, largest_schedule), path);
  } catch (const Error &error) {
    throw Error(error.status(), path, ": ", error.what());
  }
}

// Any number of ranks may write one path at once.
void Schedule::write(const std::string &path) const {
  require_no_other_file_at(path);
  const std::string target = follow_links(path);
  OutputFile file(target, detail::join('.', getpid()));
  file.write(text_);
  file.commit(target);
}

} // namespace graft::tune
