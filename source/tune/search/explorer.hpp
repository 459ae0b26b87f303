// Chooses the implementation to measure next, and never the same one twice.
//
// The tree of a Draft's moves holds the path of each that was measured. Monte Carlo tree search
// walks down it by the UCT rule (selection), makes a move that is new there (expansion), completes
// the draft (rollout), and tells each node on the path its speed (backpropagation).
#pragma once

#include "tune/graph/counter.hpp"

#include <random>

namespace graft::tune {

class Explorer {
public:
  // Without learning, each implementation that is left is as likely as any other, or if they are
  // too many to count, each move. The space must outlive it.
  Explorer(const Space &space, int streams, bool learns, std::uint64_t seed);

  Count count() const { return counter_.total(); }
  bool has_seen_all() const { return nodes_[0].is_exhausted; }
  // The default comes first. Each needs its report before the next.
  Implementation propose();
  void report(double seconds);

private:
  struct TreeNode {
    std::map<size_t, size_t> children{}; // by the number of the move
    size_t moves = 0, visits = 0, best = 0;
    bool is_exhausted = false;
  };
  struct Measured {
    Implementation implementation;
    double speed;
  };

  size_t select(const TreeNode &node) const;
  size_t new_move(const TreeNode &node);
  size_t draw(const TreeNode &node, const Draft &draft, const std::vector<DraftStep> &moves);
  const Implementation *pick_guide(const TreeNode &node);
  size_t follow(const Implementation &guide, const Draft &draft,
                const std::vector<DraftStep> &moves);
  double reward(double speed) const;
  size_t below(size_t limit) { return generator_() % limit; }

  const Space &space_;
  int streams_;
  bool learns_;
  Counter counter_;
  std::mt19937_64 generator_;
  std::vector<TreeNode> nodes_;
  std::vector<size_t> path_;
  std::vector<Measured> measured_;
  std::vector<size_t> ranking_; // from the slowest to the fastest
};

} // namespace graft::tune
