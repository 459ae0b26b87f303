// One attempt at a sparse system, by each method. The root holds the system and the answer, and all
// ranks make the attempt together.
//
// A failure lasts until the outermost together() ends, and the next attempt must start afresh. So
// no together() encloses an attempt, and each step that can fail has its own.
#pragma once

#include "core/communicator.hpp"
#include "dense/system.hpp"
#include "sparse/solve/plan.hpp"

namespace graft::sparse {

// The solvers that the attempts use, on whichever device suits them.
class Backend {
public:
  virtual ~Backend() = default;

  // On the root alone. A warning is thrown too, after x is written.
  virtual void solve_dense(const System &system) = 0;
  // Sets up the attempt's Krylov method and preconditioner.
  virtual void set_up(const Attempt &attempt) = 0;
  // Replaces the root's b by the best iterate from x = 0. All ranks get the same report.
  virtual KrylovReport iterate(std::vector<double> &b, KrylovLimits limits) = 0;
};

// a and b are empty on the other ranks, where b still has its number of columns.
struct SparseSystem {
  const Csr<double> &a;
  ConstMatrix b;
  KrylovLimits limits;
  const Communicator &ranks;
  Backend &backend;
};

struct Answer {
  std::vector<double> x{}; // shaped as b, or empty if the attempt gave none
  graft_status status = GRAFT_SUCCESS;
  std::string cause{};   // of a direct method's status, or of there being no x
  size_t iterations = 0; // the most that a column took
};

// Both throw if they have no x at all.
Answer solve_by_dense_lu(const SparseSystem &problem);
Answer solve_by_iteration(const SparseSystem &problem, const Attempt &attempt);

// If work throws on the root, all ranks throw.
template <class Work>
void on_root(const Communicator &ranks, Work work) {
  ranks.together([&] {
    if (ranks.is_root())
      work();
  });
}

// Likewise, and all get the number or plain struct that it returns.
template <class Work>
auto from_root(const Communicator &ranks, Work work) {
  decltype(work()) value{};
  ranks.together([&] { value = ranks.roots(ranks.is_root() ? work() : value); });
  return value;
}

} // namespace graft::sparse
