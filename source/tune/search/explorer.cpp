#include "tune/search/explorer.hpp"

#include <algorithm>

namespace graft::tune {

Explorer::Explorer(const Space &space, int streams, bool learns, std::uint64_t seed)
    : space_(space), streams_(streams), learns_(learns), counter_(space, streams), generator_(seed),
      nodes_(1) {}

Implementation Explorer::propose() {
  Draft draft(space_, streams_);
  const Implementation *guide = nullptr;
  // A branch with a few fast schedules among many slow ones looks poor at first, and the rules need
  // to know the slow ones too. So every third is drawn from all.
  const bool is_random = !learns_ || measured_.size() % 3 == 0;
  path_ = {0};
  for (std::vector<DraftStep> moves; !(moves = draft.moves()).empty();) {
    TreeNode &node = nodes_[path_.back()];
    node.moves = moves.size();
    size_t move = 0;
    if (measured_.empty()) {
      move = usual_move(space_, draft, moves);
    } else if (is_random) {
      move = draw(node, draft, moves);
    } else if (node.children.size() == node.moves) {
      move = select(node);
    } else if (node.visits > 0) {
      move = new_move(node);
      guide = pick_guide(node);
    } else {
      move = guide != nullptr ? follow(*guide, draft, moves) : below(moves.size());
    }
    draft.make(moves[move]);
    const auto [child, is_new] = node.children.emplace(move, nodes_.size());
    path_.push_back(child->second);
    if (is_new)
      nodes_.emplace_back();
  }
  measured_.push_back({draft.implementation(), 0});
  return draft.implementation();
}

void Explorer::report(double seconds) {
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
    node.is_exhausted = node.children.size() == node.moves &&
                        std::all_of(node.children.begin(), node.children.end(),
                                    [&](auto child) { return nodes_[child.second].is_exhausted; });
  }
}

// From 0 to 1. The slowest tenth get 0, so that they do not flatten the differences among the fast.
double Explorer::reward(double speed) const {
  const double low = measured_[ranking_[ranking_.size() / 10]].speed,
               high = measured_[ranking_.back()].speed;
  return speed > low ? (speed - low) / (high - low) : 0;
}

// By the best leaf and not the mean, since only that matters in the end.
size_t Explorer::select(const TreeNode &node) const {
  constexpr double curiosity = 0.5;
  size_t chosen = 0;
  double highest = -1;
  for (const auto &[move, index] : node.children) {
    const TreeNode &child = nodes_[index];
    const auto visits = static_cast<double>(child.visits);
    const double score =
        reward(measured_[child.best].speed) + curiosity * std::sqrt(std::log(node.visits) / visits);
    if (!child.is_exhausted && score > highest) {
      highest = score;
      chosen = move;
    }
  }
  return chosen;
}

size_t Explorer::new_move(const TreeNode &node) {
  std::vector<size_t> untried;
  for (size_t move = 0; move < node.moves; ++move)
    if (node.children.count(move) == 0)
      untried.push_back(move);
  return untried[below(untried.size())];
}

size_t Explorer::draw(const TreeNode &node, const Draft &draft,
                      const std::vector<DraftStep> &moves) {
  std::vector<double> weights(moves.size(), 1);
  const bool is_counted = counter_.total().is_exact;
  for (size_t move = 0; move < moves.size() && is_counted; ++move)
    weights[move] = counter_.completions(draft.after(moves[move]));
  for (const auto &[move, index] : node.children)
    weights[move] -= is_counted                   ? static_cast<double>(nodes_[index].visits)
                     : nodes_[index].is_exhausted ? 1
                                                  : 0;
  return std::discrete_distribution<size_t>(weights.begin(), weights.end())(generator_);
}

// A tree of orders learns nothing about a late decision that holds under another beginning. So most
// rollouts stay near a fast schedule: the best below this node, or one of the best of all.
const Implementation *Explorer::pick_guide(const TreeNode &node) {
  constexpr size_t leaders = 5;
  const size_t kind = below(5);
  if (kind == 0)
    return nullptr;
  const size_t leader =
      ranking_.rbegin()[static_cast<int>(below(std::min(leaders, ranking_.size())))];
  return &measured_[kind <= 2 ? node.best : leader].implementation;
}

// The guide's next operation that is ready, on the stream that best keeps the company it had there.
// About one move of a rollout is random. Names carry the guide over to other variants.
size_t Explorer::follow(const Implementation &guide, const Draft &draft,
                        const std::vector<DraftStep> &moves) {
  const size_t random = below(moves.size());
  if (below(guide.order.size() + 1) == 0)
    return random;
  if (draft.is_choosing())
    return guide.variants[moves[0].item] != none ? guide.variants[moves[0].item] : random;
  const auto in_guide = [&](int operation) {
    return std::find_if(guide.order.begin(), guide.order.end(), [&](Implementation::Slot slot) {
      return space_.operations[slot.operation].name == space_.operations[operation].name;
    });
  };
  // One that the guide lacks must not hold up all that depends on it.
  DraftStep next = moves[random];
  for (const DraftStep &move : moves)
    if (in_guide(next.item) != guide.order.end() && in_guide(move.item) < in_guide(next.item))
      next = move;
  std::array<int, most_streams + 1> company{}; // of stream - none
  if (const auto model = in_guide(next.item); model != guide.order.end() && next.option != none)
    for (const auto &[operation, stream] : draft.implementation().order)
      if (const auto other = in_guide(operation); other != guide.order.end())
        company[stream - none] += other->stream == model->stream ? 1 : -1;
  size_t chosen = random;
  for (size_t k = 0; k < moves.size(); ++k)
    if (moves[k].item == next.item &&
        (moves[chosen].item != next.item ||
         company[moves[k].option - none] > company[moves[chosen].option - none]))
      chosen = k;
  return chosen;
}

} // namespace graft::tune
