#include "dense/refiner.hpp"

#include "dense/accuracy.hpp"

#include <cfloat>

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
  bool holds = true;
  for (size_t k = 0; k < shape.rows; ++k)
    for (size_t i = 0; i < shape.columns; ++i)
      holds &= test(k, i);
  return holds;
}

Change measure(ConstMatrix correction, ConstMatrix x) {
  Change change{0, 0};
  for (size_t k = 0; k < x.rows; ++k) {
    double largest = DBL_MIN;
    for (size_t i = 0; i < x.columns; ++i)
      largest = std::max(largest, std::abs(x(k, i)));
    double moved = 0;
    double total = 0;
    for (size_t i = 0; i < x.columns; ++i) {
      const double step = std::abs(correction(k, i));
      const double size = std::max(std::abs(x(k, i)), least_component * largest);
      change.worst = std::max(change.worst, step / size);
      moved = std::max(moved, step);
      total += step;
    }
    if (!std::isfinite(total))
      return {HUGE_VAL, HUGE_VAL};
    change.overall = std::max(change.overall, moved / largest);
  }
  return change;
}

} // namespace

bool Refiner::solve(const Factored &a, ConstMatrix b) {
  const size_t n = b.rows;
  const size_t count = b.columns;
  const Matrix all = storage_.matrix(6 * count, round_up(n, 8));
  const auto part = [&](size_t index) { return all.block(index * count, 0, count, n); };
  const Vectors &v = vectors_ = {part(0), part(1), part(2), part(3), part(4)};
  const Matrix correction = part(5);

  for (size_t k = 0; k < count; ++k)
    for (size_t i = 0; i < n; ++i)
      v.spare(k, i) = v.b(k, i) = b(i, k);
  a.divide(v.spare, v.x);

  const auto take_residual = [&] {
    a.take_residual(v);
    return holds_everywhere(v.x, [&](size_t k, size_t i) {
      return passes_safely(v.residual(k, i), v.bound(k, i), v.b(k, i));
    });
  };
  const auto find_correction = [&] {
    std::copy_n(v.residual.data, count * all.stride, v.spare.data);
    a.divide(v.spare, correction);
    return measure(correction, v.x);
  };
  return refine(take_residual, find_correction, [&] {
    for (size_t k = 0; k < count; ++k)
      for (size_t i = 0; i < n; ++i)
        v.x(k, i) += correction(k, i);
  });
}

bool Refiner::is_finite() const {
  return holds_everywhere(vectors_.x,
                          [&](size_t k, size_t i) { return std::isfinite(vectors_.x(k, i)); });
}

bool Refiner::passes() const {
  return holds_everywhere(vectors_.x, [&](size_t k, size_t i) {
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

bool Refiner::try_solve(const Factored &a, ConstMatrix b, Matrix x) {
  if (!solve(a, b) || !passes())
    return false;
  write(x);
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
