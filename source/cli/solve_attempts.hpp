// The ways in which `graft solve` can go at a system, and the order in which it tries them.
#pragma once

#include "cli/commands.hpp"
#include "cli/solve_residual.hpp"
#include "io/handle.hpp"
#include "io/sparse_matrix.hpp"

namespace graft::cli {

struct Attempt {
  std::string method;         // lu, cg or gmres
  std::string preconditioner; // multigrid, ilu0, jacobi or none
};

struct Answer {
  io::Array x;
  Residuals residuals; // the worst among the columns
  std::size_t iterations;
  graft_status status;
};

class LinearProblem {
public:
  LinearProblem(Csr<double> a, io::Array b, SolveArguments arguments);

  const Csr<double> &matrix() const { return a_; }
  std::vector<Attempt> plan() const;
  // Throws if the attempt gives no x at all.
  Answer solve(const Attempt &attempt);
  Answer zero() const;

private:
  Answer factor() const;
  Answer iterate(const Attempt &attempt);
  graft_status iterate_column(graft_krylov *solver, std::size_t column, Answer &answer) const;

  Csr<double> a_;
  io::Array b_;
  SolveArguments arguments_;
  io::Handle<graft_operator> operator_;
};

} // namespace graft::cli
