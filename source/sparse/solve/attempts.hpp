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

  // On the root alone. The matrix has blocks of 1, and is fetched if its newest values are on a
  // GPU.
  virtual const Bsr<double> &matrix() = 0;
  // On the root alone. A warning is thrown too, after x is written.
  virtual void solve_dense(const System &system) = 0;
  // Over that of one core.
  virtual double iteration_speed() const = 0;
  // Sets up the attempt's Krylov method and preconditioner, unless they are at hand.
  virtual void set_up(const Attempt &attempt) = 0;
  // Writes the best iterate from x = 0, for columns on the root. All ranks get the same report.
  virtual KrylovReport iterate(ConstMatrix b, Matrix x, KrylovLimits limits) = 0;
};

// b is empty on the other ranks, where it still has its number of columns.
struct SparseSystem {
  ConstMatrix b;
  KrylovLimits limits;
  const Communicator &ranks;
  Backend &backend;
};

// Its measures are the worst among the columns.
struct Answer {
  HostArray<double> x{}; // shaped as b, or empty if the attempt gave none
  graft_status status = GRAFT_SUCCESS;
  std::string cause{}; // of a direct method's status, or of there being no x
  size_t iterations = 0;
  double residual = 0, error = 0; // the error is NaN if nothing estimates it
  bool is_singular = false;
  const char *factors = ""; // the library behind a direct method

  void add_column(graft_status of_column, double its_residual, double its_error, bool singular) {
    status = status == GRAFT_SUCCESS ? of_column : status;
    residual = std::max(residual, its_residual);
    error = std::isnan(error) || error >= its_error ? error : its_error;
    is_singular = is_singular || singular;
  }
};

// All throw if they have no x at all. The first two are for the root alone.
Answer solve_by_dense_lu(const SparseSystem &problem);
Answer solve_by_factors(const SparseSystem &problem, DirectSolver &factors);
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
