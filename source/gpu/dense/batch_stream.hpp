// Streams a batch in host memory through the GPU in pieces. While one piece is packed, others are
// copied and solved, so the batch may be of any size.
#pragma once

#include "dense/solver.hpp"
#include "gpu/dense/batch_kernel.hpp"
#include "gpu/stream.hpp"

#include <array>
#include <vector>

namespace graft {

// Members that share a launch.
struct TeamGroup {
  size_t team_size;
  std::vector<size_t> members;
};

// The undecided members that suit teams.
std::vector<TeamGroup> group_for_teams(const Batch &batch, const graft_status *status);

class BatchStream {
public:
  void solve(const Batch &batch, graft_status *status, const ResourceLimits &limits);

private:
  // A piece has a table, matrices with right-hand sides, results and statuses, in this order. The
  // first two go to the device, and the last two come back.
  struct Slot {
    Stream stream = make_stream();
    Buffer<Gpu::Pinned, char> host;
    Buffer<Gpu, char> device;
    Buffer<Gpu> workspace;
    const size_t *members = nullptr;
    size_t count = 0;
    size_t bytes = 0;
  };

  static void send(Slot &slot, const Batch &batch, const ResourceLimits &limits);
  static void receive(Slot &slot, const Batch &batch, graft_status *status, int threads);

  std::array<Slot, 3> slots_;
};

} // namespace graft
