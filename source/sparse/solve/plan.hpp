// The methods that a sparse solve may use, and the order in which it tries them.
#pragma once

#include "sparse/matrix/csr.hpp"

#include <graft/krylov_system.hpp>

#include <optional>

namespace graft::sparse {

enum class Method { lu, cg, gmres };
// A row of the table in api/sparse/preconditioners.cpp. Those that the plan tries unasked have a
// name here.
enum class Preconditioner { multigrid, ilu0, jacobi, none };

struct Attempt {
  Method method;
  Preconditioner preconditioner;

  bool operator==(const Attempt &other) const {
    return method == other.method && preconditioner == other.preconditioner;
  }
};

struct Settings {
  std::optional<Method> method;                 // or each that suits the matrix
  std::optional<Preconditioner> preconditioner; // or each in turn
  KrylovLimits limits;                          // of each attempt and right-hand side
  int restart = 30;
  int block_size = 0; // found from the matrix
  bool has_schedule = false;
};

// The rows of a are sorted. Throws if the settings ask for a method that cannot take it.
std::vector<Attempt> plan_attempts(const Csr<double> &a, const Settings &settings);

// Whether an attempt that gave no x leaves hope for the next.
bool may_another_work(const Attempt &failed, graft_status status);

} // namespace graft::sparse
