#include "graft.hpp"

#include "bench.hpp"

#include <graft/krylov.h>

#include <algorithm>

namespace bench {
namespace {

gsl_vector vector_of(const Values &values) {
  return gsl_vector_const_view_array(values.data(), values.size()).vector;
}

std::string outcome(graft_status status, size_t iterations) {
  return graft_status_string(status) + (", " + std::to_string(iterations)) + " iterations";
}

void note_attempt(const graft_sparse_attempt *attempt, void *lines) {
  static_cast<std::string *>(lines)->append("\n").append(42, ' ').append(attempt->text);
}

} // namespace

Options default_options() {
  graft_sparse_options *options = nullptr;
  require_success(graft_sparse_options_alloc(&options));
  return {options, graft_sparse_options_free};
}

Solver make_solver(const Matrix &a, const graft_sparse_options *options) {
  graft_sparse_solver *solver = nullptr;
  require_success(graft_sparse_solver_alloc_csr(&solver, a.rows(), a.starts.data(),
                                                a.indices.data(), a.values.data(), options));
  return {solver, graft_sparse_solver_free};
}

std::string solve_with(const Solver &solver, const Values &b, Values &x) {
  gsl_vector load = vector_of(b), solution = vector_of(x);
  const graft_status status = graft_sparse_solver_solve(solver.get(), &load, &solution);
  return outcome(status, graft_sparse_solver_iterations(solver.get()));
}

Solve whole_solve(const System &system, const Options &options) {
  return [&](Values &x) {
    std::string attempts;
    graft_sparse_options_set_report(options.get(), note_attempt, &attempts);
    const std::string remark = solve_with(make_solver(system.a, options.get()), system.b, x);
    graft_sparse_options_set_report(options.get(), nullptr, nullptr);
    return remark + attempts;
  };
}

Solve solve_by_operators(const System &system) {
  return [&](Values &x) {
    const Matrix &a = system.a;
    graft_operator *matrix = nullptr, *multigrid = nullptr;
    graft_krylov *cg = nullptr;
    std::string remark, split;
    const auto stage = [&](const char *name, const std::function<void()> &work) {
      split.append(name).append(brief(seconds_of(work)));
    };
    stage("; matrix ", [&] {
      require_success(graft_operator_from_csr(a.rows(), a.rows(), a.starts.data(), a.indices.data(),
                                              a.values.data(), nullptr, &matrix));
    });
    stage(", multigrid ", [&] { require_success(graft_operator_multigrid(matrix, &multigrid)); });
    stage(", CG ", [&] {
      require_success(graft_krylov_alloc(&cg, GRAFT_CG, matrix, multigrid));
      std::fill(x.begin(), x.end(), 0);
      gsl_vector load = vector_of(system.b), solution = vector_of(x);
      const graft_status status = graft_krylov_solve(cg, &load, &solution);
      remark = outcome(status, graft_krylov_iterations(cg));
    });
    stage(", freeing ", [&] {
      graft_krylov_free(cg);
      graft_operator_free(multigrid);
      graft_operator_free(matrix);
    });
    return remark + split;
  };
}

} // namespace bench
