// The methods that a sparse solve may use, and the order in which it tries them. Only the matrix
// and the settings count, never a clock, so that every run gives the same x.
#pragma once

#include "sparse/direct/direct_solver.hpp"
#include "sparse/solve/survey.hpp"

#include <graft/krylov_system.hpp>

#include <optional>

namespace graft::sparse {

// Users know both factorisations as "lu".
enum class Method { lu, cg, gmres, dense_lu };
// A row of the table in api/sparse/preconditioners.cpp. Those that the plan tries unasked have a
// name here.
enum class Preconditioner { multigrid, ilu0, jacobi, none };

struct Attempt {
  Method method;
  Preconditioner preconditioner = Preconditioner::none;
  int iterations = 0;          // at most
  bool gives_up_early = false; // since another attempt follows

  bool is_direct() const { return method == Method::lu || method == Method::dense_lu; }
  bool is_like(const Attempt &other) const {
    return method == other.method && preconditioner == other.preconditioner;
  }
};

struct Settings {
  std::optional<Method> method;                 // or each that suits the matrix
  std::optional<Preconditioner> preconditioner; // or each in turn
  KrylovLimits limits;                          // of each attempt and right-hand side
  int restart = 30;
  int block_size = 0; // found from the matrix
  int node_size = 0;  // its unknowns, if there are near-null vectors
  bool has_schedule = false;
};

struct Planner {
  const Bsr<double> &a;
  const Survey &survey;
  const Settings &settings;
  double iteration_speed; // where the iterations run, over that of one core

  // Throws if the settings ask for a method that cannot take the matrix.
  void require_sound() const;

  // Those that are worth making before the cost of the factors is known, or all if the settings
  // name the method.
  std::vector<Attempt> first_attempts() const;

  // There is no cost without a sparse direct solver.
  std::vector<Attempt> later_attempts(std::optional<FactorCost> cost) const;
};

// Whether an attempt that gave no x leaves hope for the next.
bool may_another_work(graft_status status);

} // namespace graft::sparse
