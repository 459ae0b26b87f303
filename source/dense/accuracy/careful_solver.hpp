// The last word on one system. It tries safer methods until the estimate of the error is small, and
// otherwise keeps the best result, with a warning.
#pragma once

#include "dense/accuracy/exact_entries.hpp"
#include "dense/accuracy/steady_state.hpp"
#include "dense/block_inverse.hpp"

namespace graft {

// What the probes found out about factors that are kept.
struct ProbeFindings {
  FactorQuality voucher;
  bool solves_trial = false;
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
    start(exec, matrix, Factorisation::lu, b);
    const bool has_pivots = matrix.factor(exec, {});
    const std::optional<Error> lost = matrix.failure();
    SolveVerdict verdict = has_pivots ? refine() : SolveVerdict();
    const std::optional<SteadyState> state = verdict.is_final() ? std::nullopt : steady_state(b);
    if (!state || !state->is_exact)
      verdict = try_weights(matrix, verdict);
    conclude(b, verdict, state, lost);
  }

  // Chooses the factors once, on a trial b. A regular matrix may be left without any, since it can
  // still have a steady state.
  ProbeFindings factor(Exec &exec, BlockMatrix<Exec> &matrix, Factorisation method) {
    start(exec, matrix, method);
    const std::vector<double> trial = trial_side();
    b_ = as_column(trial.data(), trial.size());
    const auto vouch = [&] { return refiner_.prober().vouch(factored(), trial.size()); };
    const bool has_pivots = method == Factorisation::cholesky || matrix.factor(exec, {});
    const FactorQuality voucher = has_pivots ? vouch() : FactorQuality();
    if (voucher.is_valid() && method == Factorisation::cholesky)
      return {voucher, true};
    SolveVerdict verdict = has_pivots ? refine(&voucher) : SolveVerdict();
    if (verdict.is_final() || method == Factorisation::cholesky)
      return {voucher, verdict.is_accurate()};
    if (try_weights(matrix, verdict).is_accurate())
      return {vouch(), true};
    matrix.require_regular(exec);
    return {};
  }

  // Returns false if factors that are chosen for this b would do better.
  bool solve_kept(Exec &exec, const BlockMatrix<Exec> &matrix, Factorisation method,
                  const ProbeFindings &soundness, ConstMatrix b) {
    start(exec, matrix, method, b);
    const SolveVerdict verdict = matrix.failure() ? SolveVerdict() : refine(&soundness.voucher);
    if (!verdict.is_accurate() && soundness.solves_trial)
      return false;
    conclude(b, verdict, verdict.is_final() ? std::nullopt : steady_state(b), matrix.failure(),
             method == Factorisation::lu);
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
    if (!lost &&
        passes_probe(multiply_from_host(exec, ferry_, first_probe(n), inverse, a).data(), n))
      return deliver(inverse);

    const Matrix x = lost ? storage.matrix(n, n) : load(exec, storage, inverse);
    const ProbeFindings soundness = factor(exec, matrix, Factorisation::lu);
    if (lost && !soundness.solves_trial)
      throw Error(*lost);
    const double error =
        soundness.solves_trial ? improve(a, x, !lost, soundness.voucher) : infinity;
    if (largest_entry(exec, x) == infinity)
      throw overflow();
    const std::vector<double> product = multiply_from_host(exec, ferry_, first_probe(n), x, a);
    deliver(x);
    check_error(error, "the inverse");
    check_probe(product.data(), n);
  }

private:
  void start(Exec &exec, const BlockMatrix<Exec> &matrix, Factorisation method,
             ConstMatrix b = {}) {
    exec_ = &exec;
    matrix_ = &matrix;
    method_ = method;
    is_rounded_steady_state_ = false;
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

  void finish(const SolveVerdict &verdict) {
    error_ = verdict.error;
    if (!sides_.empty())
      error_ += refiner_.unscale(matrix_->row_exponents(), sides_);
  }

  BlockSolve<Exec> factored() { return {*exec_, ferry_, *matrix_, method_}; }

  SolveVerdict refine(const FactorQuality *voucher = nullptr) {
    const SolveVerdict verdict = refiner_.solve(factored(), b_, voucher);
    return verdict.is_accurate() ? verdict : refiner_.insist(factored(), verdict);
  }

  std::vector<double> trial_side() const {
    std::vector<double> trial = matrix_->row_sizes();
    for (size_t i = 0; i < trial.size(); ++i)
      trial[i] *= probe_entry(i) / 2;
    return trial;
  }

  // Then the matrix is sound, and only the terms of this x cancel beyond the residual's precision.
  bool solves_trial() {
    const std::vector<double> trial = trial_side();
    Refiner other;
    const SolveVerdict verdict = other.solve(factored(), as_column(trial.data(), trial.size()));
    return verdict.is_accurate() || other.insist(factored(), verdict).is_accurate();
  }

  // Weighted rows are a second resort, since they spoil the pivots of some rate matrices. Their
  // sizes come first, and then |A| |x| + |b|, which also allows for uneven columns (Skeel 1979).
  // Last, jumbled weights break up the rare orders of pivots in which the entries grow.
  SolveVerdict try_weights(BlockMatrix<Exec> &matrix, SolveVerdict best) {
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
      const SolveVerdict verdict = refine();
      has_solution = refiner_.is_finite();
      holds_best = verdict.beats(best) || !has_best;
      if (holds_best) {
        best = verdict;
        best_weights = weights;
        has_best = has_solution;
      }
    }
    if (!holds_best && matrix.factor(*exec_, best_weights))
      refine();
    return best;
  }

