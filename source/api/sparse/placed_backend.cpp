#include "api/sparse/placed_backend.hpp"

#include "api/dense/routing.hpp"
#include "api/sparse/preconditioners.hpp"
#include "api/sparse/sparse_arguments.hpp"

namespace graft {
namespace {

void check(graft_status status) {
  if (status != GRAFT_SUCCESS)
    throw Error(status, graft_last_error());
}

} // namespace

void PlacedBackend::place() {
  if (placed_)
    return;
  const Ranks &ranks = options_.ranks;
  graft_product_options blocks;
  blocks.block_size = options_.settings.block_size;
  OperatorHandle made;
  ranks.together([&] {
    if (ranks.size() == 1 && !options_.settings.has_schedule)
      made.reset(new graft_operator{place_sparse(blocks_of(a_.view(), &blocks), &blocks)});
    else
      made = operator_from_root(ranks, a_.rows, a_.starts.data(), a_.indices.data(),
                                a_.values.data(), &blocks);
    if (options_.settings.has_schedule)
      load_schedule(*made, options_.schedule.c_str());
    rows_ = ranks.communicator().gather(graft_operator_rows(made.get()));
  });
  placed_ = std::move(made);
}

void PlacedBackend::solve_dense(const System &system) { solve_from_host(system); }

void PlacedBackend::set_up(const sparse::Attempt &attempt) {
  if (prepared_ == attempt)
    return;
  place();
  prepared_.reset();
  krylov_.reset();
  options_.ranks.together([&] {
    const std::optional<graft_operator> inverse =
        make_preconditioner(attempt.preconditioner, *placed_);
    graft_krylov *made = nullptr;
    check(graft_krylov_alloc(&made, attempt.method == sparse::Method::cg ? GRAFT_CG : GRAFT_GMRES,
                             placed_.get(), inverse ? &*inverse : nullptr));
    krylov_.reset(made);
    check(graft_krylov_set_restart(made, options_.settings.restart));
  });
  prepared_ = attempt;
}

KrylovReport PlacedBackend::iterate(std::vector<double> &b, KrylovLimits limits) {
  const Communicator &ranks = options_.ranks.communicator();
  const size_t rows = rows_[ranks.rank()];
  std::vector<size_t> all_rows;
  std::vector<double> own_b, own_x;
  ranks.together([&] {
    check(graft_krylov_set_tolerance(krylov_.get(), limits.tolerance));
    check(graft_krylov_set_max_iterations(krylov_.get(), limits.max_iterations));
    all_rows = {std::accumulate(rows_.begin(), rows_.end(), size_t{0})};
    own_b.resize(rows);
    own_x.resize(rows);
    ranks.deal(as_column(b.data(), b.size()), all_rows, as_column(own_b.data(), rows), rows_);
  });
  // Outside together(): a rank whose GPU fails leaves the iteration alone, and must not wait for
  // the others.
  const gsl_vector right{rows, 1, own_b.data(), nullptr, 0};
  gsl_vector left{rows, 1, own_x.data(), nullptr, 0};
  const graft_status status = graft_krylov_solve(krylov_.get(), &right, &left);
  if (status != GRAFT_NOT_CONVERGED && status != GRAFT_STAGNATION && status != GRAFT_BREAKDOWN &&
      status != GRAFT_NOT_POSITIVE_DEFINITE)
    check(status);
  ranks.together([&] {
    ranks.deal(as_column(own_x.data(), rows), rows_, as_column(b.data(), b.size()), all_rows);
  });
  return {status, static_cast<int>(graft_krylov_iterations(krylov_.get())),
          graft_krylov_residual(krylov_.get())};
}

} // namespace graft
