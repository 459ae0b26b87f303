// Carries out the instructions of a graph's implementations.
#pragma once

#include "tune/graph/instructions.hpp"
#include "tune/graph/streams.hpp"

namespace graft::tune {

class Interpreter {
public:
  using MakeStreams = std::function<std::unique_ptr<Streams>()>;

  // All ranks call this inside together(). It refuses graphs that differ between them, and messages
  // that do not match. Streams are made only for a graph with work on a GPU.
  Interpreter(const GraphDefinition &definition, const MakeStreams &make_streams);

  const ScheduleSpace &space() const { return space_; }
  const Communicator &ranks() const { return ranks_.communicator(); }

  // As Runner::run.
  void run(const std::vector<Instruction> &instructions, void *stream);
  // Waits for the GPU, if the graph uses one.
  void drain();

private:
  struct Transfers {
    std::unique_ptr<Communicator::Transfer> sends, receives;
  };

  void take(const Instruction &instruction);

  Ranks ranks_;
  ScheduleSpace space_;
  std::vector<Transfers> transfers_;
  std::unique_ptr<Streams> streams_;
};

} // namespace graft::tune
