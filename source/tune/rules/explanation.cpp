#include "tune/rules/explanation.hpp"

#include "tune/rules/classes.hpp"
#include "tune/rules/shortening.hpp"

#include <algorithm>
#include <tuple>

namespace graft::tune {
namespace {

std::string in_words(const Leaf::FeatureTest &test, const NameIndex &names) {
  const auto [form, a, b] = test.feature;
  if (form == Feature::variant) {
    const std::vector<std::string> &variants = names.variants[a];
    const bool is_other = !test.holds && variants.size() == 2;
    return in_quotes(names.choices[a]) + (test.holds || is_other ? " is " : " is not ") +
           in_quotes(variants[is_other ? 1 - b : b]);
  }
  const std::string first = in_quotes(names.operations[a]), second = in_quotes(names.operations[b]);
  if (form == Feature::before)
    return test.holds ? first + " before " + second : second + " before " + first;
  return first + (test.holds ? " on the same stream as " : " on another stream than ") + second;
}

Rule rule_of(const Leaf &leaf, const NameIndex &names, const std::vector<Example> &left_out) {
  Rule rule{leaf.speed_class, "", leaf.examples, 0, 0};
  for (const Leaf::FeatureTest &test : leaf.path)
    rule.conditions += (rule.conditions.empty() ? "" : ", ") + in_words(test, names);
  for (const Example &example : left_out)
    if (leaf.covers(example.traits)) {
      ++rule.tested;
      rule.right += example.speed_class == leaf.speed_class ? 1 : 0;
    }
  return rule;
}

// By McNemar's statistic, on the examples where the leaves and the guess differ.
bool beats_guess(const std::vector<Leaf> &leaves, size_t guess,
                 const std::vector<Example> &examples) {
  int wins = 0, losses = 0;
  for (const Example &example : examples)
    if (const std::optional<size_t> predicted = predict(leaves, example.traits);
        predicted != guess) {
      wins += example.speed_class == predicted ? 1 : 0;
      losses += example.speed_class == guess ? 1 : 0;
    }
  return wins - losses > 1.3 * std::sqrt(wins + losses);
}

} // namespace

Explanation explain(const ScheduleSpace &space, const Measurements &table,
                    const std::vector<double> &steps) {
  const std::vector<size_t> ranking = fastest_first(table);
  Explanation found;
  found.steps = steps;

  // Every fourth by speed is left out, so each class gives its share.
  const NameIndex names(space);
  std::vector<Example> training, left_out;
  for (size_t place = 0; place < ranking.size(); ++place) {
    const auto &[implementation, time] = table[ranking[place]];
    const size_t speed_class = class_of(found.steps, time);
    if (speed_class == found.classes.size())
      found.classes.push_back({0, time, time});
    ++found.classes.back().schedules;
    found.classes.back().slowest = time;
    (place % 4 == 2 ? left_out : training)
        .push_back({names.traits_of(implementation), speed_class});
  }

  const std::vector<Leaf> leaves = shorten(grow_tree(training), training);
  const auto largest = std::max_element(
      found.classes.begin(), found.classes.end(),
      [](const SpeedClass &a, const SpeedClass &b) { return a.schedules < b.schedules; });
  if (!beats_guess(leaves, largest - found.classes.begin(), left_out))
    return found;
  found.leaves = leaves;
  for (const Leaf &leaf : leaves)
    found.rules.push_back(rule_of(leaf, names, left_out));
  const auto right = std::count_if(left_out.begin(), left_out.end(), [&](const Example &example) {
    return predict(leaves, example.traits) == example.speed_class;
  });
  found.accuracy = static_cast<double>(right) / static_cast<double>(left_out.size());
  std::stable_sort(found.rules.begin(), found.rules.end(), [](const Rule &a, const Rule &b) {
    return std::tie(a.speed_class, b.trained) < std::tie(b.speed_class, a.trained);
  });
  return found;
}

} // namespace graft::tune
