#include <graft/krylov.h>

#include "api/sparse/krylov_solver.hpp"
#include "core/communicator.hpp"

#include <utility>

using namespace graft;

namespace {

template <class T>
graft_krylov start(graft_krylov_method method, const SharedOperator<T> &a,
                   const graft_operator *preconditioner) {
  require_square("a", a->rows, a->columns);
  graft_krylov solver{method, {a}, {}};
  solver.limits.tolerance = std::is_same_v<T, float> ? 1e-5 : solver.limits.tolerance;
  if (preconditioner != nullptr) {
    const PlacedOperator<T> &m = *preconditioner->of_precision<T>("the preconditioner");
    if (m.rows != a->rows || m.columns != a->rows)
      throw Error(GRAFT_SHAPE_MISMATCH, "the preconditioner is ", m.rows, " x ", m.columns,
                  ", expected ", a->rows, " x ", a->rows);
    solver.preconditioner = *preconditioner;
  }
  return solver;
}

void report(const graft_krylov &solver) {
  const KrylovReport &last = solver.last;
  const graft_status status = last.status;
  if (status == GRAFT_NOT_FINITE)
    throw Error(status, "b, the first guess x, or a x has NaN or infinity");
  const char *cause = status == GRAFT_NOT_CONVERGED ? "reached its iteration limit"
                      : status == GRAFT_STAGNATION  ? "stagnated"
                      : status == GRAFT_INACCURATE  ? "cannot show that x is right"
                      : status == GRAFT_BREAKDOWN
                          ? "broke down"
                          : "found the matrix or its preconditioner not positive definite";
  if (status != GRAFT_SUCCESS)
    throw Error(status, solver.method == GRAFT_CG ? "CG " : "GMRES ", cause, " after ",
                last.iterations, " iterations, at a relative residual of ", last.residual,
                std::isfinite(last.error) ? detail::join(" and an estimated error of ", last.error)
                                          : "",
                last.is_singular ? "; the matrix is singular, or nearly so" : "");
}

// Ranks that iterated differently would wait for one another for ever.
void require_same_settings(const graft_krylov &solver, const Communicator &ranks) {
  const std::array<double, 5> own{1.0 * solver.method, solver.limits.tolerance,
                                  1.0 * solver.limits.max_iterations, 1.0 * solver.restart,
                                  solver.limits.checks_error ? 1.0 : 0.0};
  constexpr std::array names{"method", "tolerance", "iteration limit", "restart length",
                             "check of the error"};
  const auto roots = ranks.roots(own);
  for (size_t k = 0; k < own.size(); ++k)
    if (own[k] != roots[k])
      throw Error(GRAFT_INVALID_ARGUMENT, "the ", names[k], " is ", own[k], ", but ", roots[k],
                  " on rank 0");
}

template <class T>
typename SolveRequest<T>::Apply map_of(const graft_operator &map) {
  return [&held = *map.of_precision<T>("")](const VectorProduct<T> &product, Where there) {
    held.multiply(product, there);
  };
}

template <class T>
void prepare(graft_krylov &solver, const PlacedOperator<T> &a, SolveRequest<T> &request) {
  const Communicator &ranks = a.ranks.communicator();
  require_same_settings(solver, ranks);
  request.a = map_of<T>(solver.a);
  // A rank without rows need not have a preconditioner, but must go through the same steps.
  const bool has_any = ranks.max(solver.preconditioner ? 1 : 0) != 0;
  if (solver.preconditioner)
    request.preconditioner = map_of<T>(*solver.preconditioner);
  else if (has_any && a.rows == 0)
    request.preconditioner = [](const VectorProduct<T> & /*product*/, Where /*there*/) {};
  else if (has_any)
    throw Error(GRAFT_INVALID_ARGUMENT, "it has no preconditioner, but another rank has one");

  const PlacedOperator<T> *m =
      solver.preconditioner ? solver.preconditioner->of_precision<T>("").get() : nullptr;
  const bool is_near = m != nullptr && m->multigrid && a.sparse && m->source.lock() == a.sparse &&
                       m->multigrid->is_near_inverse();
  request.is_preconditioner_near = ranks.max(is_near ? 0 : 1) == 0;
  request.has_same_matrix = ranks.max(solver.has_same_matrix && !a.is_callback ? 0 : 1) == 0;

  auto &worker = std::get<std::unique_ptr<KrylovSolver<T>>>(solver.workers);
  const size_t restart = std::min<size_t>(solver.restart, std::max(a.rows, a.all_rows));
  if (!worker)
    worker = makers_for<T>(a.placement)
                 .solver(a.placement, solver.method, a.rows, static_cast<int>(restart));
}

template <class T, class Gsl>
graft_status solve(graft_krylov *handle, const Gsl *b, Gsl *x, Where where) {
  return guard([&] {
    graft_krylov &solver = require("solver", handle);
    solver.last = {GRAFT_INCOMPLETE, 0, not_a_number};
    SolveRequest<T> request{{}, {}, solver.limits, {}, {}, ranks_behind(&solver.a)};
    const PlacedOperator<T> *a = nullptr;
    request.ranks.together([&] {
      a = solver.a.of_precision<T>("a").get();
      request.b = view_of("b", b, a->rows);
      request.x = view_of("x", x, a->rows);
      require_apart("b", request.b, "x", request.x);
      require_reachable(a->placement, where);
      prepare(solver, *a, request);
    });
    auto &worker = *std::get<std::unique_ptr<KrylovSolver<T>>>(solver.workers);
    with_vectors_for(a->placement, request.b, request.x, true, where,
                     [&](MatrixView<const T> right, MatrixView<T> left, Where there) {
                       request.b = right;
                       request.x = left;
                       solver.last = worker.solve(request, there);
                     });
    solver.has_same_matrix = true;
    report(solver);
  });
}

} // namespace

