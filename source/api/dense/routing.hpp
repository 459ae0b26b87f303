// Sends each dense call to the device where it is faster, and keeps it within the rank's share of
// the machine.
#pragma once

#include "api/lease.hpp"
#include "dense/solver.hpp"

namespace graft {

class HostSolver;

// A device's dense solver for the length of one call.
class DenseLease {
public:
  // entries, of all the call's matrices, decide whether threads are worth asking for.
  DenseLease(Device device, size_t entries, void *stream = nullptr);

  DenseSolver &operator*() const { return lease_->dense(); }
  DenseSolver *operator->() const { return &**this; }
  GslServer &gsl() const { return lease_->gsl(); }
  // Only on the CPU.
  HostSolver &host() const;
  Device device() const { return device_; }
  const ResourceLimits &limits() const { return limits_; }

private:
  Lease lease_;
  Device device_;
  ResourceLimits limits_;
};

// Whether auto expects the GPU to win on full matrices of this size in host memory.
bool gpu_is_faster_for(size_t n, bool is_inverse, size_t count = 1);

// Calls run on the GPU, if the setting or gpu_is_faster asks for it. Returns false if it did not,
// or if auto found the card full: the work is then the CPU's.
bool try_on_gpu(bool gpu_is_faster, size_t entries,
                const std::function<void(const DenseLease &)> &run);

void solve_from_host(const System &system);
// Of the members that are undecided.
void solve_from_host(const Batch &batch, graft_status *status);

} // namespace graft
