#include "tune/search/tree_search.hpp"

#include <algorithm>

namespace graft::tune {

TreeSearch::TreeSearch(const ScheduleSpace &space, int streams, bool learns, std::uint64_t seed)
    : space_(space), streams_(streams), learns_(learns), counter_(space, streams), generator_(seed),
      nodes_(1) {}

Implementation TreeSearch::propose() {
  PartialSchedule partial(space_, streams_);
  const Implementation *guide = nullptr;
  // A branch with a few fast schedules among many slow ones looks poor at first, and the rules need
  // to know the slow ones too. So every third is drawn from all.
  const bool is_random = !learns_ || measured_.size() % 3 == 0;
  path_ = {0};
  for (std::vector<Decision> decisions; !(decisions = partial.decisions()).empty();) {
    TreeNode &node = nodes_[path_.back()];
    node.decisions = decisions.size();
    size_t decision = 0;
    if (measured_.empty()) {
      decision = default_decision(space_, partial, decisions);
    } else if (is_random) {
      decision = draw(node, partial, decisions);
    } else if (node.children.size() == node.decisions) {
      decision = select(node);
    } else if (node.visits > 0) {
      decision = new_decision(node);
      guide = pick_guide(node);
    } else {
      decision = guide != nullptr ? follow(*guide, partial, decisions) : below(decisions.size());
    }
    partial.make(decisions[decision]);
    const auto [child, is_new] = node.children.emplace(decision, nodes_.size());
    path_.push_back(child->second);
    if (is_new)
      nodes_.emplace_back();
  }
  measured_.push_back({partial.implementation(), 0});
  return partial.implementation();
}

void TreeSearch::report(double seconds) {
  const size_t row = measured_.size() - 1;
  const double speed = measured_[row].speed = 1 / seconds;
  if (learns_)
    ranking_.insert(std::partition_point(ranking_.begin(), ranking_.end(),
                                         [&](size_t k) { return measured_[k].speed < speed; }),
                    row);
  for (auto index = path_.rbegin(); index != path_.rend(); ++index) {
    TreeNode &node = nodes_[*index];
    if (node.visits++ == 0 || speed > measured_[node.best].speed)
      node.best = row;
    node.is_exhausted = node.children.size() == node.decisions &&
                        std::all_of(node.children.begin(), node.children.end(),
                                    [&](auto child) { return nodes_[child.second].is_exhausted; });
  }
}

// From 0 to 1. The slowest tenth get 0, so that they do not flatten the differences among the fast.
double TreeSearch::reward(double speed) const {
  const double low = measured_[ranking_[ranking_.size() / 10]].speed,
               high = measured_[ranking_.back()].speed;
  return speed > low ? (speed - low) / (high - low) : 0;
}

// By the best leaf and not the mean, since only that matters in the end.
size_t TreeSearch::select(const TreeNode &node) const {
  constexpr double curiosity = 0.5;
  size_t chosen = 0;
  double highest = -1;
  for (const auto &[decision, index] : node.children) {
    const TreeNode &child = nodes_[index];
    const auto visits = static_cast<double>(child.visits);
    const double score =
        reward(measured_[child.best].speed) + curiosity * std::sqrt(std::log(node.visits) / visits);
    if (!child.is_exhausted && score > highest) {
      highest = score;
      chosen = decision;
    }
  }
  return chosen;
}

size_t TreeSearch::new_decision(const TreeNode &node) {
  std::vector<size_t> untried;
  for (size_t decision = 0; decision < node.decisions; ++decision)
    if (node.children.count(decision) == 0)
      untried.push_back(decision);
  return untried[below(untried.size())];
}

size_t TreeSearch::draw(const TreeNode &node, const PartialSchedule &partial,
                        const std::vector<Decision> &decisions) {
  std::vector<double> weights(decisions.size(), 1);
  const bool is_counted = counter_.total().is_exact;
  for (size_t decision = 0; decision < decisions.size() && is_counted; ++decision)
    weights[decision] = counter_.completions(partial.after(decisions[decision]));
  for (const auto &[decision, index] : node.children)
    weights[decision] -= is_counted                   ? static_cast<double>(nodes_[index].visits)
                         : nodes_[index].is_exhausted ? 1
                                                      : 0;
  return std::discrete_distribution<size_t>(weights.begin(), weights.end())(generator_);
}

// A tree of orders learns nothing about a late decision that holds under another beginning. So most
// rollouts stay near a fast schedule: the best below this node, or one of the best of all.
const Implementation *TreeSearch::pick_guide(const TreeNode &node) {
  constexpr size_t leaders = 5;
  const size_t kind = below(5);
  if (kind == 0)
    return nullptr;
  const size_t leader =
      ranking_.rbegin()[static_cast<int>(below(std::min(leaders, ranking_.size())))];
  return &measured_[kind <= 2 ? node.best : leader].implementation;
}

// The guide's next operation that is ready, on the stream that best keeps the company it had there.
// About one decision of a rollout is random. Names carry the guide over to other variants.
size_t TreeSearch::follow(const Implementation &guide, const PartialSchedule &partial,
                          const std::vector<Decision> &decisions) {
  const size_t random = below(decisions.size());
  if (below(guide.order.size() + 1) == 0)
    return random;
  if (partial.is_choosing())
    return guide.variants[decisions[0].item] != none ? guide.variants[decisions[0].item] : random;
  const auto in_guide = [&](int operation) {
    return std::find_if(
        guide.order.begin(), guide.order.end(), [&](Implementation::Assignment assignment) {
          return space_.operations[assignment.operation].name == space_.operations[operation].name;
        });
  };
  // One that the guide lacks must not hold up all that depends on it.
  Decision next = decisions[random];
  for (const Decision &decision : decisions)
    if (in_guide(next.item) != guide.order.end() && in_guide(decision.item) < in_guide(next.item))
      next = decision;
  std::array<int, most_streams + 1> company{}; // of stream - none
  if (const auto model = in_guide(next.item); model != guide.order.end() && next.option != none)
    for (const auto &[operation, stream] : partial.implementation().order)
      if (const auto other = in_guide(operation); other != guide.order.end())
        company[stream - none] += other->stream == model->stream ? 1 : -1;
  size_t chosen = random;
  for (size_t k = 0; k < decisions.size(); ++k)
    if (decisions[k].item == next.item &&
        (decisions[chosen].item != next.item ||
         company[decisions[k].option - none] > company[decisions[chosen].option - none]))
      chosen = k;
  return chosen;
}

} // namespace graft::tune
