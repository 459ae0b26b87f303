#include <graft/sparse_solver.h>

#include "api/dense/arguments.hpp"
#include "api/sparse/placed_backend.hpp"
#include "api/sparse/preconditioners.hpp"
#include "api/sparse/sparse_arguments.hpp"
#include "sparse/solve/solver.hpp"

using namespace graft;

// The backend points into it, so it cannot move.
struct graft_sparse_solver {
  graft_sparse_options options; // the root's
  Csr<double> a;                // on the root, with sorted rows
  std::vector<sparse::Attempt> plan;
  PlacedBackend backend{a, options};
  // Of the last x.
  size_t iterations = 0;
  double residual = not_a_number;
};

namespace {

// Only the root calls copy_matrix.
template <class CopyMatrix>
std::unique_ptr<graft_sparse_solver> make_solver(const graft_sparse_options &options,
                                                 CopyMatrix copy_matrix) {
  auto solver = std::make_unique<graft_sparse_solver>();
  solver->options = options;
  const Communicator &ranks = options.ranks.communicator();
  if (ranks.is_root()) {
    solver->a = copy_matrix();
    sort_rows(solver->a);
    solver->plan = plan_attempts(solver->a, options.settings);
  }
  ranks.share(solver->plan);
  ranks.share(solver->options.schedule);
  solver->options.settings = ranks.roots(options.settings);
  if (solver->options.settings.has_schedule)
    solver->backend.place();
  return solver;
}

template <class CopyMatrix>
graft_status allocate(graft_sparse_solver **solver, const graft_sparse_options *given,
                      CopyMatrix copy_matrix) {
  return guard([&] {
    const graft_sparse_options options = or_defaults(given);
    std::unique_ptr<graft_sparse_solver> made;
    options.ranks.together([&] {
      require("solver", solver) = nullptr;
      made = make_solver(options, copy_matrix);
    });
    *solver = made.release();
  });
}

Csr<double> square_rows_of(const gsl_spmatrix *a) {
  require_square("a", require("a", a).size1, require("a", a).size2);
  return rows_of_spmatrix<double>(*a);
}

void report(const graft_sparse_options &options, const sparse::AttemptReport &found) {
  if (options.report == nullptr)
    return;
  const char *method = name_of(found.attempt.method);
  const PreconditionerRow &preconditioner = row_of(found.attempt.preconditioner);
  const std::string text =
      preconditioner.make != nullptr
          ? detail::join(method, " with ", preconditioner.name, ": ", found.text)
          : detail::join(method, ": ", found.text);
  const graft_sparse_attempt attempt{
      method,           preconditioner.name,   found.status,
      found.iterations, found.residuals.plain, found.residuals.by_rows,
      text.c_str()};
  with_default_floating_point(options.report, &attempt, options.report_data);
}

template <class Gsl>
void solve(graft_sparse_solver &solver, const Gsl *b, Gsl *x) {
  const Communicator &ranks = solver.options.ranks.communicator();
  const KrylovLimits limits = solver.options.settings.limits;
  solver.iterations = 0;
  solver.residual = not_a_number;
  System sides;
  const size_t columns = sparse::from_root(ranks, [&] {
    sides = sides_of(solver.a.rows, b, x);
    return finite_view("b", sides.b).columns;
  });
  sides.b.columns = columns;

  const sparse::Verdict verdict =
      try_in_turn({solver.a, sides.b, limits, ranks, solver.backend}, solver.plan,
                  [&](const sparse::AttemptReport &found) { report(solver.options, found); });
  const std::vector<double> &best = verdict.best().x;
  for (size_t i = 0; i < sides.x.rows; ++i)
    for (size_t j = 0; j < columns; ++j)
      sides.x(i, j) = best.empty() ? 0 : best[i * columns + j];
  ranks.together([&] {
    solver.iterations = ranks.roots(verdict.best().iterations);
    solver.residual = ranks.roots(verdict.residuals().plain);
  });
  sparse::on_root(ranks, [&] { verdict.require_solved(limits.tolerance); });
}

} // namespace

graft_status graft_solve_sparse(const gsl_spmatrix *a, const gsl_vector *b, gsl_vector *x) {
  return guard([&] { solve(*make_solver({}, [&] { return square_rows_of(a); }), b, x); });
}

graft_status graft_sparse_solver_alloc(graft_sparse_solver **solver, const gsl_spmatrix *a,
                                       const graft_sparse_options *options) {
  return allocate(solver, options, [&] { return square_rows_of(a); });
}

graft_status graft_sparse_solver_alloc_csr(graft_sparse_solver **solver, size_t n,
                                           const int *starts, const int *indices,
                                           const double *values,
                                           const graft_sparse_options *options) {
  return allocate(solver, options, [&] { return rows_of_csr(n, n, starts, indices, values); });
}

graft_status graft_sparse_solver_alloc_csr64(graft_sparse_solver **solver, size_t n,
                                             const int64_t *starts, const int *indices,
                                             const double *values,
                                             const graft_sparse_options *options) {
  return allocate(solver, options, [&] { return rows_of_csr(n, n, starts, indices, values); });
}

void graft_sparse_solver_free(graft_sparse_solver *solver) { delete solver; }

graft_status graft_sparse_solver_solve(graft_sparse_solver *solver, const gsl_vector *b,
                                       gsl_vector *x) {
  return guard([&] { solve(require("solver", solver), b, x); });
}

graft_status graft_sparse_solver_solve_many(graft_sparse_solver *solver, const gsl_matrix *b,
                                            gsl_matrix *x) {
  return guard([&] { solve(require("solver", solver), b, x); });
}

size_t graft_sparse_solver_iterations(const graft_sparse_solver *solver) {
  return solver != nullptr ? solver->iterations : 0;
}

double graft_sparse_solver_residual(const graft_sparse_solver *solver) {
  return solver != nullptr ? solver->residual : not_a_number;
}
