#include "dense/refiner.hpp"

#include <cstring>

namespace graft {
namespace {

// n if all pass.
size_t last_bad_row(const double *residual, const double *b, size_t n) {
  for (size_t i = n; i-- > 0;)
    if (!(std::abs(residual[i]) <= allowed_residual(b[i])))
      return i;
  return n;
}

template <class Test>
bool holds_everywhere(ConstMatrix shape, Test test) {
  size_t failures = 0;
  for (size_t k = 0; k < shape.rows; ++k)
    for (size_t i = 0; i < shape.columns; ++i)
      failures += test(k, i) ? 0 : 1;
  return failures == 0;
}

// The bits of magnitudes order them, NaN above all, and as integers their maximum vectorises.
template <class Term>
double largest_of(size_t n, Term term) {
  std::int64_t largest = 0;
  for (size_t i = 0; i < n; ++i) {
    const double size = std::abs(term(i));
    std::int64_t bits = 0;
    std::memcpy(&bits, &size, sizeof bits);
    largest = std::max(largest, bits);
  }
  double size = 0;
  std::memcpy(&size, &largest, sizeof size);
  return size;
}

Change measure(ConstMatrix correction, ConstMatrix solution) {
  const size_t n = solution.columns;
  Change change{0, 0};
  for (size_t k = 0; k < solution.rows; ++k) {
    const double *x = solution.row(k);
    const double *d = correction.row(k);
    const double largest = std::max(largest_of(n, [=](size_t i) { return x[i]; }), least_solution);
    const double overall = largest_of(n, [=](size_t i) { return d[i]; }) / largest;
    if (!std::isfinite(overall))
      return {HUGE_VAL, HUGE_VAL};
    const double worst = largest_of(
        n, [=](size_t i) { return d[i] / std::max(std::abs(x[i]), least_component * largest); });
    change = {std::max(change.overall, overall), std::max(change.worst, worst)};
  }
  return change;
}

} // namespace

Refined Refiner::solve(const Factored &a, ConstMatrix b) {
  Refined result = Refined::failed;
  detail::run_vectorised([&] { result = run(a, b); });
  return is_safe_ || is_best_possible() ? result : Refined::failed;
}

Refined Refiner::solve_and_prove(const Factored &a, ConstMatrix b) {
  Refined result = solve(a, b);
  if (result == Refined::exact)
    detail::run_vectorised([&, &v = vectors_] {
      const bool all_are_close = holds_everywhere(
          v.x, [&](size_t k, size_t i) { return is_close(v.residual(k, i), v.bound(k, i)); });
      if (!all_are_close && !recovers_probe(a))
        result = Refined::unproven;
    });
  return result;
}

Refined Refiner::solve_again(const Factored &a, ConstMatrix b) {
  const Matrix earlier = earlier_storage_.matrix(b.columns, b.rows);
  Cpu().copy(vectors_.x, earlier);
  const Refined result = solve_and_prove(a, b);
  if (result != Refined::unproven)
    return result;
  for (size_t k = 0; k < earlier.rows; ++k)
    for (size_t i = 0; i < earlier.columns; ++i)
      earlier(k, i) -= vectors_.x(k, i);
  return measure(earlier, vectors_.x).worst <= last_change.worst * last_change.worst
             ? Refined::exact
             : result;
}

bool Refiner::recovers_probe(const Factored &a) {
  const size_t n = vectors_.x.columns;
  const Matrix all = probe_storage_.matrix(5, round_up(n, 8));
  const auto part = [&](size_t index) { return all.block(index, 0, 1, n); };
  const Vectors v{part(0), part(1), part(2), part(3), part(4)};
  while (probe_.size() < n)
    probe_.push_back(probe_entry(probe_.size()));
  std::fill_n(v.b.data, all.stride, 0);
  std::copy_n(probe_.data(), n, v.x.data);
  a.take_product(v);
  a.divide(v.residual, v.spare);
  return largest_of(n, [&](size_t i) { return v.x(0, i) + v.spare(0, i); }) <= recovery_tolerance;
}

Refined Refiner::run(const Factored &a, ConstMatrix b) {
  const size_t n = b.rows;
  const size_t count = b.columns;
  const Matrix all = storage_.matrix(6 * count, round_up(n, 8));
  const auto part = [&](size_t index) { return all.block(index * count, 0, count, n); };
  const Vectors &v = vectors_ = {part(0), part(1), part(2), part(3), part(4)};
  const Matrix correction = part(5);

  for (size_t k = 0; k < count; ++k) {
    std::fill_n(v.b.row(k) + all.stride - 8, 8, 0); // vector loops read the padding
    for (size_t i = 0; i < n; ++i)
      v.spare(k, i) = v.b(k, i) = b(i, k);
  }
  a.divide(v.spare, v.x);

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
    std::copy_n(v.residual.data, count * all.stride, v.spare.data);
    a.divide(v.spare, correction);
    return measure(correction, v.x);
  };
  return refine(take_residual, is_exact, find_correction, [&] {
    for (size_t k = 0; k < count; ++k)
      for (size_t i = 0; i < n; ++i)
        v.x(k, i) += correction(k, i);
  });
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

bool Refiner::deliver_if_exact(Refined result, Matrix x) const {
  if (result != Refined::exact)
    return false;
  write(x);
  check();
  return true;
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
    return std::abs(product[i] - probe_entry(i)) <= allowed_residual(probe_entry(i));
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
