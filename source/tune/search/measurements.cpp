#include "tune/search/measurements.hpp"

#include <algorithm>
#include <iomanip>

namespace graft::tune {
namespace {

int number_of(std::vector<std::string> &names, const std::string &name) {
  const auto number = std::find(names.begin(), names.end(), name) - names.begin();
  if (static_cast<size_t>(number) == names.size())
    names.push_back(name);
  return static_cast<int>(number);
}

// A spreadsheet would take some text for a formula, even in quotes.
std::string cell(const std::string &text) {
  const size_t first = text.find_first_not_of(' ');
  const bool is_formula = first != std::string::npos && text.find_first_of("=+-@") == first;
  return detail::join(',', std::quoted((is_formula ? "'" : "") + text, '"', '"'));
}

} // namespace

std::vector<size_t> fastest_first(const Measurements &table) {
  std::vector<size_t> rows = consecutive(table.size());
  std::stable_sort(rows.begin(), rows.end(),
                   [&](size_t a, size_t b) { return table[a].seconds < table[b].seconds; });
  return rows;
}

NameIndex::NameIndex(const ScheduleSpace &space) {
  for (const Operation &operation : space.operations)
    of_operation_.push_back(number_of(operations, operation.name));
  for (const Alternatives &choice : space.choices) {
    of_choice_.push_back(number_of(choices, choice.name));
    of_variant_.emplace_back();
    variants.resize(choices.size());
    for (const std::string &variant : choice.variants)
      of_variant_.back().push_back(number_of(variants[of_choice_.back()], variant));
  }
}

ScheduleTraits NameIndex::traits_of(const Implementation &implementation) const {
  ScheduleTraits traits{std::vector(operations.size(), none), std::vector(operations.size(), none),
                        std::vector(choices.size(), none)};
  int position = 0;
  for (const auto &[operation, stream] : implementation.order) {
    traits.positions[of_operation_[operation]] = position++;
    traits.streams[of_operation_[operation]] = stream;
  }
  for (size_t choice = 0; choice < of_choice_.size(); ++choice)
    if (const int variant = implementation.variants[choice]; variant != none)
      traits.variants[of_choice_[choice]] = of_variant_[choice][variant];
  return traits;
}

std::string to_csv(const ScheduleSpace &space, const Measurements &table,
                   const std::vector<size_t> &classes) {
  const NameIndex names(space);
  std::vector<bool> has_stream(names.operations.size());
  for (const Operation &operation : space.operations)
    if (operation.kind == PartKind::gpu)
      has_stream[std::find(names.operations.begin(), names.operations.end(), operation.name) -
                 names.operations.begin()] = true;
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text << "evaluation,seconds,class";
  for (const std::string &choice : names.choices)
    text << cell("variant of " + choice);
  for (size_t k = 0; k < names.operations.size(); ++k)
    text << cell("position of " + names.operations[k])
         << (has_stream[k] ? cell("stream of " + names.operations[k]) : "");
  const auto number = [](int value, int first) {
    return value != none ? ',' + std::to_string(value + first) : ",";
  };
  for (size_t row = 0; row < table.size(); ++row) {
    const ScheduleTraits traits = names.traits_of(table[row].implementation);
    text << '\n'
         << row + 1 << ',' << table[row].seconds
         << number(classes.empty() ? none : static_cast<int>(classes[row]), 1);
    for (size_t k = 0; k < names.choices.size(); ++k)
      text << (traits.variants[k] != none ? cell(names.variants[k][traits.variants[k]]) : ",");
    for (size_t k = 0; k < names.operations.size(); ++k)
      text << number(traits.positions[k], 1) << (has_stream[k] ? number(traits.streams[k], 0) : "");
  }
  return text.str() + '\n';
}

} // namespace graft::tune
