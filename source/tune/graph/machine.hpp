// Carries out the steps of a graph's implementations.
#pragma once

#include "tune/graph/program.hpp"
#include "tune/graph/streams.hpp"

namespace graft::tune {

class Machine {
public:
  using MakeStreams = std::function<std::unique_ptr<Streams>()>;

  // All ranks call this inside together(). It refuses graphs that differ between them, and messages
  // that do not match. Streams are made only for a graph with work on a GPU.
  Machine(const Outline &outline, const MakeStreams &make_streams);

  const Space &space() const { return space_; }
  const Communicator &ranks() const { return ranks_.communicator(); }

  // As Runner::run.
  void run(const std::vector<Step> &steps, void *stream);
  // Waits for the GPU, if the graph uses one.
  void drain();

private:
  struct Transfers {
    std::unique_ptr<Communicator::Transfer> sends, receives;
  };

  void take(const Step &step);

  Ranks ranks_;
  Space space_;
  std::vector<Transfers> transfers_;
  std::unique_ptr<Streams> streams_;
};

} // namespace graft::tune
