// Named blocks of parameters, and other named things.
#pragma once

#include "sampler/result/prior_facts.hpp"

#include <string>
#include <vector>

namespace graft {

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

} // namespace graft
