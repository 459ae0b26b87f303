// An implementation with the events and waits that it needs, and no others.
#pragma once

#include "tune/graph/schedule_space.hpp"

namespace graft::tune {

struct Instruction {
  enum Action { run, record, wait };

  Action action;
  // The one to run, or the one whose end the event marks. None marks the end of the caller's work
  // on stream 0, which all operations on the GPU follow.
  int operation;
  int stream; // none for the host
};

// The host takes the instructions in order, and after the last all work is complete.
std::vector<Instruction> synchronise(const ScheduleSpace &space,
                                     const Implementation &implementation);

} // namespace graft::tune
