// Graft's C interface, on the benchmark's types.
#pragma once

#include "entry.hpp"

#include <graft/sparse_solver.h>

#include <memory>

namespace bench {

template <class T>
using Handle = std::unique_ptr<T, void (*)(T *)>;
using Options = Handle<graft_sparse_options>;
using Solver = Handle<graft_sparse_solver>;

Options default_options();
Solver make_solver(const Matrix &a, const graft_sparse_options *options = nullptr);

// Returns the status and the iterations in words.
std::string solve_with(const Solver &solver, const Values &b, Values &x);

// A whole solve. Its remark has a line for each attempt. system and options must outlive it.
Solve whole_solve(const System &system, const Options &options);

// The same by an operator, its multigrid and CG. Its remark has the split of the time.
Solve solve_by_operators(const System &system);

} // namespace bench
