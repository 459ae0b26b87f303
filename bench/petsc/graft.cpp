// Graft, through its C API and with its defaults.
#include "bench.hpp"
#include "contest.hpp"

#include <graft/krylov.h>
#include <graft/mpi.h>

namespace bench {
namespace {

gsl_vector view_of(std::vector<double> &values) {
  return {values.size(), 1, values.data(), nullptr, 0};
}

class Graft final : public Contender {
public:
  explicit Graft(Problem &problem)
      : input_(view_of(problem.input)), output_(view_of(problem.output)) {
    const LocalRows &rows = problem.a;
    graft_operator *a = nullptr;
    require_success(graft_operator_from_local_rows(MPI_COMM_WORLD, rows.rows(), rows.starts.data(),
                                                   rows.columns.data(), rows.values.data(), nullptr,
                                                   &a));
    a_.reset(a);
  }

  void multiply() override {
    require_success(graft_operator_apply(CblasNoTrans, 1, a_.get(), &input_, 0, &output_));
  }

  void prepare_cg(Preconditioner preconditioner) override {
    const auto make =
        preconditioner == Preconditioner::ilu ? graft_operator_ilu0 : graft_operator_block_jacobi;
    graft_operator *inverse = nullptr;
    graft_krylov *solver = nullptr;
    require_success(make(a_.get(), &inverse));
    require_success(graft_krylov_alloc(&solver, GRAFT_CG, a_.get(), inverse));
    graft_operator_free(inverse);
    solver_.reset(solver);
    require_success(graft_krylov_set_tolerance(solver, tolerance));
    require_success(graft_krylov_set_error_check(solver, 0)); // PETSc tests only the residual
  }

  int solve(int iteration_limit) override {
    require_success(graft_krylov_set_max_iterations(solver_.get(), iteration_limit));
    gsl_vector_set_zero(&output_);
    if (const graft_status status = graft_krylov_solve(solver_.get(), &input_, &output_);
        status != GRAFT_NOT_CONVERGED)
      require_success(status);
    return static_cast<int>(graft_krylov_iterations(solver_.get()));
  }

  std::string form() const override {
    return "block size " + std::to_string(graft_operator_block_size(a_.get()));
  }

private:
  gsl_vector input_, output_;
  std::unique_ptr<graft_operator, void (*)(graft_operator *)> a_{nullptr, graft_operator_free};
  std::unique_ptr<graft_krylov, void (*)(graft_krylov *)> solver_{nullptr, graft_krylov_free};
};

} // namespace

std::unique_ptr<Contender> enter_graft(Problem &problem) {
  return std::make_unique<Graft>(problem);
}

} // namespace bench
