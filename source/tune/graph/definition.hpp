// A graph as its author built it.
#pragma once

#include "core/communicator.hpp"

#include <graft/graph.hpp>

namespace graft::tune {

constexpr size_t most_operations = 256;

// A schedule's signature depends on the values.
enum class PartKind {
  host = 0,
  gpu = 1,
  post_sends = 2,
  post_receives = 3,
  wait_sends = 4,
  wait_receives = 5,
  graph,
  choice,
  variant
};

struct GraphPart {
  PartKind kind;
  std::string name;
  int parent; // which comes earlier; the whole graph is part 0, and has -1
  std::function<void(void *stream)> work{};
  int exchange = -1;

  bool is_operation() const { return kind < PartKind::graph; }
};

struct Messages {
  std::string name;
  std::vector<Communicator::Message> sends, receives;
};

struct GraphDefinition {
  Ranks ranks;
  std::vector<GraphPart> parts;
  std::vector<std::pair<int, int>> orders{}; // the first is complete before the second starts
  std::vector<Messages> exchanges{};
};

// As a message or a rule shows it.
inline std::string in_quotes(const std::string &name) { return '"' + name + '"'; }

} // namespace graft::tune
