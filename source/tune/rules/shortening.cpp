#include "tune/rules/shortening.hpp"

#include <algorithm>

namespace graft::tune {
namespace {

size_t count_wrong(const Leaf &leaf, const std::vector<Example> &examples) {
  return std::count_if(examples.begin(), examples.end(), [&](const Example &example) {
    return example.speed_class != leaf.speed_class && leaf.covers(example.traits);
  });
}

// From the root down, since a later test often implies an earlier one.
void drop_idle_answers(Leaf &leaf, const std::vector<Example> &examples) {
  const size_t wrong = count_wrong(leaf, examples);
  for (size_t k = 0; k < leaf.path.size();) {
    Leaf shorter = leaf;
    shorter.path.erase(shorter.path.begin() + static_cast<std::ptrdiff_t>(k));
    if (count_wrong(shorter, examples) == wrong)
      leaf = shorter;
    else
      ++k;
  }
  leaf.examples = std::count_if(examples.begin(), examples.end(), [&](const Example &example) {
    return leaf.covers(example.traits);
  });
}

} // namespace

std::vector<Leaf> shorten(std::vector<Leaf> leaves, const std::vector<Example> &examples) {
  for (Leaf &leaf : leaves)
    drop_idle_answers(leaf, examples);
  std::stable_sort(leaves.begin(), leaves.end(),
                   [](const Leaf &a, const Leaf &b) { return a.examples > b.examples; });
  std::vector<Leaf> needed;
  std::vector<Example> unexplained = examples;
  for (const Leaf &leaf : leaves) {
    const auto end =
        std::remove_if(unexplained.begin(), unexplained.end(), [&](const Example &example) {
          return example.speed_class == leaf.speed_class && leaf.covers(example.traits);
        });
    if (end != unexplained.end())
      needed.push_back(leaf);
    unexplained.erase(end, unexplained.end());
  }
  return needed;
}

std::optional<size_t> predict(const std::vector<Leaf> &leaves, const ScheduleTraits &traits) {
  std::optional<size_t> agreed;
  for (const Leaf &leaf : leaves)
    if (leaf.covers(traits)) {
      if (agreed && agreed != leaf.speed_class)
        return std::nullopt;
      agreed = leaf.speed_class;
    }
  return agreed;
}

} // namespace graft::tune
