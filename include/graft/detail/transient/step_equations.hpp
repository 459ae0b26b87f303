// The equations of one implicit step, for the state and each sensitivity, and their arrays:
//
//   f(u', u, p, t) = 0                 u' = shift (u - u_n) - lag (u_n - u_(n-reach))
//   f_rate z' + f_u z + f_p = 0        z' likewise
#pragma once

#include <graft/buffer.hpp>
#include <graft/detail/transient/instant.hpp>
#include <graft/jacobian_solver.hpp>
#include <graft/parameters.hpp>

#include <utility>
#include <vector>

namespace graft::detail {

// The largest of some errors, which are NaN nowhere, and the first place that has it.
struct Worst {
  double error;
  std::size_t index;

  struct Combine {
    GRAFT_HOST_DEVICE Worst operator()(const Worst &a, const Worst &b) const {
      return b.error > a.error || (b.error == a.error && b.index < a.index) ? b : a;
    }
  };
};

template <class Exec>
Worst find_worst(Exec &exec, const double *errors, std::size_t size) {
  return exec.reduce(size, Worst{0, size}, Worst::Combine{}, [=] GRAFT_HOST_DEVICE(std::size_t i) {
    return Worst{errors[i], i};
  });
}

// All members are public, as nvcc's lambdas require.
template <class Exec, class Residual>
struct StepEquations {
  StepEquations(Exec &exec, const Residual &f, const std::vector<double> &p,
                const std::vector<double> &sizes)
      : exec(exec), f(f), size(sizes.size()) {
    const std::size_t rows = 1 + p.size();
    const auto arrays = {&at.values, &at.rates, &at.peaks, &last, &earlier[0], &earlier[1]};
    const Matrix all = storage.matrix(arrays.size() * rows + 10, size);
    std::size_t next = 0;
    for (Matrix *array : arrays)
      *array = all.block(std::exchange(next, next + rows), 0, rows, size);
    for (double **vector : {&residual, &correction, &forcing, &errors, &newcomers, &terms})
      *vector = all.row(next++);
    spare = all.block(std::exchange(next, next + 3), 0, 3, size);
    at.sizes = all.row(next);
    at.parameters = parameters.reserve(rows);
    if (!p.empty())
      exec.copy(as_row(p.data(), p.size()), as_row(parameters.data(), p.size()));
    exec.copy(as_row(sizes.data(), size), as_row(all.row(next), size));
    exec.synchronize();
  }

  // Fills a row of the iterate from u(0) = initial(i, p). Its error is infinite if it is not
  // finite.
  template <class Initial>
  Worst set_initial(std::size_t row, const Initial &initial) {
    const Iterate now = at;
    const Matrix u_n = last, older = earlier[0];
    const Initial entry = initial;
    const Parameters<Dual<double, 1>> p(at.parameters, last.rows - 1, row - 1);
    double *error = errors;
    exec.for_each(size, [=] GRAFT_HOST_DEVICE(std::size_t i) {
      const Dual<double, 1> u = entry(i, p);
      const double value = row == 0 ? u.value() : u.derivative(0);
      now.values(row, i) = u_n(row, i) = older(row, i) = value;
      now.peaks(row, i) = 0;
      error[i] = std::isfinite(value) ? 0 : HUGE_VAL;
    });
    return find_worst(exec, errors, size);
  }

  // The first guess is the last step's solution. f_p is taken once and apart from the terms in z,
  // so that its rounding errors, which may exceed them, do not change between iterations.
  void begin(std::size_t row) {
    const double *u_n = last.row(row);
    double *u = at.values.row(row), *x = correction;
    exec.for_each(size, [=] GRAFT_HOST_DEVICE(std::size_t i) {
      u[i] = u_n[i];
      x[i] = 0;
    });
    correct(row);
    if (row > 0)
      differentiate({nullptr, row - 1}, forcing);
  }

  // Subtracts the correction, and leaves zeros in its place.
  void correct(std::size_t row) {
    const Iterate now = at;
    const double *u_n = last.row(row), *older = earlier[reach - 1].row(row), weight = lag;
    double *x = correction;
    exec.for_each(size, [=] GRAFT_HOST_DEVICE(std::size_t i) {
      const double u = now.values(row, i) -= x[i];
      now.rates(row, i) = now.shift * (u - u_n[i]) - weight * (u_n[i] - older[i]);
      x[i] = 0;
    });
  }

