#include "tune/rules/decision_tree.hpp"

#include <algorithm>
#include <set>

namespace graft::tune {

bool Feature::holds(const ScheduleTraits &traits) const {
  if (form == variant)
    return traits.variants[a] == b;
  return form == before ? traits.positions[a] < traits.positions[b]
                        : traits.streams[a] == traits.streams[b];
}

bool Feature::applies(const ScheduleTraits &traits) const {
  return form == variant ? traits.variants[a] != none
                         : traits.positions[a] != none && traits.positions[b] != none;
}

bool Leaf::covers(const ScheduleTraits &traits) const {
  return std::all_of(path.begin(), path.end(), [&](const FeatureTest &test) {
    return test.feature.applies(traits) && test.feature.holds(traits) == test.holds;
  });
}

namespace {

using ExampleSet = std::vector<const Example *>;
using ClassCounts = std::vector<double>; // by class

// Only of operations that all of the group run, so that the answer "no" has a plain meaning too.
std::vector<Feature> features_of(const ExampleSet &group) {
  const ScheduleTraits &some = group[0]->traits;
  std::vector<Feature> features;
  for (int choice = 0; choice < static_cast<int>(some.variants.size()); ++choice) {
    std::set<int> variants;
    for (const Example *example : group)
      variants.insert(example->traits.variants[choice]);
    for (const int variant : variants)
      if (variants.count(none) == 0)
        features.push_back({Feature::variant, choice, variant});
  }
  for (const auto &[form, values] : {std::pair(Feature::before, &ScheduleTraits::positions),
                                     std::pair(Feature::same_stream, &ScheduleTraits::streams)}) {
    std::vector<int> common;
    for (int b = 0; b < static_cast<int>(some.positions.size()); ++b)
      if (std::all_of(group.begin(), group.end(), [&, values = values](const Example *example) {
            return (example->traits.*values)[b] != none;
          })) {
        for (const int a : common)
          features.push_back({form, a, b});
        common.push_back(b);
      }
  }
  return features;
}

// The weight of the examples less their Gini impurity.
double purity(const ClassCounts &counts) {
  return std::inner_product(counts.begin(), counts.end(), counts.begin(), 0.0) /
         std::accumulate(counts.begin(), counts.end(), 0.0);
}

std::optional<Feature> best_question(const ExampleSet &group, const ClassCounts &counts,
                                     const ClassCounts &weights) {
  std::optional<Feature> best;
  double purest = 0;
  ClassCounts yes(counts.size()), no(counts.size());
  for (const Feature &feature : features_of(group)) {
    std::fill(yes.begin(), yes.end(), 0);
    for (const Example *example : group)
      yes[example->speed_class] +=
          feature.holds(example->traits) ? weights[example->speed_class] : 0;
    std::transform(counts.begin(), counts.end(), yes.begin(), no.begin(), std::minus{});
    if (yes != counts && no != counts && purity(yes) + purity(no) > purest) {
      purest = purity(yes) + purity(no);
      best = feature;
    }
  }
  return best;
}

struct Branch {
  std::vector<Leaf> leaves;
  double cost; // the weight that it gets wrong, and a price for each leaf
};

// It grows until the classes are apart. On the way back it cuts the branches that only set apart a
// stray measurement or two.
// NOLINTNEXTLINE(misc-no-recursion): each level takes a new feature
Branch grow(const ExampleSet &group, const std::vector<Leaf::FeatureTest> &path,
            const ClassCounts &weights, double price) {
  ClassCounts counts(weights.size());
  for (const Example *example : group)
    counts[example->speed_class] += weights[example->speed_class];
  const size_t commonest = std::max_element(counts.begin(), counts.end()) - counts.begin();
  const double wrong = std::accumulate(counts.begin(), counts.end(), -counts[commonest]);
  Branch whole{{{path, commonest, group.size()}}, wrong + price};
  const std::optional<Feature> question =
      wrong > price ? best_question(group, counts, weights) : std::nullopt;
  if (!question)
    return whole;
  Branch split{{}, 0};
  for (const bool holds : {true, false}) {
    ExampleSet part;
    std::copy_if(group.begin(), group.end(), std::back_inserter(part),
                 [&](const Example *example) { return question->holds(example->traits) == holds; });
    std::vector<Leaf::FeatureTest> longer = path;
    longer.push_back({*question, holds});
    const Branch branch = grow(part, longer, weights, price);
    split.leaves.insert(split.leaves.end(), branch.leaves.begin(), branch.leaves.end());
    split.cost += branch.cost;
  }
  return split.cost < whole.cost ? split : whole;
}

} // namespace

// A small class weighs about as much as a twentieth of the examples, so that it is worth its rule.
// Whole weights add up exactly.
std::vector<Leaf> grow_tree(const std::vector<Example> &examples) {
  const auto size = static_cast<double>(examples.size());
  ExampleSet group;
  ClassCounts weights;
  for (const Example &example : examples) {
    group.push_back(&example);
    weights.resize(std::max(weights.size(), example.speed_class + 1));
    ++weights[example.speed_class];
  }
  for (double &weight : weights)
    weight = std::ceil(size / 20 / std::max(weight, 1.0));
  return grow(group, {}, weights, std::max(1.5, size / 200)).leaves;
}

} // namespace graft::tune
