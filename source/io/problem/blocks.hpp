// Named blocks of parameters, and other named things.
#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

namespace graft::io {

struct PriorFacts {
  enum Column { location, scale, low, high, columns };

  std::string type;
  std::int64_t digest = 0; // of its type and numbers, by which a cascade knows that it is unchanged
  // count x columns. Location and scale are those before the bounds cut it, or NaN if it has none.
  std::vector<double> numbers{};
  std::vector<double> draws{}; // any number x count; in a result, if there is no closed form

  template <class Test>
  bool any(Column column, Test test) const {
    for (std::size_t k = column; k < numbers.size(); k += columns)
      if (test(numbers[k]))
        return true;
    return false;
  }
  bool may_be_negative() const {
    return type != "lognormal" && any(low, [](double bound) { return bound < 0; });
  }
  bool is_from_model() const { return type == "model"; }
  // Whether those numbers give each parameter's marginal density.
  bool has_closed_form() const {
    const auto is_finite = [](double bound) { return std::isfinite(bound); };
    return type == "multivariate_normal" ? !any(low, is_finite) && !any(high, is_finite)
                                         : !is_from_model();
  }
};

struct ParameterBlock {
  std::string name;
  std::size_t count;
  std::size_t first = 0; // among all parameters
  PriorFacts prior{};
};

inline std::size_t count_parameters(const std::vector<ParameterBlock> &blocks) {
  std::size_t count = 0;
  for (const ParameterBlock &block : blocks)
    count += block.count;
  return count;
}

inline std::vector<std::size_t> indices_of(const std::vector<ParameterBlock> &blocks) {
  std::vector<std::size_t> indices;
  for (const ParameterBlock &block : blocks)
    for (std::size_t i = 0; i < block.count; ++i)
      indices.push_back(block.first + i);
  return indices;
}

template <class Named>
std::vector<std::string> names_of(const std::vector<Named> &all) {
  std::vector<std::string> names;
  names.reserve(all.size());
  for (const Named &one : all)
    names.push_back(one.name);
  return names;
}

// Null if there is none.
template <class Named>
const Named *find_named(const std::vector<Named> &all, const std::string &name) {
  for (const Named &one : all)
    if (one.name == name)
      return &one;
  return nullptr;
}

} // namespace graft::io