  std::optional<SteadyState> steady_state(ConstMatrix b) {
    for (size_t i = 0; i < b.rows; ++i)
      if (count_nonzeros(b.row(i), b.columns) == 0)
        return find_steady_state(matrix_->original(*exec_, host_matrix_), b);
    return {};
  }

  void adopt(ConstMatrix b, const std::vector<double> &solutions) {
    refiner_.adopt(b, {solutions.data(), b.columns, b.rows});
    error_ = 0;
  }

  // Takes the steady state, the refined solutions, or those of exact entries. lost is why the plain
  // factors failed, if they did.
  void conclude(ConstMatrix b, const SolveVerdict &verdict, const std::optional<SteadyState> &state,
                const std::optional<Error> &lost, bool is_known_regular = false) {
    if (state && (state->is_exact || !verdict.is_accurate())) {
      is_rounded_steady_state_ = !state->is_exact;
      return adopt(b, state->solutions);
    }
    if (!matrix_->failure())
      finish(verdict);
    if (verdict.is_accurate())
      return;
    Cpu cpu;
    const ConstMatrix a = matrix_->original(*exec_, host_matrix_);
    const bool may_be_exact = !matrix_->has_zero_sums(*exec_);
    const bool is_short = may_be_exact && has_short_entries(a);
    const bool is_met = may_be_exact && !lost && are_met_exactly(a, b, refiner_.solutions());
    // A lost pivot ends the call anyway, and Cholesky's factors were accepted as they are.
    if (!is_known_regular && (is_short || is_met || (!lost && method_ == Factorisation::lu)))
      matrix_->require_regular(*exec_);
    if (is_met)
      return adopt(b, to_host(cpu, refiner_.solutions()));
    if (is_short || (!matrix_->failure() && solves_trial()))
      if (const auto solutions = solve_in_quadruple(a, b))
        return adopt(b, *solutions);
    if (lost)
      throw Error(*lost);
  }

  // Refined solutions for some right-hand sides, in their place. Returns their error.
  double solve_in_place(Matrix sides, const FactorQuality &voucher) {
    start(*exec_, *matrix_, Factorisation::lu, sides);
    finish(refine(&voucher));
    refiner_.write(sides);
    return error_;
  }

  // Tests an inverse against the solutions for some probes, and tries Newton's steps, and then
  // solving A X = I. Returns the error.
  double improve(ConstMatrix a, Matrix x, bool has_start, const FactorQuality &voucher) {
    Exec &exec = *exec_;
    const size_t n = a.rows;
    constexpr size_t count = 4;
    Cpu cpu;
    Buffer<Cpu> storage;
    const std::vector<double> probes = first_probe(count * n);
    const Matrix solutions = storage.matrix(n, count);
    transpose(cpu, {probes.data(), count, n}, solutions);
    const bool can_test = has_start && solve_in_place(solutions, voucher) <= inverse_tolerance;
    for (int attempt = 0; attempt < 2 && can_test; ++attempt) {
      if (attempt == 1)
        refine_inverse(exec, a, matrix_->balancing_exponents(), x);
      const std::vector<double> found = multiply_from_host(exec, ferry_, probes, transposed(x));
      const auto difference = [&](size_t e) { return found[e] - solutions(e % n, e / n); };
      if (const double error = largest_of(count * n, difference) / largest_entry(exec, x);
          error <= inverse_tolerance)
        return error;
    }
    const Matrix columns = storage.matrix(n, n);
    set_identity(cpu, columns);
    const double error = solve_in_place(columns, voucher);
    exec.copy(columns, x);
    exec.synchronize();
    return error;
  }

  // Of the system in hand.
  Exec *exec_ = nullptr;
  const BlockMatrix<Exec> *matrix_ = nullptr;
  Factorisation method_ = Factorisation::lu;
  ConstMatrix b_;
  std::vector<int> sides_; // the exponents by which b_ is scaled
  bool is_rounded_steady_state_ = false;
  double error_ = 0;

  Refiner refiner_;
  SolveStaging<Exec> ferry_;
  Buffer<Exec> inverse_;
  Buffer<Cpu> b_storage_, host_matrix_;
};

} // namespace graft
