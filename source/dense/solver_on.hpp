// The part of DenseSolver that both executors share: the vendor's factorisations, block by block.
// It has the last word on every matrix that a fast path passes on.
#pragma once

#include "core/lapack.hpp"
#include "dense/block_solve.hpp"
#include "dense/cell_iteration.hpp"

namespace graft {

template <class Exec>
struct KeptFactorsOn final : KeptFactors {
  void find_determinant(Exec &exec) {
    const ConstMatrix factors = matrix.factors();
    const std::vector<double> diagonal =
        to_host(exec, ConstMatrix(factors.data, size, 1, factors.stride + 1));
    sign = matrix.sign();
    for (size_t i = 0; i < size; ++i) {
      log_determinant += (method == Method::cholesky ? 2 : 1) * std::log(std::abs(diagonal[i])) -
                         std::log(matrix.row_scale(i));
      sign *= diagonal[i] < 0 ? -1 : 1;
    }
  }

  double one_norm(Exec &exec) const {
    Buffer<Exec> buffer;
    double *sums = buffer.reserve(size);
    for (size_t block = 0; block < matrix.blocks().count(); ++block) {
      const ConstMatrix a = matrix.block_of(matrix.matrix(), block);
      exec.sum_columns(a.rows, a.rows, sums + matrix.blocks()[block].first,
                       [=] GRAFT_HOST_DEVICE(size_t i, size_t j) { return std::fabs(a(i, j)); });
    }
    return exec.reduce(size, 0.0, Greatest{}, [=] GRAFT_HOST_DEVICE(size_t j) { return sums[j]; });
  }

  BlockMatrix<Exec> matrix;
};

template <class Exec>
class DenseSolverOn : public DenseSolver {
public:
  using DenseSolver::solve;

  explicit DenseSolverOn(Exec &exec) : exec_(exec) {}

  void allow(const Allowance &allowance) override { allowance_ = allowance; }

  void solve(const System &system, const Blocks &blocks, Place place) override {
    const size_t n = system.size();
    const Tidy tidy(*this, bytes_of<double>(n, 4 * n + 8 * system.b.columns));
    work_.matrix.assign(exec_, fetch(system.a, place), worth_splitting(blocks), false);
    if (system.is_inverse()) {
      work_.matrix.factor_transpose(exec_);
      std::vector<double> product(n);
      transfer(invert_blocks(exec_, work_.ferry, work_.matrix, work_.inverse, product.data()),
               system.x);
      check_probe(product.data(), n);
    } else {
      factor_and_solve(work_.matrix, finite_on_host(system.b, place));
      deliver(system.x, place);
    }
  }

  std::unique_ptr<KeptFactors> factor(ConstMatrix a, const Blocks &blocks, Method method,
                                      Place place) override {
    const Tidy tidy(*this, bytes_of<double>(a.rows, a.rows));
    auto kept = std::make_unique<KeptFactorsOn<Exec>>();
    kept->size = a.rows;
    kept->method = method;
    if (method == Method::cholesky) {
      kept->matrix.assign_and_factor_symmetric(exec_, fetch(a, place));
    } else {
      kept->matrix.assign(exec_, fetch(a, place), worth_splitting(blocks), true);
      std::vector<double> trial = kept->matrix.row_sizes();
      for (size_t i = 0; i < a.rows; ++i)
        trial[i] *= probe_entry(i) / 2;
      factor_and_solve(kept->matrix, as_column(trial.data(), a.rows));
    }
    kept->find_determinant(exec_);
    return kept;
  }

  void solve(const KeptFactors &factors, ConstMatrix b, Matrix x, Place place) override {
    const Tidy tidy(*this, bytes_of<double>(b.rows, 8 * b.columns));
    work_.refiner.solve(BlockSolve<Exec>(exec_, work_.ferry, own(factors).matrix, factors.method),
                        finite_on_host(b, place));
    deliver(x, place);
  }

