// The part of DenseSolver that both executors share: the vendor's factorisations, block by block.
// It has the last word on every matrix that a fast path passes on.
#pragma once

#include "core/lapack.hpp"
#include "dense/accuracy/careful_solver.hpp"
#include "dense/cell_iteration.hpp"
#include "dense/products/products.hpp"

namespace graft {

template <class Exec>
struct KeptFactorsOn final : KeptFactors {
  Determinant multiply_pivots(Exec &exec) const {
    if (matrix.failure())
      return no_determinant;
    const double rate = soundness.voucher.is_valid() ? soundness.voucher.rate : 1;
    Determinant product{0, matrix.sign(),
                        soundness.solves_trial ? determinant_error(size, rate) : infinity};
    for (const double pivot : diagonal_of(exec, matrix.factors())) {
      product.logarithm += (method == Factorisation::cholesky ? 2 : 1) * std::log(std::abs(pivot));
      product.sign *= pivot < 0 ? -1 : 1;
    }
    for (const std::vector<double> *scales : {&matrix.row_scales(), &matrix.column_scales()})
      for (const double scale : *scales)
        product.logarithm -= std::log(scale);
    for (const int exponent : matrix.row_exponents())
      product.logarithm -= exponent * std::log(2.0);
    return product;
  }

  // What the rows lack of being scaled alike.
  std::vector<double> relative_scales() const {
    const std::vector<int> &exponents = matrix.row_exponents();
    std::vector<double> scales(size, 1);
    const auto least = std::min_element(exponents.begin(), exponents.end());
    for (size_t i = 0; i < exponents.size(); ++i)
      scales[i] = std::ldexp(1, *least - exponents[i]);
    return scales;
  }

  double one_norm(Exec &exec) const {
    Buffer<Exec> buffer, scale_buffer;
    double *sums = buffer.reserve(size);
    const std::vector<double> host_scales = relative_scales();
    for (size_t block = 0; block < matrix.blocks().count(); ++block) {
      const ConstMatrix a = matrix.block_of(matrix.matrix(), block);
      const std::vector<double> own = pick(host_scales, matrix.blocks().rows_of(block));
      const double *scales = load(exec, scale_buffer, own);
      exec.sum_columns(
          a.rows, a.rows, sums + matrix.blocks()[block].first,
          [=] GRAFT_HOST_DEVICE(size_t i, size_t j) { return scales[i] * std::fabs(a(i, j)); });
      exec.synchronize();
    }
    return exec.reduce(size, 0.0, Greatest{}, [=] GRAFT_HOST_DEVICE(size_t j) { return sums[j]; });
  }

  BlockMatrix<Exec> matrix;
  ProbeFindings soundness;
};

template <class Exec>
class DenseSolverOn : public DenseSolver {
public:
  using DenseSolver::solve;

  explicit DenseSolverOn(Exec &exec) : exec_(exec) {}

  void allow(const ResourceLimits &limits) override { limits_ = limits; }

  void solve(const System &system, const Blocks &blocks, MemorySpace place) override {
    const size_t n = system.size();
    const WorkspaceGuard tidy(*this, bytes_of<double>(n, 4 * n + 8 * system.b.columns));
    const ConstMatrix a = fetch(system.a, place);
    work_.matrix.assign(exec_, a, worth_splitting(blocks), false);
    if (system.is_inverse())
      return work_.careful.invert(exec_, work_.matrix, a,
                                  [&](ConstMatrix inverse) { transfer(inverse, system.x); });
    work_.careful.solve(exec_, work_.matrix, finite_on_host(system.b, place));
    deliver(system.x, place);
  }

  std::unique_ptr<KeptFactors> factor(ConstMatrix a, const Blocks &blocks, Factorisation method,
                                      MemorySpace place) override {
    const WorkspaceGuard tidy(*this, bytes_of<double>(a.rows, a.rows));
    auto kept = std::make_unique<KeptFactorsOn<Exec>>();
    kept->size = a.rows;
    kept->method = method;
    if (method == Factorisation::cholesky)
      kept->matrix.assign_and_factor_symmetric(exec_, fetch(a, place, Stored::lower));
    else
      kept->matrix.assign(exec_, fetch(a, place), worth_splitting(blocks), true);
    kept->soundness = work_.careful.factor(exec_, kept->matrix, method);
    kept->determinant = kept->multiply_pivots(exec_);
    // Not every library takes a NaN, which overflow can leave, for a bad pivot.
    if (method == Factorisation::cholesky && std::isnan(kept->determinant.logarithm))
      throw Error(GRAFT_NOT_POSITIVE_DEFINITE, "a is not positive definite");
    return kept;
  }

  void solve(const KeptFactors &factors, ConstMatrix b, Matrix x, MemorySpace place) override {
    const KeptFactorsOn<Exec> &kept = own(factors);
    const WorkspaceGuard tidy(*this, bytes_of<double>(b.rows, 8 * b.columns));
    const ConstMatrix host_b = finite_on_host(b, place);
    if (!work_.careful.solve_kept(exec_, kept.matrix, kept.method, kept.soundness, host_b)) {
      Buffer<Cpu> storage;
      Buffer<Exec> copy;
      BlockMatrix<Exec> matrix;
      matrix.assign(exec_, load(exec_, copy, kept.matrix.original(exec_, storage)),
                    kept.matrix.blocks(), false);
      work_.careful.solve(exec_, matrix, host_b);
    }
    deliver(x, place);
  }

