#include "tune/search/search.hpp"

#include <iomanip>

namespace graft::tune {
namespace {

using detail::join;

std::string time_of(double seconds) {
  const auto [scale, unit] = seconds < 1e-3 ? std::pair(1e6, " us")
                             : seconds < 1  ? std::pair(1e3, " ms")
                                            : std::pair(1.0, " s");
  return join(std::setprecision(4), seconds * scale, unit);
}

std::string percent(double share, int decimals) {
  return join(std::fixed, std::setprecision(decimals), 100 * share, '%');
}

std::string describe_times(const SearchResult &result) {
  const auto [implementations, is_exact] = result.count;
  const std::string count = is_exact ? std::to_string(static_cast<size_t>(implementations))
                                     : join("about ", std::setprecision(1), implementations);
  const std::string opening =
      join(result.was_interrupted ? "Interrupted after " : "Measured ", result.evaluations, " of ",
           count, " implementations, with a noise of ", percent(result.noise, 1), ".\n");
  if (result.best == 0)
    return join(opening, "The default takes ", time_of(result.default_seconds),
                ", and no schedule beat it when measured afresh.\n");
  return join(opening, "Measured afresh, the best takes ", time_of(result.best_seconds),
              " and the default ", time_of(result.default_seconds), ": ", std::fixed,
              std::setprecision(2), result.default_seconds / result.best_seconds,
              " times as fast.\n");
}

std::string describe_class(const Explanation &explanation, size_t index) {
  const SpeedClass &found = explanation.classes[index];
  std::string rules;
  for (const Rule &rule : explanation.rules)
    if (rule.speed_class == index)
      rules +=
          join("  ", rules.empty() ? "if " : "or ", rule.conditions, "\n     (", rule.trained,
               " in training; ",
               rule.tested == 0 ? "none left out"
                                : join("right for ", rule.right, " of ", rule.tested, " left out"),
               ")\n");
  if (rules.empty() && !explanation.rules.empty())
    rules = "  No rule sets it apart.\n";
  return join("\nClass ", index + 1, index == 0 ? ", the fastest: " : ": ", found.schedules,
              " schedules, ", time_of(found.fastest), " to ", time_of(found.slowest), '\n', rules);
}

} // namespace

std::string describe(const SearchResult &result) {
  constexpr size_t fewest_for_rules = 12;
  const Explanation &explanation = result.explanation;
  std::string text = describe_times(result);
  if (result.evaluations < fewest_for_rules && explanation.rules.empty())
    return text + "That is too few schedules for rules.\n";
  if (explanation.classes.size() == 1)
    return text + (result.best == 0
                       ? "The schedules are alike within the noise, so there are no rules.\n"
                       : "Most schedules are alike within the noise, so there are no rules.\n");
  for (size_t index = 0; index < explanation.classes.size(); ++index)
    text += describe_class(explanation, index);
  if (explanation.rules.empty())
    return text + "\nThere are no rules: none told the classes apart on schedules left out of "
                  "training.\n";
  return join(text, "\nThe rules are right for ", percent(explanation.accuracy, 0),
              " of the schedules left out of training.\n");
}

} // namespace graft::tune
