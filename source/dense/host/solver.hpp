// The CPU's dense solver: fast paths for sparse, small and batched systems, over LAPACK.
#pragma once

#include "dense/host/envelope_lu.hpp"
#include "dense/host/sparse_lu.hpp"
#include "dense/solver_on.hpp"

namespace graft {

class HostSolver final : public DenseSolverOn<Cpu> {
public:
  using DenseSolverOn::solve;

  explicit HostSolver(Cpu &exec, const VectorKernels &kernels = *supported_kernels().front())
      : DenseSolverOn(exec), kernels_(kernels), envelope_(kernels) {}

  void allow(const ResourceLimits &limits) override;
  Pattern look(ConstMatrix a) override;
  void solve(const System &system, const Blocks &blocks, MemorySpace place) override;
  void solve(const Batch &batch, MemorySpace place, graft_status *status) override;

  // Returns false, and writes nothing, if the zeros do not pay or the result is in any doubt.
  bool try_sparse(const System &system, Pattern pattern);
  bool try_factors(const Factored &a, ConstMatrix b, Matrix x,
                   const FactorQuality *voucher = nullptr) {
    return refiner().deliver_if_final(refiner().solve(a, b, voucher), x);
  }

  // By the best path that the CPU has.
  void solve_alone(const System &system);

protected:
  void solve_resident(const Batch &batch, graft_status *status) override;

private:
  struct Helper;

  bool try_envelope(const System &system);
  void solve_members(const Batch &batch, const size_t *first, const size_t *last,
                     graft_status *status);

  const VectorKernels &kernels_;
  EnvelopeLu envelope_;
  SparseLu sparse_;
  Buffer<Cpu, std::uint64_t> pattern_;
  Buffer<Cpu> scratch_;
  std::vector<std::shared_ptr<Helper>> helpers_; // one for each further thread of a batch
};

// Whether the zeros make the CPU solve it about as fast as it could be sent to a GPU.
bool looks_sparse(ConstMatrix a);

} // namespace graft
