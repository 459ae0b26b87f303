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

// Selects the GPU and introduces the benchmark, or says that it is skipped and returns false.
bool introduce_on_gpu(const std::string &title);

// Ends the program if a result is wrong.
void require(bool condition, const std::string &what);

// Ends the program if one of Graft's calls has failed or warned.
void require_success(int code);

} // namespace bench
