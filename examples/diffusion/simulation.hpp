// Newton's method for one sample, or for an ensemble of them.
#pragma once

#include "kernels.hpp"
#include "solver.hpp"

#include <graft/krylov.hpp>
#include <graft/multigrid.hpp>

#include <numeric>

namespace diffusion {

template <class Exec, class Scalar>
class Simulation {
public:
  static constexpr int lanes = graft::LanesOf<Scalar>::count;

  // Of one lane's last solve.
  struct Effort {
    int newton_steps = 0, most_iterations = 0;
  };

  // Both must outlive it.
  Simulation(Exec &exec, const Problem &problem)
      : Simulation(exec, problem, graph_of(problem.mesh)) {}
  Simulation(const Simulation &) = delete;

  // A lane that meets the tolerance stands still, as it would alone.
  std::array<Effort, lanes> solve(const std::vector<Scalar> &xi) {
    constexpr int most_steps = 30;
    std::array<Effort, lanes> efforts{};
    for (start(xi), assemble();; assemble()) {
      Scalar norm = residual_norm(), is_active{};
      for (int k = 0; k < lanes; ++k) {
        lane(is_active, k) = !(lane(norm, k) <= problem_.tolerance);
        if (lane(is_active, k) != 0 && ++efforts[k].newton_steps > most_steps)
          throw graft::Error(GRAFT_NOT_CONVERGED, "Newton's residual is ", lane(norm, k), " after ",
                             most_steps, " steps");
      }
      if (graft::all(is_active == 0))
        return efforts;
      factor_.assign(exec_, {is_active});
      graft::spread(exec_, unknowns_, Scale{}, factor_.const_view(), residual_.view());
      precondition();
      const auto reports = solve_linear(newton_tolerance);
      graft::spread(exec_, unknowns_, Subtract{}, step_.const_view(), u_.view());
      for (int k = 0; k < lanes; ++k)
        efforts[k].most_iterations = std::max(efforts[k].most_iterations, reports[k].iterations);
    }
  }

  std::vector<Scalar> u() const { return u_.entries(exec_); }

  // The mean of u over the cube.
  Scalar mean_of(const std::vector<Scalar> &u) const {
    return std::inner_product(u.begin(), u.end(), volumes_.begin(), Scalar{});
  }

  // Its derivatives by xi, after solve. With J^T w = volumes, they are -w . dr/dkappa dkappa/dxi.
  std::vector<Scalar> gradient_of_mean() {
    if (!problem_.equation.is_symmetric())
      assemble(true);
    residual_.assign(exec_, {volumes_.begin(), volumes_.begin() + unknowns_});
    precondition();
    solve_linear(adjoint_tolerance);
    graft::spread(exec_, nodes_, Clear{}, slopes_.view());
    assembly_.for_each_cell(AddKappaSlopes{problem_.equation}, u_.const_view(), kappa_.const_view(),
                            step_.const_view(), slopes_.view());
    const std::vector<Scalar> slopes = slopes_.entries(exec_), kappa = kappa_.entries(exec_);
    std::vector<Scalar> gradient(problem_.modes.size());
    for (size_t i = 0; i < nodes_; ++i)
      for (size_t m = 0; m < gradient.size(); ++m)
        gradient[m] -= slopes[i] * kappa[i] * mode_values_[i * gradient.size() + m];
    return gradient;
  }

  // ---- The parts of a step

  void start(const std::vector<Scalar> &xi) {
    xi_.assign(exec_, xi);
    graft::spread(exec_, nodes_, Start{}, modes_.const_view(), x_.const_view(), xi_.const_view(),
                  kappa_.view(), u_.view());
  }

  void assemble(bool is_transposed = false) {
    matrix_.set_zero();
    graft::spread(exec_, unknowns_, Clear{}, residual_.view());
    const Vector<Scalar> values(matrix_.view().values, {matrix_.view().entries});
    assembly_.for_each_cell(AddRows<Jacobian>{{problem_.equation}, is_transposed}, u_.const_view(),
                            kappa_.const_view(), residual_.view(), values);
  }

