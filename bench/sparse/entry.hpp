// The timing of one way from a system's arrays to x.
#pragma once

#include "system.hpp"
#include "table.hpp"

namespace bench {

// An x is right within this share of the solution's largest component.
constexpr double allowed_error = 1e-6;

// Sets up, solves, frees, and returns a remark. It leaves x alone if it declines or fails.
using Solve = std::function<std::string(Values &x)>;

struct Entry {
  Solve solve;
  std::string remark;
  double seconds = none, error = none;

  bool is_right() const { return error <= allowed_error; }
  // The time, if x is right.
  double score() const { return is_right() ? seconds : none; }
};

double seconds_of(const std::function<void()> &work);
double median(Values values);

// printf's %.2g.
std::string brief(double value);

// Runs solve once, which also warms it up.
Entry enter(const System &system, Solve solve);

// The faster right one, or else the more accurate.
Entry better(const Entry &a, const Entry &b);

// Runs the entries in turn, so that a busy machine slows them alike, and gives each its median time
// and its largest error. With 0 runs, their number suits the times.
void repeat(const System &system, const std::vector<Entry *> &entries, int runs);

void print_entry(const std::string &name, const Entry &entry);

} // namespace bench
