// CG and GMRES for `graft solve`, on all ranks. The root decides what to do, and the others serve.
#pragma once

#include "cli/commands.hpp"
#include "cli/solve/dealt_matrix.hpp"

namespace graft::cli {

struct Attempt {
  std::string method;         // lu, cg or gmres
  std::string preconditioner; // multigrid, ilu0, jacobi or none
};

class Iteration {
public:
  struct Round {
    std::vector<double> x;
    graft_status status;
    size_t iterations;
  };

  Iteration(const Job &job, SolveArguments arguments)
      : job_(job), arguments_(std::move(arguments)) {}

  // For the root. The matrix is placed once, and then each attempt has its rounds.
  void place(const Csr<double> &a);
  void begin(Attempt attempt);
  Round solve(const std::vector<double> &b, double tolerance, size_t limit);
  ExitStatus dismiss(ExitStatus status);

  // For the other ranks, until they are dismissed.
  ExitStatus serve();

private:
  struct Order {
    enum { place, begin, solve, dismiss } what;
    double tolerance = 0;
    size_t limit = 0;
    ExitStatus status = success;
  };

  void place_together(const Csr<double> &a);
  graft_status begin_together(Attempt attempt);
  Round solve_together(const std::vector<double> &b, const Order &order);

  const Job &job_;
  SolveArguments arguments_;
  DealtMatrix matrix_;
  io::Handle<graft_krylov> solver_;
};

} // namespace graft::cli
