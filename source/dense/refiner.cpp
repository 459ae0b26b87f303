#include "dense/refiner.hpp"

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
      return {HUGE_VAL, HUGE_VAL};
    const double worst = largest_of(
        n, [=](size_t i) { return d[i] / std::max(std::abs(x[i]), least_component * largest); });
    change = {std::max(change.overall, overall), std::max(change.worst, worst)};
  }
  return change;
}

} // namespace

Verdict Refiner::solve(const Factored &a, ConstMatrix b, std::optional<double> least_vouched) {
  Verdict verdict;
  detail::run_vectorised([&] {
    prepare(b);
    verdict = run(a, least_vouched);
  });
  if (!is_safe_ && !is_best_possible())
    verdict.state = Refined::failed;
  if (!verdict.is_accurate() && is_finite())
    verdict.error = prober_.estimate(a, vectors_, correction_, strict_probes);
  return verdict;
}

double Refiner::estimate_patiently(const Factored &a) {
  return is_finite() ? prober_.estimate(a, vectors_, correction_, patient_probes) : HUGE_VAL;
}

void Refiner::adopt(ConstMatrix a, ConstMatrix b, ConstMatrix solutions) {
  Cpu cpu;
  prepare(b);
  cpu.copy(solutions, vectors_.x);
  cpu.copy(vectors_.b, vectors_.residual);
  take_wide_residual(cpu, a, vectors_.x, vectors_.residual, vectors_.bound);
  is_safe_ = false;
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

// Inline, or else run_vectorised could not compile it again.
inline Verdict Refiner::run(const Factored &a, std::optional<double> least_vouched) {
  const Vectors &v = vectors_;
  const size_t n = v.b.columns;
  const size_t count = v.b.rows;
  if (least_vouched) {
    a.divide(v.spare, v.x);
  } else {
    prober_.start_even(a, v.spare.block(count, 0, 1, n));
    a.divide(v.spare.top(count + 1), v.x.top(count + 1));
    least_vouched = prober_.finish_even(v.x.block(count, 0, 1, n));
  }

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
  Change change{};
  const auto find_correction = [&] {
    std::copy_n(v.residual.data, count * v.residual.stride, v.spare.data);
    a.divide(v.spare, correction_);
    return change = measure(correction_, v.x);
  };
  const Refined state = refine(take_residual, is_exact, find_correction, [&] {
    for (size_t k = 0; k < count; ++k)
      for (size_t i = 0; i < n; ++i)
        v.x(k, i) += correction_(k, i);
  });

  for (size_t k = 0; k < count; ++k)
    if (!(largest_in(v.x.row(k), n) >= *least_vouched) &&
        (*least_vouched == HUGE_VAL || largest_in(v.b.row(k), n) > 0))
      return {state, HUGE_VAL};
  return {state, change.overall};
}

bool Refiner::is_finite() const {
  return holds_everywhere(vectors_.x,
                          [&](size_t k, size_t i) { return std::isfinite(vectors_.x(k, i)); });
}

bool Refiner::leaves_no_residual() const {
  constexpr double most_cancellation = 1e6;
  const Vectors &v = vectors_;
  for (size_t k = 0; k < v.b.rows; ++k) {
    const auto largest = [&](ConstMatrix part) { return largest_in(part.row(k), part.columns); };
    if (largest(v.residual) != 0 || !(largest(v.bound) < most_cancellation * largest(v.b)))
      return false;
  }
  return true;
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

bool Refiner::deliver_if_final(const Verdict &verdict, Matrix x) const {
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
  std::vector<double> probe(n);
  std::vector<double> residual(n);
  for (size_t i = 0; i < n; ++i) {
    probe[i] = probe_entry(i);
    residual[i] = probe[i] - product[i];
  }
  check_residual(residual.data(), probe.data(), n);
}

} // namespace graft