  // Leaves the row's residual and terms, and returns its backward error: at most 1, or infinite if
  // the residual or the iterate is not finite.
  Worst evaluate(std::size_t row, bool is_lenient) {
    const TangentSeeds seeds{row, is_lenient, is_lenient && row > 0 ? norm_of(row) : 1};
    const Instant<TangentSeeds> instant(at, seeds);
    const Residual equation = f;
    const double *u = at.values.row(row), *f_p = forcing;
    double *r = residual, *error = errors, *sizes = terms;
    exec.for_each(1, size, [=] GRAFT_HOST_DEVICE(std::size_t, std::size_t i) {
      const TangentSeeds::Scalar y = equation(i, instant);
      r[i] = row == 0 ? y.value() : y.derivative(0) + f_p[i];
      sizes[i] = TangentSeeds::size_of_terms(y);
      error[i] = std::isfinite(r[i]) && std::isfinite(u[i])
                     ? TangentSeeds::backward_error(r[i], sizes[i])
                     : HUGE_VAL;
    });
    return find_worst(exec, errors, size);
  }

  // Keeps a copy of the row's entries that were zero before this step, and returns the largest.
  double keep_newcomers(std::size_t row) {
    const double *u = at.values.row(row), *u_n = last.row(row);
    double *kept = newcomers, *magnitudes = errors;
    exec.for_each(size, [=] GRAFT_HOST_DEVICE(std::size_t i) {
      kept[i] = u_n[i] == 0 ? u[i] : 0;
      magnitudes[i] = std::fabs(kept[i]);
    });
    return find_worst(exec, magnitudes, size).error;
  }

  // Puts back those that exceed the limit, and makes the others zero.
  void restore_newcomers(std::size_t row, double limit) {
    const double *kept = newcomers;
    double *u = at.values.row(row);
    exec.for_each(size, [=] GRAFT_HOST_DEVICE(std::size_t i) {
      if (kept[i] != 0)
        u[i] = std::fabs(kept[i]) > limit ? kept[i] : 0;
    });
    correct(row);
  }

  // The row's largest entry, in units of the user's sizes.
  double norm_of(std::size_t row) {
    const double *z = at.values.row(row), *sizes = at.sizes;
    double *ratios = errors;
    exec.for_each(size, [=] GRAFT_HOST_DEVICE(std::size_t i) {
      ratios[i] = sizes[i] > 0 ? std::fabs(z[i]) / sizes[i] : 0;
    });
    return find_worst(exec, ratios, size).error;
  }

  void differentiate(DirectionSeeds seeds, double *y) {
    const Instant<DirectionSeeds> instant(at, seeds);
    const Residual equation = f;
    exec.for_each(1, size, [=] GRAFT_HOST_DEVICE(std::size_t, std::size_t i) {
      y[i] = DirectionSeeds::Scalar(equation(i, instant)).derivative(0);
    });
  }

  StepJacobian jacobian() {
    return {size,          at.time,
            at.shift,      at.values.data,
            at.rates.data, [this](const double *x, double *y) { differentiate({x, 0}, y); }};
  }

  // The iterate becomes the last solution.
  void accept() {
    const Iterate now = at;
    const Matrix u_n = last, older = earlier[0], oldest = earlier[1];
    exec.for_each(last.rows, size, [=] GRAFT_HOST_DEVICE(std::size_t row, std::size_t i) {
      oldest(row, i) = older(row, i);
      older(row, i) = u_n(row, i);
      u_n(row, i) = now.values(row, i);
      now.peaks(row, i) = std::fmax(now.peaks(row, i), std::fabs(u_n(row, i)));
    });
  }

  Exec &exec;
  Residual f;
  std::size_t size;
  Buffer<Exec> storage, parameters;
  Iterate at{};
  double lag = 0;
  int reach = 1;
  Matrix last, earlier[2]; // u_n, and then u_(n-1) and u_(n-2)
  Matrix spare;            // for StepError
  double *residual = nullptr, *correction = nullptr, *forcing = nullptr, *errors = nullptr,
         *newcomers = nullptr, *terms = nullptr;
};

} // namespace graft::detail
