// Performance classes: the treads of a staircase that is fitted to the sorted times.
#pragma once

#include <cstddef>
#include <vector>

namespace graft::tune {

// The times at which one class ends and the next begins, ascending. noise is relative.
std::vector<double> find_steps(std::vector<double> seconds, double noise);

std::size_t class_of(const std::vector<double> &steps, double seconds);

} // namespace graft::tune
