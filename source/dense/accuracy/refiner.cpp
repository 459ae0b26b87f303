#include "dense/accuracy/refiner.hpp"

#include <limits>

namespace graft {
namespace {

// n if all pass.
size_t last_bad_row(const double *residual, const double *b, size_t n) {
  for (size_t i = n; i-- > 0;)
    if (!(std::abs(residual[i]) <= allowed_residual(b[i])))
      return i;
  return n;
}

Change measure(ConstMatrix correction, ConstMatrix solution) {
  const size_t n = solution.columns;
  Change change{0, 0};
  for (size_t k = 0; k < solution.rows; ++k) {
    const double *x = solution.row(k);
    const double *d = correction.row(k);
    const double largest = std::max(largest_in(x, n), least_solution);
    const double overall = largest_in(d, n) / largest;
    if (!std::isfinite(overall))
      return {HUGE_VAL, HUGE_VAL, HUGE_VAL};
    const double worst = largest_of(
        n, [=](size_t i) { return d[i] / std::max(std::abs(x[i]), least_component * largest); });
    const double least = extreme_of(
        n, largest, [=](size_t i) { return x[i]; }, Least{});
    const double spilled = overall / std::max(least / largest, least_component);
    change = {std::max(change.overall, overall), std::max(change.worst, worst),
              std::max(change.spilled, spilled)};
  }
  return change;
}

} // namespace

SolveVerdict Refiner::solve(const Factored &a, ConstMatrix b, const FactorQuality *voucher) {
  SolveVerdict verdict;
  detail::run_vectorised([&, &v = vectors_] {
    prepare(b);
    const FactorQuality even = start(a, voucher);
    verdict.state = run(a, even.rate);
    bool is_vouched = even.is_valid();
    for (size_t k = 0; k < b.columns && is_vouched; ++k)
      is_vouched = largest_in(v.x.row(k), b.rows) >= even.least_solution ||
                   largest_in(v.b.row(k), b.rows) == 0;
    verdict.error = is_vouched ? change_.overall : HUGE_VAL;
  });
  return verdict.is_accurate() ? verdict : grade(a, verdict, quick_probes);
}

SolveVerdict Refiner::grade(const Factored &a, SolveVerdict verdict, ProbeRule rule) {
  if (!is_finite())
    return verdict;
  const Estimate found = prober_.estimate(a, vectors_, correction_, rule);
  verdict.error = std::min(verdict.error, found.error);
  if (verdict.is_accurate() && !suits_rate({0, change_.worst}, found.rate))
    detail::run_vectorised([&] { verdict.state = run(a, found.rate); });
  return verdict;
}

void Refiner::adopt(ConstMatrix b, ConstMatrix solutions) {
  prepare(b);
  Cpu().copy(solutions, vectors_.x);
  is_safe_ = true;
}

// Each array has a further row, for the even probe.
inline void Refiner::prepare(ConstMatrix b) {
  const size_t n = b.rows;
  const size_t count = b.columns;
  const Matrix all = storage_.matrix(6 * (count + 1), round_up(n, 8));
  const auto part = [&](size_t index) { return all.block(index * (count + 1), 0, count, n); };
  const Vectors &v = vectors_ = {part(0), part(1), part(2), part(3), part(4)};
  correction_ = part(5);
  for (size_t k = 0; k < count; ++k) {
    std::fill_n(v.b.row(k) + all.stride - 8, 8, 0); // vector loops read the padding
    for (size_t i = 0; i < n; ++i)
      v.spare(k, i) = v.b(k, i) = b(i, k);
  }
}

// Finds the first solutions. These three are inline, or run_vectorised could not compile them
// again.
inline FactorQuality Refiner::start(const Factored &a, const FactorQuality *voucher) {
  const Vectors &v = vectors_;
  const size_t count = v.b.rows;
  if (voucher != nullptr) {
    a.divide(v.spare, v.x);
    return *voucher;
  }
  prober_.start_even(a, v.spare.block(count, 0, 1, v.b.columns));
  a.divide(v.spare.top(count + 1), v.x.top(count + 1));
  return prober_.finish_even(a, v.x.block(count, 0, 1, v.b.columns), v.x);
}

inline Refined Refiner::run(const Factored &a, double rate) {
  const Vectors &v = vectors_;
  const size_t n = v.b.columns;
  const size_t count = v.b.rows;
  const auto take_residual = [&] {
    a.take_residual(v);
    return is_safe_ = holds_everywhere(v.x, [&](size_t k, size_t i) {
             return passes_safely(v.residual(k, i), v.bound(k, i), v.b(k, i));
           });
  };
  const auto is_exact = [&] {
    return holds_everywhere(v.x, [&](size_t k, size_t i) {
      return is_within(rounding_share, v.residual(k, i), v.bound(k, i), v.b(k, i));
    });
  };
  const auto find_correction = [&] {
    std::copy_n(v.residual.data, count * v.residual.stride, v.spare.data);
    a.divide(v.spare, correction_);
    return change_ = measure(correction_, v.x);
  };
  const Refined state = refine(rate, take_residual, is_exact, find_correction, [&] {
    for (size_t k = 0; k < count; ++k)
      for (size_t i = 0; i < n; ++i)
        v.x(k, i) += correction_(k, i);
  });
  return is_safe_ || is_best_possible() ? state : Refined::failed;
}

bool Refiner::is_finite() const {
  return holds_everywhere(vectors_.x,
                          [&](size_t k, size_t i) { return std::isfinite(vectors_.x(k, i)); });
}

std::vector<double> Refiner::row_weights() const {
  const Vectors &v = vectors_;
  std::vector<double> weights(v.b.columns);
  for (size_t k = 0; k < v.b.rows; ++k)
    for (size_t i = 0; i < v.b.columns; ++i)
      weights[i] += v.bound(k, i) + std::abs(v.b(k, i));
  double least = HUGE_VAL;
  for (const double weight : weights)
    least = weight > 0 ? std::min(least, weight) : least;
  std::replace(weights.begin(), weights.end(), 0.0, least);
  return weights;
}

double Refiner::unscale(const std::vector<int> &rows, const std::vector<int> &sides) {
  const Vectors &v = vectors_;
  const size_t n = v.b.columns;
  double error = 0;
  for (size_t k = 0; k < v.b.rows; ++k) {
    if (const double largest = largest_in(v.x.row(k), n); largest > 0)
      error = std::max(error,
                       std::numeric_limits<double>::denorm_min() / std::ldexp(largest, -sides[k]));
    for (size_t i = 0; i < n; ++i) {
      const int exponent = sides[k] + (rows.empty() ? 0 : rows[i]);
      v.x(k, i) = std::ldexp(v.x(k, i), -sides[k]);
      v.b(k, i) = std::ldexp(v.b(k, i), -exponent);
      v.residual(k, i) = std::ldexp(v.residual(k, i), -exponent);
    }
  }
  is_safe_ = false;
  return error;
}

bool Refiner::is_best_possible() const {
  const Vectors &v = vectors_;
  return holds_everywhere(v.x, [&](size_t k, size_t i) {
    return is_acceptable(v.residual(k, i), v.bound(k, i), v.b(k, i));
  });
}

bool Refiner::passes() const {
  return is_safe_ || holds_everywhere(vectors_.x, [&](size_t k, size_t i) {
           return std::abs(vectors_.residual(k, i)) <= allowed_residual(vectors_.b(k, i));
         });
}

void Refiner::write(Matrix x) const {
  for (size_t k = 0; k < x.columns; ++k)
    for (size_t i = 0; i < x.rows; ++i)
      x(i, k) = vectors_.x(k, i);
}

void Refiner::check() const {
  const Vectors &v = vectors_;
  if (!passes())
    for (size_t k = 0; k < v.b.rows; ++k)
      check_residual(v.residual.row(k), v.b.row(k), v.b.columns,
                     v.b.rows > 1 ? detail::join(", column ", k) : "");
}

bool Refiner::deliver_if_final(const SolveVerdict &verdict, Matrix x) const {
  if (!verdict.is_final())
    return false;
  write(x);
  check();
  return true;
}

void check_error(double error, const char *result) {
  if (!(error < 1))
    throw Error(GRAFT_INACCURATE, result,
                " may have no right digit: the matrix is singular but for rounding");
  if (error > error_tolerance)
    throw Error(GRAFT_INACCURATE, "the estimated error of ", result, " is ", error,
                " of its largest entry, above ", error_tolerance);
}

void check_residual(const double *residual, const double *b, size_t n, const std::string &where) {
  const size_t i = last_bad_row(residual, b, n);
  if (i == n)
    return;
  const bool relative = b[i] != 0;
  throw Error(relative ? GRAFT_RELATIVE_RESIDUAL : GRAFT_ABSOLUTE_RESIDUAL, "the ",
              relative ? "relative" : "absolute", " residual of row ", i, where, " is ",
              std::abs(residual[i] / (relative ? b[i] : 1)), ", above ", residual_tolerance);
}

bool passes_probe(const double *product, size_t n) {
  return holds_everywhere(as_row(product, n), [&](size_t /*row*/, size_t i) {
    return std::abs(product[i] - probe_entry(i)) <= inverse_tolerance;
  });
}

void check_probe(const double *product, size_t n) {
  const std::vector<double> probe = first_probe(n);
  std::vector<double> residual(n);
  std::transform(probe.begin(), probe.end(), product, residual.begin(), std::minus());
  check_residual(residual.data(), probe.data(), n);
}

} // namespace graft
