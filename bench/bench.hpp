// What all benchmarks share.
#pragma once

#include <functional>
#include <string>

namespace bench {

// One warm-up, then the median of the timed runs. run must wait for its own work.
double median_seconds(int runs, const std::function<void()> &prepare,
                      const std::function<void()> &run);

// Prints the hardware and the build.
void introduce(const std::string &title);

bool has_gpu();

// Ends the program if a result is wrong.
void require(bool condition, const std::string &what);

} // namespace bench
