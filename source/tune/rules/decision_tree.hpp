// A decision tree that tells an implementation's class from its features.
#pragma once

#include "tune/search/measurements.hpp"

namespace graft::tune {

// A question about an implementation, by the numbers of a NameIndex.
struct Feature {
  enum Form { variant, before, same_stream };

  Form form;
  int a, b; // a choice and its variant, or two operations

  // Whether what it asks about runs.
  bool applies(const ScheduleTraits &traits) const;
  bool holds(const ScheduleTraits &traits) const;
};

struct Example {
  ScheduleTraits traits;
  size_t speed_class;
};

struct Leaf {
  struct FeatureTest {
    Feature feature;
    bool holds;
  };

  std::vector<FeatureTest> path;
  size_t speed_class, examples;

  bool covers(const ScheduleTraits &traits) const;
};

// Each example is covered by exactly one of the leaves.
std::vector<Leaf> grow_tree(const std::vector<Example> &examples);

} // namespace graft::tune
