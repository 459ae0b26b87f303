// A piece of work as operations and the dependencies between them. It leaves open their order and
// their streams, which <graft/schedule.hpp> settles. All ranks build the same graph, with their own
// functions and messages.
#pragma once

#include <graft/error.hpp>
#include <graft/ranks.hpp>

#include <string>

namespace graft::tune {

struct GraphDefinition;
class Choice;

// An operation, a nested graph or a choice. Copies stand for the same one.
class Node {
protected:
  Node(std::shared_ptr<GraphDefinition> definition, int index)
      : definition_(std::move(definition)), index_(index) {}

  std::shared_ptr<GraphDefinition> definition_;
  int index_;

  friend class Graph;
};

// To or from another rank. Messages between two ranks match in the order of their lists. The data
// lie on the host, or on a GPU if Ranks::reach_gpu_memory().
struct Message {
  std::size_t rank;
  void *data;
  std::size_t bytes;
};

// Both waits follow both posts, which rules out a deadlock.
struct Exchange {
  Node post_sends, post_receives, wait_sends, wait_receives;
};

// It holds up to 256 operations. Their names have up to 200 bytes, and differ unless they are in
// different variants of one choice.
class Graph : public Node {
public:
  explicit Graph(const std::string &name, const Ranks &ranks = {});

  // Its work is complete when the function returns.
  Node host(const std::string &name, std::function<void()> work);
  // The function queues its work on the cudaStream_t that it is given.
  Node gpu(const std::string &name, std::function<void(void *stream)> work);
  // Work on an executor, which must outlive the graph: host() for Cpu, and gpu() for Gpu.
  template <class Exec>
  Node on(Exec &exec, const std::string &name, std::function<void()> work) {
    if constexpr (Exec::is_host)
      return host(name, std::move(work));
    else
      return gpu(name, [&exec, work = std::move(work)](void *stream) {
        void *const before = exec.stream();
        exec.activate(stream);
        try {
          work();
        } catch (...) {
          exec.activate(before);
          throw;
        }
        exec.activate(before);
      });
  }

  // Its operations are "post NAME sends", "wait for NAME receives", and so on.
  Exchange exchange(const std::string &name, const std::vector<Message> &sends,
                    const std::vector<Message> &receives);

  // A graph inside this one. The names in it get the prefix "NAME/".
  Graph nest(const std::string &name);
  // Exactly one of its variants runs.
  Choice choice(const std::string &name);

  // Each is complete before the next starts. They may lie at any depth, and an order holds even
  // through a node whose variant does not run.
  void order(const std::vector<Node> &nodes);

  // For Graphviz.
  std::string dot() const;

  const GraphDefinition &definition() const { return *definition_; }

private:
  Graph(std::shared_ptr<GraphDefinition> definition, int index)
      : Node(std::move(definition), index) {}
  friend class Choice;
};

class Choice : public Node {
public:
  // The first is the default. A variant may be empty.
  Graph variant(const std::string &name);

private:
  Choice(std::shared_ptr<GraphDefinition> definition, int index)
      : Node(std::move(definition), index) {}
  friend class Graph;
};

} // namespace graft::tune
