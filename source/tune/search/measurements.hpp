// The implementations that were measured, and what can be asked about one.
#pragma once

#include "tune/graph/schedule_space.hpp"

namespace graft::tune {

struct Measurement {
  Implementation implementation;
  double seconds;
};

using Measurements = std::vector<Measurement>;

// The numbers of its rows.
std::vector<size_t> fastest_first(const Measurements &table);

// An implementation by the numbers of a NameIndex, with none for what does not run.
struct ScheduleTraits {
  std::vector<int> positions, streams, variants;
};

// Each name once, so that the operations of one name in different variants count as one.
struct NameIndex {
  explicit NameIndex(const ScheduleSpace &space);

  ScheduleTraits traits_of(const Implementation &implementation) const;

  std::vector<std::string> operations, choices;
  std::vector<std::vector<std::string>> variants; // of each choice

private:
  std::vector<int> of_operation_, of_choice_;
  std::vector<std::vector<int>> of_variant_;
};

// classes has one for each row, or is empty.
std::string to_csv(const ScheduleSpace &space, const Measurements &table,
                   const std::vector<size_t> &classes);

} // namespace graft::tune