graft_status graft_krylov_alloc(graft_krylov **solver, graft_krylov_method method,
                                const graft_operator *a, const graft_operator *preconditioner) {
  return guard([&] {
    hand_over_together(ranks_behind(a), "solver", solver, [&] {
      if (method != GRAFT_CG && method != GRAFT_GMRES)
        throw Error(GRAFT_INVALID_ARGUMENT, "the method is ", method,
                    ", expected GRAFT_CG or GRAFT_GMRES");
      return std::visit([&](const auto &held) { return start(method, held, preconditioner); },
                        require("a", a).held);
    });
  });
}

void graft_krylov_free(graft_krylov *solver) { delete solver; }

graft_status graft_krylov_set_tolerance(graft_krylov *solver, double tolerance) {
  return guard([&] {
    if (!(tolerance >= 0 && tolerance < 1))
      throw Error(GRAFT_INVALID_ARGUMENT, "the tolerance is ", tolerance,
                  ", expected at least 0 and less than 1");
    require("solver", solver).limits.tolerance = tolerance;
  });
}

graft_status graft_krylov_set_max_iterations(graft_krylov *solver, size_t iterations) {
  return guard([&] {
    require("solver", solver).limits.max_iterations =
        static_cast<int>(checked_count("the iteration limit", iterations, 0));
  });
}

graft_status graft_krylov_set_restart(graft_krylov *solver, size_t length) {
  return guard([&] {
    const int restart = checked_restart(length);
    if (std::exchange(require("solver", solver).restart, restart) != restart)
      solver->workers = {};
    solver->has_same_matrix = false;
  });
}

graft_status graft_krylov_set_error_check(graft_krylov *solver, int is_on) {
  return guard([&] { require("solver", solver).limits.checks_error = is_on != 0; });
}

graft_status graft_krylov_solve(graft_krylov *solver, const gsl_vector *b, gsl_vector *x) {
  return solve<double>(solver, b, x, {});
}

graft_status graft_krylov_solve_float(graft_krylov *solver, const gsl_vector_float *b,
                                      gsl_vector_float *x) {
  return solve<float>(solver, b, x, {});
}

graft_status graft_krylov_solve_device(graft_krylov *solver, const gsl_vector *b, gsl_vector *x,
                                       void *stream) {
  return solve<double>(solver, b, x, {MemorySpace::device, stream});
}

graft_status graft_krylov_solve_float_device(graft_krylov *solver, const gsl_vector_float *b,
                                             gsl_vector_float *x, void *stream) {
  return solve<float>(solver, b, x, {MemorySpace::device, stream});
}

size_t graft_krylov_iterations(const graft_krylov *solver) {
  return solver != nullptr ? solver->last.iterations : 0;
}

double graft_krylov_error(const graft_krylov *solver) {
  return solver != nullptr ? solver->last.error : not_a_number;
}

int graft_krylov_is_singular(const graft_krylov *solver) {
  return solver != nullptr && solver->last.is_singular ? 1 : 0;
}

double graft_krylov_residual(const graft_krylov *solver) {
  return solver != nullptr ? solver->last.residual : not_a_number;
}
