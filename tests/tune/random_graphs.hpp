// Seeded random graphs, each with an account of its dependencies that owes nothing to the library.
#pragma once

#include "tune/search/tree_search.hpp"

#include <random>
#include <set>

namespace test {

class RandomGraph {
public:
  struct Leaf {
    std::string name;
    bool is_on_gpu;
    std::map<int, int> variants; // that it lies in, by choice
  };

  RandomGraph(unsigned seed, size_t operations) : generator_(seed) {
    scopes_.push_back({graph, "", {}, {}});
    while (leaves.size() < operations)
      add_node(operations - leaves.size());
    for (size_t b = 0; b < nodes_.size(); ++b)
      for (size_t a = 0; a < b; ++a)
        if (below(4) == 0)
          try_order(nodes_[a], nodes_[b]);
  }

  bool runs(size_t leaf, const std::vector<int> &variants) const {
    return std::all_of(leaves[leaf].variants.begin(), leaves[leaf].variants.end(),
                       [&](auto entry) { return variants[entry.first] == entry.second; });
  }

  graft::tune::Graph graph{"random"};
  std::function<void(size_t leaf, void *stream)> work; // of all but the messages
  std::vector<Leaf> leaves;                            // in the order of the library's operations
  std::set<std::pair<size_t, size_t>> depends; // (earlier, later), with all that follow from them
  std::vector<std::map<int, int>> choices;     // the variants that each lies in; each has two

private:
  struct Scope {
    graft::tune::Graph graph;
    std::string prefix;
    std::map<int, int> variants;
    std::vector<size_t> enclosing; // nodes
  };
  struct Node {
    graft::tune::Node handle;
    std::vector<size_t> leaves;
  };

  size_t below(size_t limit) { return generator_() % limit; }

  void add_leaf(const Scope &scope, const graft::tune::Node &handle, const std::string &name,
                bool is_on_gpu) {
    for (const size_t node : scope.enclosing)
      nodes_[node].leaves.push_back(leaves.size());
    nodes_.push_back({handle, {leaves.size()}});
    leaves.push_back({scope.prefix + name, is_on_gpu, scope.variants});
  }

  void add_node(size_t room) {
    Scope scope = scopes_[below(scopes_.size())];
    const std::string name = 'n' + std::to_string(nodes_.size());
    const size_t kind = below(14), first = leaves.size();
    if (kind == 0 && room >= 4) {
      const graft::tune::Exchange made = scope.graph.exchange(name, {}, {});
      add_leaf(scope, made.post_sends, "post " + name + " sends", false);
      add_leaf(scope, made.post_receives, "post " + name + " receives", false);
      add_leaf(scope, made.wait_sends, "wait for " + name + " sends", false);
      add_leaf(scope, made.wait_receives, "wait for " + name + " receives", false);
      for (size_t pair = 0; pair < 4; ++pair)
        depends.emplace(first + pair % 2, first + 2 + pair / 2);
    } else if (kind == 1) {
      scope.enclosing.push_back(nodes_.size());
      scopes_.push_back(
          {scope.graph.nest(name), scope.prefix + name + '/', scope.variants, scope.enclosing});
      nodes_.push_back({scopes_.back().graph, {}});
    } else if (kind == 2 && choices.size() < 3) {
      graft::tune::Choice choice = scope.graph.choice(name);
      choices.push_back(scope.variants);
      scope.enclosing.push_back(nodes_.size());
      nodes_.push_back({choice, {}});
      for (const int variant : {0, 1}) {
        scope.variants[static_cast<int>(choices.size() - 1)] = variant;
        scopes_.push_back({choice.variant(std::to_string(variant)), scope.prefix, scope.variants,
                           scope.enclosing});
      }
    } else if (kind < 6) {
      add_leaf(scope, scope.graph.host(name, [this, first] { work(first, nullptr); }), name, false);
    } else {
      add_leaf(scope, scope.graph.gpu(name, [this, first](void *stream) { work(first, stream); }),
               name, true);
    }
  }

  // Only from earlier leaves to later ones, so that there is no cycle.
  void try_order(const Node &a, const Node &b) {
    if (a.leaves.empty() || b.leaves.empty() || a.leaves.back() >= b.leaves.front())
      return;
    graph.order({a.handle, b.handle});
    for (const size_t earlier : a.leaves)
      for (const size_t later : b.leaves)
        depends.emplace(earlier, later);
    for (size_t middle = 0; middle < leaves.size(); ++middle)
      for (size_t earlier = 0; earlier < middle; ++earlier)
        for (size_t later = middle + 1; later < leaves.size(); ++later)
          if (depends.count({earlier, middle}) != 0 && depends.count({middle, later}) != 0)
            depends.emplace(earlier, later);
  }

  std::mt19937 generator_;
  std::vector<Scope> scopes_;
  std::vector<Node> nodes_;
};

// Up to a limit, as the search would meet them.
inline std::vector<graft::tune::Implementation>
implementations_of(const graft::tune::ScheduleSpace &space, int streams, bool learns, size_t most) {
  graft::tune::TreeSearch tree_search(space, streams, learns, 7);
  std::vector<graft::tune::Implementation> all;
  while (all.size() < most && !tree_search.has_seen_all()) {
    all.push_back(tree_search.propose());
    tree_search.report(1.0 + static_cast<double>(all.size() * 7919 % 101));
  }
  return all;
}

} // namespace test
