// A graph without its nesting: the operations, what each must follow, and when it runs.
#pragma once

#include "tune/graph/definition.hpp"

#include <bitset>

namespace graft::tune {

using Operations = std::bitset<most_operations>;

constexpr int none = -1;

// The innermost variant that something lies in.
struct Condition {
  int choice = none, variant = none;

  bool holds(const std::vector<int> &variants) const {
    return choice == none || variants[choice] == variant;
  }
};

struct Operation {
  PartKind kind;
  std::string name;
  std::function<void(void *stream)> work;
  int exchange;
  Condition condition;
  Operations earlier{}; // directly or not, and whether they run or not
};

struct Alternatives {
  std::string name;
  Condition condition; // on an earlier choice
  std::vector<std::string> variants{};
};

struct Implementation {
  struct Assignment {
    int operation, stream; // none for the host
  };

  std::vector<int> variants; // of each choice; none if it lies in a variant that does not run
  std::vector<Assignment> order;
};

struct ScheduleSpace {
  // Refuses a cycle, a choice without variants, and a name that stands for two things at once.
  explicit ScheduleSpace(const GraphDefinition &definition);

  Operations running(const std::vector<int> &variants) const;
  bool has_gpu_work() const;
  // Of the operations that run, and of their dependencies. Variants that are added to the graph
  // leave it unchanged.
  std::int64_t signature(const Operations &running) const;

  std::string name;
  std::vector<Operation> operations;
  std::vector<Alternatives> choices;
};

} // namespace graft::tune
