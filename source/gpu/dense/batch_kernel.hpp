// Solves or inverts the members of a batch in device memory, each in one team of threads.
#pragma once

#include "dense/system.hpp"

#include <graft/gpu.hpp>

namespace graft {

constexpr size_t most_team_rows = 1024;

// Members with the same team size can share a launch.
GRAFT_HOST_DEVICE constexpr size_t team_size(size_t n) {
  return n <= 8 ? 8 : n <= 16 ? 16 : round_up(n, 32);
}

// A team takes far longer over a large matrix than the whole card would, and wins only in numbers.
constexpr bool suits_teams(size_t n, size_t count) {
  return n <= most_team_rows && count * 256 * 256 >= n * n;
}

struct BatchLaunch {
  Batch batch;          // any table is in device memory, and first tells the kind and team size
  graft_status *status; // in device memory; `undecided` asks for the single-matrix path
  int *is_troubled;     // unless null, set to 1 if any status is not a success
};

// Queues the work. The workspace grows to at most `limit` bytes, or to what one team needs.
void launch_batch(const BatchLaunch &launch, Buffer<Gpu> &workspace, size_t limit,
                  cudaStream_t stream);

} // namespace graft
