// The ways in which `graft solve` can go at a system, and the order in which it tries them.
#pragma once

#include "cli/solve/iteration.hpp"
#include "cli/solve/residual.hpp"
#include "io/arrays/sparse_matrix.hpp"

namespace graft::cli {

struct Answer {
  io::Array x;
  Residuals residuals; // the worst among the columns
  std::size_t iterations;
  graft_status status;
  std::string cause{}; // of a dense solve's status
};

class LinearProblem {
public:
  LinearProblem(Csr<double> a, io::Array b, SolveArguments arguments, Iteration &iteration);

  const Csr<double> &matrix() const { return a_; }
  std::vector<Attempt> plan() const;
  // Throws if the attempt gives no x at all.
  Answer solve(const Attempt &attempt);
  Answer zero() const;

private:
  Answer factor() const;
  Answer factor_with(const std::vector<double> &row_scales) const;
  Answer iterate(const Attempt &attempt);
  graft_status iterate_column(std::size_t column, Answer &answer);

  Csr<double> a_;
  io::Array b_;
  SolveArguments arguments_;
  Iteration &iteration_;
};

} // namespace graft::cli
