#include <graft/sparse_solver.h>

#include "api/dense/arguments.hpp"
#include "api/sparse/placed_backend.hpp"
#include "api/sparse/sparse_arguments.hpp"
#include "sparse/solve/solver.hpp"

#include <atomic>

using namespace graft;

// Its members point to one another, so it cannot move.
struct graft_sparse_solver {
  graft_sparse_options options; // the root's
  std::unique_ptr<PlacedBackend> backend;
  std::unique_ptr<sparse::Solver> solver;

  // Of the last x.
  struct Measures {
    size_t iterations = 0;
    double residual = not_a_number, error = not_a_number;
    bool is_singular = false;
  } last;
};

namespace {

// The caller's matrix, and a way to find later where its values went.
struct Intake {
  Bsr<double> a{{0, 0, 1}};
  std::function<ValueOrder(const Bsr<double> &)> find_order{};
};

const graft_product_options single_entries{{}, 0, 1};

// For the lines of a compressed matrix, which are its rows unless it is transposed.
template <class Start>
auto order_of_lines(size_t n, const Start *starts, const int *indices, bool is_transposed) {
  return
      [starts = std::vector(starts, starts + n + 1),
       indices = std::vector(indices, indices + starts[n]), is_transposed](const Bsr<double> &a) {
        return ValueOrder(a, [&](auto visit) {
          for (int line = 0; static_cast<size_t>(line) < a.rows; ++line)
            for (Start k = starts[line]; k < starts[line + 1]; ++k)
              visit(is_transposed ? indices[k] : line, is_transposed ? line : indices[k]);
        });
      };
}

template <class Start>
Intake take_csr(size_t n, const Start *starts, const int *indices, const double *values) {
  Intake intake{blocks_of_csr(n, n, starts, indices, values, &single_entries)};
  const size_t entries = intake.a.indices.size();
  std::atomic<bool> is_kept = entries == static_cast<size_t>(starts[n]);
  share_steps(thread_share(), entries, entries, [&](size_t first, size_t last) {
    if (!std::equal(indices + first, indices + last, intake.a.indices.data() + first))
      is_kept = false;
  });
  if (!is_kept)
    intake.find_order = order_of_lines(n, starts, indices, false);
  return intake;
}

Intake take_spmatrix(const gsl_spmatrix *a) {
  require_square("a", require("a", a).size1, require("a", a).size2);
  if (GSL_SPMATRIX_ISCSR(a))
    return take_csr(a->size1, a->p, a->i, a->data);
  Intake intake{blocks_of_spmatrix<double>(*a, &single_entries)};
  if (GSL_SPMATRIX_ISCSC(a))
    intake.find_order = order_of_lines(a->size1, a->p, a->i, true);
  else
    intake.find_order = [rows = std::vector(a->i, a->i + a->nz),
                         columns = std::vector(a->p, a->p + a->nz)](const Bsr<double> &sorted) {
      return ValueOrder(sorted, [&](auto visit) {
        for (size_t k = 0; k < rows.size(); ++k)
          visit(rows[k], columns[k]);
      });
    };
  return intake;
}

// Only the root calls take.
template <class Take>
std::unique_ptr<graft_sparse_solver> make_solver(const graft_sparse_options &options, Take take) {
  auto made = std::make_unique<graft_sparse_solver>();
  made->options = options;
  const Communicator &ranks = made->options.ranks.communicator();
  Intake intake = ranks.is_root() ? take() : Intake{};
  if (const NearNull &modes = options.near_null; ranks.is_root() && modes.count > 0) {
    const size_t rows = modes.vectors.size() / modes.count;
    if (rows != intake.a.rows || rows % modes.fields != 0)
      throw Error(GRAFT_SHAPE_MISMATCH, "the coordinates or near-null vectors are for ", rows,
                  " unknowns, ", modes.fields, " to a node, but the matrix has ", intake.a.rows,
                  " rows");
  }
  ranks.share(made->options.schedule);
  made->options.settings = ranks.roots(options.settings);
  made->backend = std::make_unique<PlacedBackend>(std::move(intake.a), std::move(intake.find_order),
                                                  made->options);
  made->solver = std::make_unique<sparse::Solver>(made->options.settings, ranks, *made->backend,
                                                  thread_share());
  if (made->options.settings.has_schedule)
    made->backend->place();
  return made;
}

template <class Take>
graft_status allocate(graft_sparse_solver **solver, const graft_sparse_options *given, Take take) {
  return guard([&] {
    const graft_sparse_options defaults;
    const graft_sparse_options &options = given != nullptr ? *given : defaults;
    std::unique_ptr<graft_sparse_solver> made;
    options.ranks.together([&] {
      require("solver", solver) = nullptr;
      made = make_solver(options, take);
    });
    *solver = made.release();
  });
}

void report(const graft_sparse_options &options, const sparse::Attempt &made,
            const sparse::Answer &answer) {
  if (options.report == nullptr)
    return;
  const char *method = name_of(made.method);
  const PreconditionerRow &preconditioner = row_of(made.preconditioner);
  const std::string text =
      preconditioner.make != nullptr
          ? detail::join(method, " with ", preconditioner.name, ": ", describe(made, answer))
          : detail::join(method, ": ", describe(made, answer));
  const graft_sparse_attempt attempt{
      method,       preconditioner.name,        answer.status, answer.iterations, answer.residual,
      answer.error, answer.is_singular ? 1 : 0, text.c_str()};
  with_default_floating_point(options.report, &attempt, options.report_data);
}

template <class Gsl>
void solve(graft_sparse_solver &solver, const Gsl *b, Gsl *x) {
  const Communicator &ranks = solver.options.ranks.communicator();
  solver.last = {};
  System sides;
  const size_t columns = sparse::from_root(ranks, [&] {
    sides = sides_of(solver.backend->rows(), b, x);
    return finite_view("b", sides.b).columns;
  });
  sides.b.columns = columns;

  const sparse::Verdict verdict =
      solver.solver->solve(sides.b, [&](const sparse::Attempt &made, const sparse::Answer &answer) {
        report(solver.options, made, answer);
      });
  const sparse::Answer &best = verdict.best();
  share_steps(thread_share(), sides.x.rows, best.x.size(), [&](size_t first, size_t last) {
    for (size_t i = first; i < last; ++i)
      for (size_t j = 0; j < columns; ++j)
        sides.x(i, j) = best.x.empty() ? 0 : best.x[i * columns + j];
  });
  solver.last = sparse::from_root(ranks, [&] {
    return graft_sparse_solver::Measures{best.iterations, best.residual, best.error,
                                         best.is_singular};
  });
  sparse::on_root(ranks, [&] { verdict.require_solved(solver.options.settings.limits.tolerance); });
}

graft_status set_values(graft_sparse_solver *solver, const double *values, Where where) {
  return guard([&] {
    require("solver", solver).backend->take_values(values, where);
    solver->solver->renew();
  });
}

} // namespace

