#include "tune/graph/schedule_text.hpp"

#include "core/links.hpp"
#include "core/output_file.hpp"
#include "core/settings_file.hpp"
#include "tune/graph/partial_schedule.hpp"
#include "tune/graph/schedule_kind.hpp"

#include <algorithm>
#include <iomanip>
#include <map>
#include <unistd.h>

namespace graft::tune {
namespace {

constexpr int format_version = 1;

Error located(const std::string &origin, const SettingsError &error) {
  return Error(error.status(), origin, error.line != 0 ? detail::join(':', error.line) : "", ": ",
               error.what());
}

class ScheduleReader {
public:
  ScheduleReader(const ScheduleSpace &space, const std::string &text)
      : space_(space), file_(text, SettingsFile::required), partial_(space, most_streams) {}

  Implementation read() {
    file_.require_version(format_version);
    if (const SettingsLine line = file_.take("graph"); line.values[0] != space_.name)
      throw SettingsError(line.number, "it was made for another graph: ", excerpt(line.values[0]),
                          ", not ", in_quotes(space_.name));
    const SettingsLine signature = file_.take("signature");
    while (partial_.is_choosing())
      choose(partial_.decisions());
    if (signature.values[0] != std::to_string(space_.signature(partial_.left())))
      reject_graph(signature.number, "its operations or their dependencies differ");
    for (const SettingsLine &line : file_.lines())
      place(line);
    if (const std::vector<Decision> decisions = partial_.decisions(); !decisions.empty())
      throw SettingsError(0, in_quotes(space_.operations[decisions[0].item].name), " is missing");
    return partial_.implementation();
  }

private:
  template <class... Parts>
  [[noreturn]] void reject_graph(size_t line, const Parts &...cause) const {
    const bool had_gpu =
        std::any_of(file_.lines().begin(), file_.lines().end(), [](const SettingsLine &each) {
          return each.key == "run" && each.values.size() == 2;
        });
    if (had_gpu != space_.has_gpu_work())
      throw SettingsError(0, "it was made for another graph: one on ",
                          had_gpu ? "a GPU, and this is on the CPU"
                                  : "the CPU, and this is on a GPU");
    throw SettingsError(line, "it was made for another graph: ", cause...);
  }

  void choose(const std::vector<Decision> &decisions) {
    const Alternatives &choice = space_.choices[decisions[0].item];
    const std::optional<SettingsLine> line =
        file_.take_if(in_quotes(choice.name), [&](const SettingsLine &each) {
          return each.key == "choose" && each.values.size() == 2 && each.values[0] == choice.name;
        });
    if (!line)
      reject_graph(0, "it has no variant for ", in_quotes(choice.name));
    const auto variant = std::find(choice.variants.begin(), choice.variants.end(), line->values[1]);
    if (variant == choice.variants.end())
      reject_graph(line->number, "here ", in_quotes(choice.name), " has no variant ",
                   excerpt(line->values[1]));
    partial_.make(decisions[variant - choice.variants.begin()]);
  }

  void place(const SettingsLine &line) {
    if (line.key != "run" || line.values.empty() || line.values.size() > 2)
      throw SettingsError(line.number,
                          "expected run = \"OPERATION\", with a stream if it is on the GPU");
    const Operations &left = partial_.left();
    const std::vector<Operation> &all = space_.operations;
    size_t index = 0;
    while (index < all.size() && !(left[index] && all[index].name == line.values[0]))
      ++index;
    if (index == all.size())
      throw SettingsError(line.number, excerpt(line.values[0]),
                          " is not an operation that is left to run");
    const Operation &operation = all[index];
    for (size_t other = 0; other < all.size(); ++other)
      if (left[other] && operation.earlier[other])
        throw SettingsError(line.number, in_quotes(operation.name), " must follow ",
                            in_quotes(all[other].name));
    const bool is_on_gpu = operation.kind == PartKind::gpu;
    if (is_on_gpu != (line.values.size() == 2))
      throw SettingsError(line.number, in_quotes(operation.name),
                          is_on_gpu ? " needs a stream" : " runs on the host, and takes no stream");
    partial_.make({static_cast<int>(index), is_on_gpu ? stream_of(line) : none});
  }

  int stream_of(const SettingsLine &line) {
    const std::string &label = line.values[1];
    if (label.size() != 1 || label[0] < '0' || label[0] >= '0' + most_streams)
      throw SettingsError(line.number, "the stream is ", excerpt(label), ", expected 0 to ",
                          most_streams - 1);
    return streams_.emplace(label, streams_.size()).first->second;
  }

  const ScheduleSpace &space_;
  SettingsFile file_;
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
  try {
    return ScheduleReader(space, schedule.text()).read();
  } catch (const SettingsError &error) {
    throw located(schedule.origin(), error);
  }
}

Schedule Schedule::read(const std::string &path) {
  try {
    return Schedule(read_settings_text(path, largest_schedule), path);
  } catch (const SettingsError &error) {
    throw located(path, error);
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
