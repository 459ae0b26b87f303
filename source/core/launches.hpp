// The launch parameters of the GPU's product kernels. docs/tuning.md tells what they mean.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>

namespace graft {

struct Launch {
  int threads; // in a thread block
  int depth;   // 1, or 2 for more work in flight

  bool operator==(const Launch &other) const {
    return threads == other.threads && depth == other.depth;
  }
};

// Every kernel works with each of these.
constexpr std::array<Launch, 8> possible_launches{
    {{64, 1}, {64, 2}, {128, 1}, {128, 2}, {256, 1}, {256, 2}, {512, 1}, {512, 2}}};

// A block size shares the launch of the next of these.
constexpr std::array<int, 18> tuned_block_sizes{1,  2,  3,  4,  5,  6,  7,  8,  9,
                                                11, 13, 15, 19, 23, 33, 47, 63, 127};

// For one precision.
struct Launches {
  Launch symv;
  std::array<Launch, tuned_block_sizes.size()> bsr;

  Launch for_block(int size) const {
    const auto *next =
        std::lower_bound(tuned_block_sizes.begin(), tuned_block_sizes.end() - 1, size);
    return bsr[next - tuned_block_sizes.begin()];
  }
};

struct KernelTuning {
  Launches for_float, for_double;

  template <class T>
  const Launches &of() const {
    return sizeof(T) == sizeof(float) ? for_float : for_double;
  }
};

// The outcome of the search for one kernel. Rates are in bytes per second.
struct LaunchTrial {
  bool is_float;
  int block; // 0 for SYMV
  Launch best;
  double default_rate, rate;
};

using LaunchObserver = std::function<void(const LaunchTrial &)>;

} // namespace graft
