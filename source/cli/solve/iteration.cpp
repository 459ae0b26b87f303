#include "cli/solve/iteration.hpp"

#include "api/sparse/distributed.hpp"
#include "io/arrays/sparse_matrix.hpp"

namespace graft::cli {

void Iteration::place(const Csr<double> &a) {
  if (matrix_.a)
    return;
  job_.ranks()->roots(Order{Order::place});
  place_together(a);
}

void Iteration::begin(Attempt attempt) {
  job_.ranks()->roots(Order{Order::begin});
  io::check(begin_together(std::move(attempt)));
}

Iteration::Round Iteration::solve(const std::vector<double> &b, double tolerance, size_t limit) {
  Round round = solve_together(b, job_.ranks()->roots(Order{Order::solve, tolerance, limit}));
  if (round.status != GRAFT_NOT_CONVERGED && round.status != GRAFT_STAGNATION &&
      round.status != GRAFT_BREAKDOWN && round.status != GRAFT_NOT_POSITIVE_DEFINITE)
    io::check(round.status);
  return round;
}

ExitStatus Iteration::dismiss(ExitStatus status) {
  return job_.ranks()->roots(Order{Order::dismiss, 0, 0, status}).status;
}

// The root gets the same statuses, and knows what to make of them.
ExitStatus Iteration::serve() {
  for (;;) {
    const Order order = job_.ranks()->roots(Order{});
    if (order.what == Order::place)
      place_together({});
    else if (order.what == Order::begin)
      begin_together({});
    else if (order.what == Order::solve)
      solve_together({}, order);
    else
      return order.status;
  }
}

void Iteration::place_together(const Csr<double> &a) {
  const auto block_size = static_cast<int>(arguments_.block_size.value_or(0));
  const std::string &path = arguments_.schedule;
  if (job_.ranks()->size() == 1 && path.empty()) {
    graft_operator *made = nullptr;
    io::check(graft_operator_from_csr(a.rows, a.columns, io::narrow_starts(a).data(),
                                      a.indices.data(), a.values.data(),
                                      options_with(block_size).get(), &made));
    matrix_ = {io::Handle<graft_operator>(made), {a.rows}};
    return;
  }
  matrix_ = deal_rows(job_, a, block_size);
  if (!path.empty())
    load_schedule(*matrix_.a, path.c_str());
}

graft_status Iteration::begin_together(Attempt attempt) {
  const Communicator &ranks = *job_.ranks();
  ranks.share(attempt.method);
  ranks.share(attempt.preconditioner);
  const std::int64_t restart = arguments_.restart.value_or(0);
  solver_.reset();
  graft_operator *made = nullptr;
  if (const std::string &name = attempt.preconditioner; name != "none") {
    const auto make = name == "multigrid" ? graft_operator_multigrid
                      : name == "ilu0"    ? graft_operator_ilu0
                                          : graft_operator_block_jacobi;
    if (const graft_status status = make(matrix_.a.get(), &made); status != GRAFT_SUCCESS)
      return status;
  }
  const io::Handle<graft_operator> preconditioner(made);
  solver_ = io::allocate(graft_krylov_alloc, attempt.method == "cg" ? GRAFT_CG : GRAFT_GMRES,
                         matrix_.a.get(), preconditioner.get());
  return restart != 0 ? graft_krylov_set_restart(solver_.get(), restart) : GRAFT_SUCCESS;
}

Iteration::Round Iteration::solve_together(const std::vector<double> &b, const Order &order) {
  const Communicator &ranks = *job_.ranks();
  const size_t rows = matrix_.rows[ranks.rank()];
  const std::vector whole{std::accumulate(matrix_.rows.begin(), matrix_.rows.end(), size_t{0})};
  std::vector<double> own_b(rows), own_x(rows), x(b.size());
  io::check(graft_krylov_set_tolerance(solver_.get(), order.tolerance));
  io::check(graft_krylov_set_max_iterations(solver_.get(), order.limit));
  ranks.deal(as_column(b.data(), b.size()), whole, as_column(own_b.data(), rows), matrix_.rows);
  const gsl_vector right{rows, 1, own_b.data(), nullptr, 0};
  gsl_vector left{rows, 1, own_x.data(), nullptr, 0};
  const graft_status status = graft_krylov_solve(solver_.get(), &right, &left);
  if (status == GRAFT_GPU_FAILURE && ranks.size() > 1)
    job_.abort(graft_last_error());
  ranks.deal(as_column(own_x.data(), rows), matrix_.rows, as_column(x.data(), x.size()), whole);
  return {std::move(x), status, graft_krylov_iterations(solver_.get())};
}

} // namespace graft::cli
