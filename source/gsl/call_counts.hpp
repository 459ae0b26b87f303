// What the shim tells graft run. Each thread counts in a mapped file, so the counts outlive a
// crash.
#pragma once

#include "gsl/call.hpp"

#include <algorithm>
#include <cstdint>

namespace graft::gsl {

// Both name the folder for the files.
constexpr const char *profile_variable = "GRAFT_GSL_PROFILE";
constexpr const char *verify_variable = "GRAFT_GSL_VERIFY";
constexpr const char *min_size_variable = "GRAFT_GSL_MIN_SIZE";

// Some calls of one routine.
struct CallStatistics {
  std::uint64_t calls = 0;
  double seconds = 0, cpu_seconds = 0, work = 0;
  CallShape smallest{}, largest{};
  // The rest is counted when verifying. GSL has refused the disputed calls, and Graft has not.
  std::uint64_t compared = 0, other_pivots = 0, other_signs = 0, disputed = 0;
  double difference = 0, residual = 0, gsl_residual = 0;

  void add(const CallStatistics &other) {
    if (other.calls == 0)
      return;
    if (calls == 0 || other.smallest.work() < smallest.work())
      smallest = other.smallest;
    if (calls == 0 || other.largest.work() > largest.work())
      largest = other.largest;
    calls += other.calls;
    seconds += other.seconds;
    cpu_seconds += other.cpu_seconds;
    work += other.work;
    compared += other.compared;
    other_pivots += other.other_pivots;
    other_signs += other.other_signs;
    disputed += other.disputed;
    difference = std::max(difference, other.difference);
    residual = std::max(residual, other.residual);
    gsl_residual = std::max(gsl_residual, other.gsl_residual);
  }

  bool differs_beyond_rounding() const { return difference > least_change; }
  bool changes_answers() const {
    return disputed + other_pivots + other_signs != 0 || differs_beyond_rounding();
  }
};

struct CallCounts {
  std::uint64_t release_id = 0; // first in every release, so that graft run knows its own files
  std::uint64_t launched_ranks = 0;
  std::array<std::array<CallStatistics, 48>, routines.size()>
      bins{}; // each spans a factor of 2 in work

  CallStatistics &bin_of(Routine routine, size_t work) {
    auto &row = bins[static_cast<size_t>(routine)];
    return row[std::min<size_t>(63 - __builtin_clzll(work | 1), row.size() - 1)];
  }
};

} // namespace graft::gsl