  // Hager's method, as Higham refined it. LAPACK asks for products with A^-1 and its transpose.
  double estimate_condition(const KeptFactors &factors) override {
    const BlockSolve<Exec> solver(exec_, work_.ferry, own(factors).matrix, factors.method);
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
      solver.apply_inverse(as_row(x.data(), n), as_row(x.data(), n), request == 2);
      if (!std::all_of(x.begin(), x.end(), [](double entry) { return std::isfinite(entry); }))
        return infinity;
    }
  }

  void copy_lower(const KeptFactors &factors, Matrix host_lower) override {
    transfer(own(factors).matrix.factors(), host_lower);
    for (size_t i = 0; i < factors.size; ++i)
      std::fill(host_lower.row(i) + i + 1, host_lower.row(i) + factors.size, 0);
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
  virtual void transfer(ConstMatrix from, Matrix to) {
    exec_.copy(from, to);
    exec_.synchronize();
  }

  Exec &exec() const { return exec_; }
  const Allowance &allowance() const { return allowance_; }
  Refiner &refiner() { return work_.refiner; }

private:
  struct Workspace {
    BlockMatrix<Exec> matrix;
    Buffer<Exec> fetched, inverse;
    Buffer<Cpu> b;
    Ferry<Exec> ferry;
    Refiner refiner;
  };

  // Frees the workspace after a call that took more than may be kept.
  class Tidy {
  public:
    Tidy(DenseSolverOn &solver, size_t bytes) : solver_(solver), bytes_(bytes) {}
    Tidy(const Tidy &) = delete;
    Tidy &operator=(const Tidy &) = delete;
    ~Tidy() {
      if (bytes_ > solver_.allowance_.kept_bytes)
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

  ConstMatrix fetch(ConstMatrix a, Place place) {
    if (Exec::is_host || place == Place::device)
      return a;
    const Matrix fetched = work_.fetched.matrix(a.rows, a.columns);
    transfer(a, fetched);
    return fetched;
  }

  Matrix host_copy(size_t rows, size_t columns) { return work_.b.matrix(rows, columns); }

  ConstMatrix finite_on_host(ConstMatrix b, Place place) {
    Cpu cpu;
    const Matrix copy = host_copy(b.rows, b.columns);
    if (place == Place::device)
      transfer(b, copy);
    else
      cpu.copy(b, copy);
    require_finite(cpu, "b", copy);
    return copy;
  }

  // Weighted rows are a second resort, since they spoil the pivots of some rate matrices. Their
  // sizes come first, and then |A| |x| + |b|, which also allows for uneven columns (Skeel 1979).
  void factor_and_solve(BlockMatrix<Exec> &matrix, ConstMatrix b) {
    constexpr int most_tries = 4;
    Refiner &refiner = work_.refiner;
    const BlockSolve<Exec> factored(exec_, work_.ferry, matrix, Method::lu);
    std::vector<double> best_weights = matrix.factor_somehow(exec_);
    Refined best = refiner.solve_and_prove(factored, b);
    bool holds_best = true;
    for (int tries = best_weights.empty() ? 0 : 1; best != Refined::exact && tries < most_tries;
         ++tries) {
      const std::vector<double> weights = tries == 0 ? matrix.row_sizes() : refiner.row_weights();
      if (!is_uneven(weights) || (tries > 0 && !refiner.is_finite()))
        continue;
      holds_best = false;
      if (!matrix.factor(exec_, weights))
        continue;
      const Refined result =
          tries == 0 ? refiner.solve_and_prove(factored, b) : refiner.solve_again(factored, b);
      holds_best = result > best || result == Refined::unproven;
      if (holds_best) {
        best = result;
        best_weights = weights;
      }
    }
    if (!holds_best) {
      matrix.factor(exec_, best_weights);
      refiner.solve(factored, b);
    }
    if (best == Refined::failed)
      matrix.require_regular(exec_);
  }

  void deliver(Matrix x, Place place) {
    const Refiner &refiner = work_.refiner;
    if (!refiner.is_finite())
      throw overflow();
    const Matrix host_x = place == Place::host ? x : host_copy(x.rows, x.columns);
    refiner.write(host_x);
    if (place == Place::device)
      transfer(host_x, x);
    refiner.check();
  }

  Exec &exec_;
  Allowance allowance_;
  Workspace work_;
  CellIteration<Exec> cells_;
};

} // namespace graft
