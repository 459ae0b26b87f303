// The calls of a whole run, and what they would take with Graft.
#pragma once

#include "gsl/call_counts.hpp"

#include <string>

namespace graft::gsl {

// Summed over a program's threads and processes, and then over the ranks.
struct RunProfile {
  CallCounts counts;
  std::uint64_t ranks = 0;
  std::uint64_t callers = 0;           // threads that made calls, of all processes
  double seconds = 0, cpu_seconds = 0; // summed over the ranks
  bool has_other_release = false;      // whose counts cannot be read

  void add(const RunProfile &other) {
    for (size_t routine = 0; routine < counts.bins.size(); ++routine)
      for (size_t bin = 0; bin < counts.bins[routine].size(); ++bin)
        counts.bins[routine][bin].add(other.counts.bins[routine][bin]);
    ranks += other.ranks;
    callers += other.callers;
    seconds += other.seconds;
    cpu_seconds += other.cpu_seconds;
    has_other_release = has_other_release || other.has_other_release;
  }

  // Threads that call side by side spend CPU time, and may wait for a core.
  bool is_in_cpu_time() const { return callers > ranks; }
  double seconds_of(const CallStatistics &bin) const {
    return is_in_cpu_time() ? bin.cpu_seconds : bin.seconds;
  }
  // What those are shares of.
  double run_seconds() const { return is_in_cpu_time() ? std::max(seconds, cpu_seconds) : seconds; }
};

struct Forecast {
  std::array<double, routines.size()> seconds{}; // of each routine's calls
  double start_seconds = 0;                      // of each rank; 0 if no call would be served
  double gain = 1;
  std::string caveat;

  // An estimate cannot tell a smaller one from none.
  bool has_gain() const { return gain >= 1.05; }
};

} // namespace graft::gsl
