// Chooses the implementation to measure next, and never the same one twice.
//
// The tree of a PartialSchedule's decisions holds the path of each that was measured. Monte Carlo
// tree search walks down it by the UCT rule (selection), makes a decision that is new there
// (expansion), completes the schedule (rollout), and tells each node on the path its speed
// (backpropagation).
#pragma once

#include "tune/graph/schedule_counter.hpp"

#include <random>

namespace graft::tune {

class TreeSearch {
public:
  // Without learning, each implementation that is left is as likely as any other, or if they are
  // too many to count, each decision. The space must outlive it.
  TreeSearch(const ScheduleSpace &space, int streams, bool learns, std::uint64_t seed);

  ScheduleCount count() const { return counter_.total(); }
  bool has_seen_all() const { return nodes_[0].is_exhausted; }
  // The default comes first. Each needs its report before the next.
  Implementation propose();
  void report(double seconds);

private:
  struct TreeNode {
    std::map<size_t, size_t> children{}; // by the number of the decision
    size_t decisions = 0, visits = 0, best = 0;
    bool is_exhausted = false;
  };
  struct Measured {
    Implementation implementation;
    double speed;
  };

  size_t select(const TreeNode &node) const;
  size_t new_decision(const TreeNode &node);
  size_t draw(const TreeNode &node, const PartialSchedule &partial,
              const std::vector<Decision> &decisions);
  const Implementation *pick_guide(const TreeNode &node);
  size_t follow(const Implementation &guide, const PartialSchedule &partial,
                const std::vector<Decision> &decisions);
  double reward(double speed) const;
  size_t below(size_t limit) { return generator_() % limit; }

  const ScheduleSpace &space_;
  int streams_;
  bool learns_;
  ScheduleCounter counter_;
  std::mt19937_64 generator_;
  std::vector<TreeNode> nodes_;
  std::vector<size_t> path_;
  std::vector<Measured> measured_;
  std::vector<size_t> ranking_; // from the slowest to the fastest
};

} // namespace graft::tune