  void precondition() {
    if (multigrid_)
      multigrid_->update(); // a lane that fails here fails its solve too
    else
      multigrid_ = std::make_unique<graft::Multigrid<Exec, Scalar>>(exec_, matrix_);
  }

  typename graft::KrylovSystem<Scalar>::Map cycle = [this](const Scalar *b, Scalar *x) {
    multigrid_->apply(b, x);
  };

  // matrix step = residual
  graft::KrylovReports<Scalar> solve_linear(double tolerance) {
    graft::spread(exec_, unknowns_, Clear{}, step_.view());
    const graft::KrylovSystem<Scalar> system{
        [&](const Scalar *x, Scalar *y) { matrix_.multiply(x, y); }, &residual_.view()(0),
        &step_.view()(0), cycle};
    graft::KrylovLimits limits{tolerance, 500};
    limits.checks_error = false; // Newton's method has its own test
    const auto reports = cg_ ? cg_->solve(system, limits) : gmres_->solve(system, limits);
    for (const graft::KrylovReport &report : reports)
      if (report.status != GRAFT_SUCCESS)
        throw graft::Error(report.status, cg_ ? "CG" : "GMRES", " stopped at a residual of ",
                           report.residual, " after ", report.iterations,
                           " iterations: ", graft_status_string(report.status),
                           ". The mesh may be too coarse for this advection or field");
    return reports;
  }

  std::vector<Scalar> step() const { return step_.entries(exec_); }

private:
  template <class T, int Rank = 1>
  using Array = ScalarArray<Exec, T, Rank, Layout::right>;

  static constexpr double newton_tolerance = 1e-4, adjoint_tolerance = 1e-9;
  static constexpr size_t partial_sums = Exec::is_host ? 1 : 512;

  Simulation(Exec &exec, const Problem &problem, const Graph &graph)
      : exec_(exec), problem_(problem), nodes_(problem.mesh.nodes.size()),
        unknowns_(problem.mesh.unknowns), volumes_(nodal_volumes(problem.mesh)),
        assembly_(exec, problem.mesh, graph, problem.source),
        matrix_(exec, unknowns_, graph.starts, graph.indices) {
    std::vector<double> x;
    for (const Position &position : problem.mesh.nodes) {
      x.push_back(position[0]);
      for (const Mode &mode : problem.modes)
        mode_values_.push_back(mode(position));
    }
    x_.assign(exec, x);
    modes_.assign(exec, mode_values_);
    if (problem.equation.is_symmetric())
      cg_ = std::make_unique<graft::Cg<Exec, Scalar>>(exec, unknowns_);
    else
      gmres_ = std::make_unique<graft::Gmres<Exec, Scalar>>(exec, unknowns_);
  }

  static double &lane(Scalar &x, int k) { return graft::LanesOf<Scalar>::of(x, k); }

  Scalar residual_norm() {
    using std::sqrt;
    graft::spread(exec_, partial_sums, SumSquares{}, residual_.const_view(), sums_.view());
    const std::vector<Scalar> sums = sums_.entries(exec_);
    return sqrt(std::accumulate(sums.begin(), sums.end(), Scalar{}));
  }

  Exec &exec_;
  const Problem &problem_;
  size_t nodes_, unknowns_;
  std::vector<double> volumes_, mode_values_;
  Assembly<Exec> assembly_;
  graft::SparseMatrix<Exec, Scalar> matrix_;
  std::unique_ptr<graft::Multigrid<Exec, Scalar>> multigrid_;
  std::unique_ptr<graft::Cg<Exec, Scalar>> cg_;
  std::unique_ptr<graft::Gmres<Exec, Scalar>> gmres_;
  Array<double> x_{{nodes_}};
  Array<double, 2> modes_{{nodes_, problem_.modes.size()}};
  Array<Scalar> xi_{{problem_.modes.size()}}, factor_{{1}}, sums_{{partial_sums}};
  Array<Scalar> kappa_{{nodes_}}, u_{{nodes_}}, slopes_{{nodes_}};
  Array<Scalar> residual_{{unknowns_}}, step_{{unknowns_}};
};

} // namespace diffusion
