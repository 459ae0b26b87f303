// Distributions of every row of the table, made from the names of its keys, so that a new family is
// tested without new code.
#pragma once

#include <graft/distribution.h>

#include <cmath>
#include <map>
#include <string>
#include <vector>

namespace test {

struct ExampleDistribution {
  const graft_family *family;
  std::vector<double> values;
  double low, high;

  std::string label() const {
    std::string text = family->name;
    for (const double value : values)
      text += ' ' + std::to_string(value);
    return text + " on [" + std::to_string(low) + ", " + std::to_string(high) + ']';
  }
};

// Any other key, such as a shape, gets the value other.
inline std::vector<double> example_values(const graft_family &family, double other) {
  const std::map<std::string, double> known{{"location", 0.3}, {"mean", 0.3}, {"scale", 1.7},
                                            {"sd", 1.7},       {"low", 0.4},  {"high", 4}};
  std::vector<double> values(family.key_count, other);
  for (size_t k = 0; k < family.key_count; ++k)
    if (const auto found = known.find(family.keys[k].name); found != known.end())
      values[k] = found->second;
  return values;
}

// Without bounds, with each alone, and with both.
inline std::vector<ExampleDistribution> example_distributions() {
  std::vector<ExampleDistribution> examples;
  for (size_t row = 0; const graft_family *family = graft_family_at(row); ++row) {
    std::vector<std::vector<double>> choices{example_values(*family, 2.5)};
    if (example_values(*family, 0.6) != choices[0])
      choices.push_back(example_values(*family, 0.6));
    for (const std::vector<double> &values : choices)
      for (const double low : {-HUGE_VAL, 0.5})
        for (const double high : {HUGE_VAL, 1.5})
          examples.push_back({family, values, low, high});
  }
  return examples;
}

} // namespace test
