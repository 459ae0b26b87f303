// The dense solvers of one executor, with the executor hidden.
#pragma once

#include "dense/accuracy/determinant.hpp"
#include "dense/structure.hpp"

#include <graft/fixed_point.h>

#include <functional>
#include <memory>

namespace graft {

enum class Factorisation { lu, cholesky };

// What a call may take of the machine.
struct ResourceLimits {
  int threads = 1;
  size_t kept_bytes = 0; // of the executor's memory, between calls
};

// A factored matrix that outlives the call. Only a solver on the same device can use it.
struct KeptFactors {
  virtual ~KeptFactors() = default;

  size_t size = 0;
  Factorisation method = Factorisation::lu;
  Determinant determinant; // as the pivots give it
};

struct CellRequest {
  size_t first, count; // of the cells
  size_t n;
  int max_iterations;
  graft_cells_fn assemble, update;
  void *data;
  size_t piece_bytes; // for the systems that are assembled at once
  // Both are on the host, and start at cell 0. A cell that is not finished stays undecided.
  graft_status *status;
  int *iterations;
};

// Solves a batch in an executor's memory, into statuses that lie there too.
using BatchSolve = std::function<void(const Batch &, graft_status *)>;

// A result is written only if it is finite, and before any warning is thrown.
class DenseSolver {
public:
  virtual ~DenseSolver() = default;

  virtual void allow(const ResourceLimits &limits) = 0;

  // The zeros of a matrix in the executor's own memory. Valid until the next look.
  virtual Pattern look(ConstMatrix a) = 0;

  virtual void solve(const System &system, const Blocks &blocks, MemorySpace place) = 0;

  virtual std::unique_ptr<KeptFactors> factor(ConstMatrix a, const Blocks &blocks,
                                              Factorisation method, MemorySpace place) = 0;
  virtual void solve(const KeptFactors &factors, ConstMatrix b, Matrix x, MemorySpace place) = 0;
  virtual Determinant find_determinant(const KeptFactors &factors) = 0;
  virtual double estimate_condition(const KeptFactors &factors) = 0;
  virtual void copy_lower(const KeptFactors &factors, Matrix host_lower) = 0;

  // Solves the members whose status, on the host, is undecided. The GPU leaves those of a host
  // batch undecided that are better solved alone.
  virtual void solve(const Batch &batch, MemorySpace place, graft_status *status) = 0;

  // An empty solve stands for the solver's own.
  virtual void iterate(const CellRequest &request, const BatchSolve &solve) = 0;
};

class Cpu;
class Gpu;

std::shared_ptr<DenseSolver> make_dense_solver(Cpu &exec);
std::shared_ptr<DenseSolver> make_dense_solver(Gpu &exec);

} // namespace graft
