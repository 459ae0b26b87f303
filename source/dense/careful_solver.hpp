// The last word on one system. It tries safer methods until the estimate of the error is small, and
// otherwise keeps the best result, with a warning.
#pragma once

#include "dense/block_inverse.hpp"
#include "dense/rate_system.hpp"
#include "dense/steady_state.hpp"

namespace graft {

// What the probes found out about factors that are kept.
struct Soundness {
  double least_vouched = HUGE_VAL;
  bool has_zero_sums = false;
  bool solves_trial = false;
  bool took_patience = false;
};

inline bool is_uneven(const std::vector<double> &weights) {
  const auto [least, most] = std::minmax_element(weights.begin(), weights.end());
  return *most > 16 * *least;
}

// Right-hand sides lie on the host, and the solutions stay in refiner().
template <class Exec>
class CarefulSolver {
public:
  Refiner &refiner() { return refiner_; }

  void solve(Exec &exec, BlockMatrix<Exec> &matrix, ConstMatrix b) {
    start(exec, matrix, Method::lu, b);
    const bool has_pivots = matrix.factor(exec, {});
    const std::optional<Error> lost = matrix.failure();
    Verdict verdict = has_pivots ? refine() : Verdict();
    if (verdict.is_final() && !took_patience_)
      return finish(verdict);
    const std::optional<SteadyState> state = steady_state(b);
    if (!state || !state->is_exact)
      verdict = try_weights(matrix, verdict);
    if (state && (state->is_exact || !verdict.is_accurate()))
      return adopt(*state, b);
    if (!verdict.is_accurate()) {
      if (lost)
        throw *lost;
      matrix.require_regular(exec);
      verdict.error = is_met_exactly() ? 0 : verdict.error;
    }
    finish(verdict);
  }

  // Chooses the factors once, on a trial b. A regular matrix may be left without any, since it can
  // still have a steady state.
  Soundness factor(Exec &exec, BlockMatrix<Exec> &matrix, Method method) {
    std::vector<double> trial = matrix.row_sizes();
    for (size_t i = 0; i < trial.size(); ++i)
      trial[i] *= probe_entry(i) / 2;
    start(exec, matrix, method);
    b_ = as_column(trial.data(), trial.size());
    const auto vouched = [&](ProbeRule rule) {
      return refiner_.prober().least_vouched(factored(), trial.size(), rule);
    };
    const bool has_pivots = method == Method::cholesky || matrix.factor(exec, {});
    const double at_first = has_pivots ? vouched(strict_probes) : HUGE_VAL;
    if (at_first < HUGE_VAL && method == Method::cholesky)
      return {at_first, false, true};
    Verdict verdict = has_pivots ? refine(at_first) : Verdict();
    if (at_first < HUGE_VAL && verdict.is_final())
      return {at_first, false, true};
    if (method == Method::lu && !(verdict = try_weights(matrix, verdict)).is_accurate())
      matrix.require_regular(exec);
    if (!verdict.is_accurate())
      return {HUGE_VAL, has_zero_sums(), false};
    return {vouched(patient_probes), false, true, took_patience_};
  }

  // Returns false if factors that are chosen for this b would do better.
  bool solve_kept(Exec &exec, const BlockMatrix<Exec> &matrix, Method method,
                  const Soundness &soundness, ConstMatrix b) {
    start(exec, matrix, method, b);
    has_zero_sums_ = soundness.has_zero_sums;
    Verdict verdict = matrix.failure() ? Verdict() : refine(soundness.least_vouched);
    if (!verdict.is_accurate() && soundness.solves_trial)
      return false;
    if (!verdict.is_final() || soundness.took_patience || took_patience_)
      if (const std::optional<SteadyState> state = steady_state(b);
          state && (state->is_exact || !verdict.is_accurate())) {
        adopt(*state, b);
        return true;
      }
    if (matrix.failure())
      throw *matrix.failure();
    if (!verdict.is_accurate() && is_met_exactly() && !matrix.find_singularity(exec))
      verdict.error = 0;
    finish(verdict);
    return true;
  }

  // Throws the warning that goes with the solutions, if there is one.
  void check() const {
    if (is_rounded_steady_state_)
      throw Error(GRAFT_INACCURATE,
                  "rounding the diagonal has changed the solution beyond recognition, so x is the "
                  "steady state of the rates off the diagonal");
    check_error(error_, "x");
    refiner_.check();
  }

  // a is the matrix as it was given. deliver(inverse) comes before any warning.
  template <class Deliver>
  void invert(Exec &exec, BlockMatrix<Exec> &matrix, ConstMatrix a, Deliver deliver) {
    const size_t n = a.rows;
    matrix.factor_transpose(exec);
    const std::optional<Error> lost = matrix.failure();
    Buffer<Exec> storage;
    const Matrix inverse = lost ? Matrix() : invert_blocks(exec, matrix, inverse_);
    if (!lost && passes_probe(probe_inverse(exec, ferry_, inverse, a).data(), n))
      return deliver(inverse);

    const Matrix x = lost ? storage.matrix(n, n) : load(exec, storage, inverse);
    double error = lost ? infinity : refine_inverse(exec, a, matrix.balancing_exponents(), x);
    if (error > error_tolerance) {
      if (factor(exec, matrix, Method::lu).solves_trial)
        error = solve_for_columns(exec, matrix, x);
      else if (lost)
        throw *lost;
    }
    if (largest_entry(exec, x) == infinity)
      throw overflow();
    const std::vector<double> product = probe_inverse(exec, ferry_, x, a);
    deliver(x);
    check_error(error, "the inverse");
    check_probe(product.data(), n);
  }

private:
  void start(Exec &exec, const BlockMatrix<Exec> &matrix, Method method, ConstMatrix b = {}) {
    exec_ = &exec;
    matrix_ = &matrix;
    method_ = method;
    has_zero_sums_.reset();
    took_patience_ = is_rounded_steady_state_ = false;
    b_ = b;
    const std::vector<int> &rows = matrix.row_exponents();
    sides_ = side_exponents(b, matrix.row_sizes(), rows);
    if (sides_.empty())
      return;
    const Matrix scaled = b_storage_.matrix(b.rows, b.columns);
    for (size_t i = 0; i < b.rows; ++i)
      for (size_t k = 0; k < b.columns; ++k)
        scaled(i, k) = std::ldexp(b(i, k), sides_[k] + (rows.empty() ? 0 : rows[i]));
    b_ = scaled;
  }