  Determinant find_determinant(const KeptFactors &factors) override {
    const KeptFactorsOn<Exec> &kept = own(factors);
    if (kept.determinant.is_accurate())
      return kept.determinant;
    const auto factor_again = [&](ConstMatrix a) {
      try {
        return factor(a, kept.matrix.blocks(), kept.method, MemorySpace::host)->determinant;
      } catch (const Error &error) {
        if (error.status() != GRAFT_SINGULAR && error.status() != GRAFT_NOT_POSITIVE_DEFINITE)
          throw;
        return no_determinant;
      }
    };
    Buffer<Cpu> storage;
    return confirm(kept.determinant, kept.matrix.original(exec_, storage),
                   kept.method == Factorisation::cholesky, factor_again);
  }

  // Hager's method, as Higham refined it. LAPACK asks for products with A^-1 and its transpose.
  double estimate_condition(const KeptFactors &factors) override {
    if (own(factors).matrix.failure())
      return infinity;
    SolveStaging<Exec> ferry;
    const BlockSolve<Exec> solver(exec_, ferry, own(factors).matrix, factors.method);
    const std::vector<double> scales = own(factors).relative_scales();
    const int n = static_cast<int>(factors.size);
    std::vector<double> x(n);
    std::vector<double> work(n);
    std::vector<int> signs(n);
    std::array<int, 3> state{};
    double inverse_norm = 0;
    for (int request = 0;;) {
      dlacn2_(&n, work.data(), x.data(), signs.data(), &inverse_norm, &request, state.data());
      if (request == 0)
        return own(factors).one_norm(exec_) * inverse_norm;
      if (request == 1)
        std::transform(x.begin(), x.end(), scales.begin(), x.begin(), std::divides());
      solver.apply_inverse(as_row(x.data(), n), as_row(x.data(), n), request == 2);
      if (request == 2)
        std::transform(x.begin(), x.end(), scales.begin(), x.begin(), std::divides());
      if (!std::all_of(x.begin(), x.end(), [](double entry) { return std::isfinite(entry); }))
        return infinity;
    }
  }

  void copy_lower(const KeptFactors &factors, Matrix host_lower) override {
    transfer(own(factors).matrix.factors(), host_lower, Stored::lower);
    const std::vector<double> &scales = own(factors).matrix.column_scales();
    for (size_t i = 0; i < factors.size; ++i) {
      const double scale = scales.empty() ? 1 : 1 / scales[i];
      for (size_t j = 0; j < factors.size; ++j)
        host_lower(i, j) = j <= i ? scale * host_lower(i, j) : 0;
    }
  }

  void iterate(const CellRequest &request, const BatchSolve &solve) override {
    cells_.run(
        exec_, request, solve ? solve : [&](const Batch &batch, graft_status *status) {
          solve_resident(batch, status);
        });
  }

protected:
  // A batch and its statuses, both in the executor's memory.
  virtual void solve_resident(const Batch &batch, graft_status *status) = 0;

  // Either side may lie on the host. Complete on return.
  void transfer(ConstMatrix from, Matrix to) { transfer(from, to, Stored::whole); }
  // The other triangle may come too.
  virtual void transfer(ConstMatrix from, Matrix to, Stored /*stored*/) {
    exec_.copy(from, to);
    exec_.synchronize();
  }

  Exec &exec() const { return exec_; }
  const ResourceLimits &limits() const { return limits_; }
  Refiner &refiner() { return work_.careful.refiner(); }

private:
  struct Workspace {
    BlockMatrix<Exec> matrix;
    Buffer<Exec> fetched;
    Buffer<Cpu> b;
    CarefulSolver<Exec> careful;
  };

  // Frees the workspace after a call that took more than may be kept.
  class WorkspaceGuard {
  public:
    WorkspaceGuard(DenseSolverOn &solver, size_t bytes) : solver_(solver), bytes_(bytes) {}
    WorkspaceGuard(const WorkspaceGuard &) = delete;
    WorkspaceGuard &operator=(const WorkspaceGuard &) = delete;
    ~WorkspaceGuard() {
      if (bytes_ > solver_.limits_.kept_bytes)
        solver_.work_ = {};
    }

  private:
    DenseSolverOn &solver_;
    size_t bytes_;
  };

  static const KeptFactorsOn<Exec> &own(const KeptFactors &factors) {
    return static_cast<const KeptFactorsOn<Exec> &>(factors);
  }

  // Below some hundred rows, a GPU's time for a block is all latency.
  static Blocks worth_splitting(const Blocks &blocks) {
    return blocks.joined(Exec::is_host ? 8 : 512);
  }

  ConstMatrix fetch(ConstMatrix a, MemorySpace place, Stored stored = Stored::whole) {
    if (Exec::is_host || place == MemorySpace::device)
      return a;
    const Matrix fetched = work_.fetched.matrix(a.rows, a.columns);
    transfer(a, fetched, stored);
    return fetched;
  }

  Matrix host_copy(size_t rows, size_t columns) { return work_.b.matrix(rows, columns); }

  ConstMatrix finite_on_host(ConstMatrix b, MemorySpace place) {
    Cpu cpu;
    const Matrix copy = host_copy(b.rows, b.columns);
    if (place == MemorySpace::device)
      transfer(b, copy);
    else
      cpu.copy(b, copy);
    require_finite(cpu, "b", copy);
    return copy;
  }

  void deliver(Matrix x, MemorySpace place) {
    const Refiner &refiner = work_.careful.refiner();
    if (!refiner.is_finite())
      throw overflow();
    const Matrix host_x = place == MemorySpace::host ? x : host_copy(x.rows, x.columns);
    refiner.write(host_x);
    if (place == MemorySpace::device)
      transfer(host_x, x);
    work_.careful.check();
  }

  Exec &exec_;
  ResourceLimits limits_;
  Workspace work_;
  CellIteration<Exec> cells_;
};

} // namespace graft
