// Checks an implementation and times it, on all ranks at once and inside together().
#pragma once

#include "tune/graph/interpreter.hpp"

namespace graft::tune {

struct OutputCheck {
  std::function<void()> reset;
  std::function<std::vector<double>()> output;
  double tolerance = 1e-12;
};

class ScheduleTimer {
public:
  // Runs the default implementation, whose output is the reference.
  ScheduleTimer(Interpreter &interpreter, OutputCheck check);

  // The median time of the slowest rank, the same on all.
  double measure(const Implementation &implementation);

private:
  std::vector<double> output_of(const std::vector<Instruction> &instructions);
  void verify(const Implementation &implementation, const std::vector<Instruction> &instructions);
  std::vector<double> time_runs(const std::vector<Instruction> &instructions, size_t runs);

  Interpreter &interpreter_;
  OutputCheck check_;
  std::vector<double> reference_;
  double allowed_ = 0;
};

} // namespace graft::tune