  void finish(const Verdict &verdict) {
    error_ = verdict.error;
    if (!sides_.empty())
      error_ += refiner_.unscale(matrix_->row_exponents(), sides_);
  }

  BlockSolve<Exec> factored() { return {*exec_, ferry_, *matrix_, method_}; }

  Verdict refine(std::optional<double> least_vouched = {}) {
    Verdict verdict = refiner_.solve(factored(), b_, least_vouched);
    took_patience_ = !verdict.is_accurate();
    if (took_patience_)
      if (const double error = refiner_.estimate_patiently(factored());
          error < verdict.error && !has_zero_sums())
        verdict.error = error;
    return verdict;
  }

  // Weighted rows are a second resort, since they spoil the pivots of some rate matrices. Their
  // sizes come first, and then |A| |x| + |b|, which also allows for uneven columns (Skeel 1979).
  // Last, jumbled weights break up the rare orders of pivots in which the entries grow.
  Verdict try_weights(BlockMatrix<Exec> &matrix, Verdict best) {
    constexpr int last_try = 4;
    std::vector<double> best_weights;
    bool holds_best = true;
    bool has_solution = !matrix.failure() && refiner_.is_finite();
    bool has_best = has_solution;
    for (int tries = 0; tries <= last_try && !best.is_final(); ++tries) {
      const bool is_skeel = tries > 0 && tries < last_try;
      if ((is_skeel && !has_solution) || (tries == last_try && best.is_accurate()))
        continue;
      std::vector<double> weights = is_skeel ? refiner_.row_weights() : matrix.row_sizes();
      for (size_t i = 0; i < weights.size() && tries == last_try; ++i)
        weights[i] *= std::exp2(8 * probe_entry(i));
      if (!is_uneven(weights) && has_solution && tries < last_try)
        continue;
      holds_best = false;
      if (!matrix.factor(*exec_, weights))
        continue;
      const Verdict verdict = refine();
      has_solution = refiner_.is_finite();
      holds_best = verdict.beats(best) || !has_best;
      if (holds_best) {
        best = verdict;
        best_weights = weights;
        has_best = has_solution;
      }
    }
    if (!holds_best && matrix.factor(*exec_, best_weights))
      refiner_.solve(factored(), b_, HUGE_VAL);
    return best;
  }

  bool has_zero_sums() {
    if (!has_zero_sums_)
      has_zero_sums_ = graft::has_zero_sums(matrix_->original(*exec_, host_matrix_));
    return *has_zero_sums_;
  }

  // Then nothing points to rounded entries, and x has no error however ill-conditioned a is.
  bool is_met_exactly() { return refiner_.leaves_no_residual() && !has_zero_sums(); }

  std::optional<SteadyState> steady_state(ConstMatrix b) {
    for (size_t i = 0; i < b.rows; ++i)
      if (count_nonzeros(b.row(i), b.columns) == 0)
        return find_steady_state(matrix_->original(*exec_, host_matrix_), b);
    return {};
  }

  void adopt(const SteadyState &state, ConstMatrix b) {
    refiner_.adopt(host_matrix_.matrix(b.rows, b.rows), b,
                   {state.solutions.data(), b.columns, b.rows});
    is_rounded_steady_state_ = !state.is_exact;
    error_ = 0;
  }

  // A X = I, for the few matrices whose transpose is hard to factor. Returns the error.
  double solve_for_columns(Exec &exec, const BlockMatrix<Exec> &matrix, Matrix inverse) {
    Cpu cpu;
    Buffer<Cpu> storage;
    const Matrix columns = storage.matrix(inverse.rows, inverse.rows);
    set_identity(cpu, columns);
    start(exec, matrix, Method::lu, columns);
    finish(refine());
    refiner_.write(columns);
    exec.copy(columns, inverse);
    exec.synchronize();
    return error_;
  }

  // Of the system in hand.
  Exec *exec_ = nullptr;
  const BlockMatrix<Exec> *matrix_ = nullptr;
  Method method_ = Method::lu;
  ConstMatrix b_;
  std::vector<int> sides_; // the exponents by which b_ is scaled
  std::optional<bool> has_zero_sums_;
  bool took_patience_ =
      false; // the strict probes failed, so a steady state is better found as such
  bool is_rounded_steady_state_ = false;
  double error_ = 0;

  Refiner refiner_;
  Ferry<Exec> ferry_;
  Buffer<Exec> inverse_;
  Buffer<Cpu> b_storage_, host_matrix_;
};

} // namespace graft