graft_status graft_solve_sparse(const gsl_spmatrix *a, const gsl_vector *b, gsl_vector *x) {
  return guard([&] {
    const graft_sparse_options defaults;
    solve(*make_solver(defaults, [&] { return take_spmatrix(a); }), b, x);
  });
}

graft_status graft_sparse_solver_alloc(graft_sparse_solver **solver, const gsl_spmatrix *a,
                                       const graft_sparse_options *options) {
  return allocate(solver, options, [&] { return take_spmatrix(a); });
}

graft_status graft_sparse_solver_alloc_csr(graft_sparse_solver **solver, size_t n,
                                           const int *starts, const int *indices,
                                           const double *values,
                                           const graft_sparse_options *options) {
  return allocate(solver, options, [&] { return take_csr(n, starts, indices, values); });
}

graft_status graft_sparse_solver_alloc_csr64(graft_sparse_solver **solver, size_t n,
                                             const int64_t *starts, const int *indices,
                                             const double *values,
                                             const graft_sparse_options *options) {
  return allocate(solver, options, [&] { return take_csr(n, starts, indices, values); });
}

void graft_sparse_solver_free(graft_sparse_solver *solver) { delete solver; }

graft_status graft_sparse_solver_set_values(graft_sparse_solver *solver, const double *values) {
  return set_values(solver, values, {});
}

graft_status graft_sparse_solver_set_values_device(graft_sparse_solver *solver,
                                                   const double *values, void *stream) {
  return set_values(solver, values, {MemorySpace::device, stream});
}

graft_status graft_sparse_solver_solve(graft_sparse_solver *solver, const gsl_vector *b,
                                       gsl_vector *x) {
  return guard([&] { solve(require("solver", solver), b, x); });
}

graft_status graft_sparse_solver_solve_many(graft_sparse_solver *solver, const gsl_matrix *b,
                                            gsl_matrix *x) {
  return guard([&] { solve(require("solver", solver), b, x); });
}

size_t graft_sparse_solver_iterations(const graft_sparse_solver *solver) {
  return solver != nullptr ? solver->last.iterations : 0;
}

double graft_sparse_solver_residual(const graft_sparse_solver *solver) {
  return solver != nullptr ? solver->last.residual : not_a_number;
}

double graft_sparse_solver_error(const graft_sparse_solver *solver) {
  return solver != nullptr ? solver->last.error : not_a_number;
}

int graft_sparse_solver_is_singular(const graft_sparse_solver *solver) {
  return solver != nullptr && solver->last.is_singular ? 1 : 0;
}
