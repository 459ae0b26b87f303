#include "io/checkpoint/state_numbers.hpp"

#include <graft/error.hpp>

#include <array>

namespace graft::io {
namespace {

// The order of the format, for writing and reading alike. A list, or an optional, is its size and
// then its entries.

template <class Archive, class Record>
void transfer_stage(Archive &archive, Record &stage) {
  archive(stage.beta, stage.effective_samples, stage.steps, stage.acceptance, stage.correlation,
          stage.drift, stage.non_finite, stage.seconds, stage.evaluations);
}

template <class Archive, class State>
void transfer(Archive &archive, State &state) {
  const auto sized = [&](auto &list) -> auto & {
    archive.size_of(list);
    return list;
  };
  auto &progress = state.progress;
  archive(progress.log_evidence, progress.is_anchor_adrift, state.non_finite, state.width);
  for (auto &stage : sized(progress.stages))
    transfer_stage(archive, stage);
  if (auto &open = sized(progress.open)) {
    transfer_stage(archive, open->record);
    archive(open->log_mean_weight, open->accepted, open->burst, open->taken);
  }
  for (auto *arrays : {&state.adaptation, &state.anchors})
    for (auto &array : sized(*arrays))
      for (auto &value : sized(array))
        archive(value);
  for (auto &value : sized(state.position))
    archive(value);
  if (archive.is_at_end()) // of version 1
    return;
  auto &floor = progress.floor;
  archive(floor.phase, floor.level, floor.goal, floor.rounds, floor.found, floor.peak,
          floor.evaluations, floor.seconds);
}

struct StateWriter {
  template <class... Values>
  void operator()(const Values &...values) {
    (numbers.push_back(static_cast<double>(values)), ...);
  }

  template <class T>
  void size_of(const std::vector<T> &list) {
    (*this)(list.size());
  }

  template <class T>
  void size_of(const std::optional<T> &value) {
    (*this)(value.has_value());
  }

  static bool is_at_end() { return false; }

  std::vector<double> numbers;
};

struct StateReader {
  template <class... Values>
  void operator()(Values &...values) {
    (read(values), ...);
  }

  template <class T>
  void size_of(std::vector<T> &list) {
    list.resize(whole(numbers.size()));
  }

  template <class T>
  void size_of(std::optional<T> &value) {
    if (whole(1) == 1)
      value.emplace();
  }

  void read(double &value) {
    require(next < numbers.size());
    value = numbers[next++];
  }
  void read(size_t &value) { value = whole(size_t{1} << 53); }
  void read(bool &value) { value = whole(1) == 1; }
  void read(Floor::Phase &phase) {
    phase = static_cast<Floor::Phase>(whole(static_cast<size_t>(Floor::Phase::probing)));
  }

  bool is_at_end() const { return next == numbers.size(); }

  size_t whole(size_t most) {
    double value = 0;
    read(value);
    require(value >= 0 && value <= static_cast<double>(most));
    return static_cast<size_t>(value);
  }

  static void require(bool is_sound) {
    if (!is_sound)
      throw Error(GRAFT_INVALID_ARGUMENT, "its state is malformed");
  }

  const std::vector<double> &numbers;
  size_t next = 0;
};

} // namespace

std::vector<double> to_numbers(const SamplerState &state) {
  StateWriter writer;
  transfer(writer, state);
  return std::move(writer.numbers);
}

SamplerState from_numbers(const std::string &move, const std::vector<double> &numbers) {
  StateReader reader{numbers};
  SamplerState state{{move, {}}};
  transfer(reader, state);
  return state;
}

std::string take_move_code(std::vector<double> &numbers) {
  constexpr std::array names{"metropolis", "pcn", "hmc", "gibbs"};
  const char *name = names.at(StateReader{numbers}.whole(names.size() - 1));
  numbers.erase(numbers.begin());
  return name;
}

} // namespace graft::io
