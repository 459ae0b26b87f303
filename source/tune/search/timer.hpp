// Checks an implementation and times it, on all ranks at once and inside together().
#pragma once

#include "tune/graph/machine.hpp"

namespace graft::tune {

struct Check {
  std::function<void()> reset;
  std::function<std::vector<double>()> output;
  double tolerance = 1e-12;
};

class Timer {
public:
  // Runs the default implementation, whose output is the reference.
  Timer(Machine &machine, Check check);

  // The median time of the slowest rank, the same on all.
  double measure(const Implementation &implementation);

private:
  std::vector<double> output_of(const std::vector<Step> &steps);
  void verify(const Implementation &implementation, const std::vector<Step> &steps);
  std::vector<double> time_runs(const std::vector<Step> &steps, size_t runs);

  Machine &machine_;
  Check check_;
  std::vector<double> reference_;
  double allowed_ = 0;
};

} // namespace graft::tune
