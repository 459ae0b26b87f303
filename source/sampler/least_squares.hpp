// Reduces d = G x + noise to a square triangular system, so that the cost of a likelihood does not
// depend on the number of observations.
#pragma once

#include "core/arrays.hpp"

#include <graft/linalg.hpp>

#include <algorithm>

namespace graft {

// On the host. Exactly one of covariance and sd is set; data and sd are columns.
struct LinearData {
  ConstMatrix green, data, covariance, sd;
};

// On the host: log L(x) = constant - |R x - c|^2 / 2. The rows of the (n + 1) x n array are R^T,
// then c^T.
struct LeastSquares {
  size_t parameters;
  std::vector<double> rows;
  double constant;
};

// A file that was printed to five digits is still symmetric. Averages the two triangles into the
// lower one.
template <class Exec>
void symmetrise(Exec &exec, Matrix a) {
  constexpr double tolerance = 2e-4;
  const size_t n = a.rows;
  const size_t k = exec.reduce(n * n, n * n, Least{}, [=] GRAFT_HOST_DEVICE(size_t entry) {
    const size_t i = entry / n;
    const size_t j = entry % n;
    const double scale = std::sqrt(std::fabs(a(i, i))) * std::sqrt(std::fabs(a(j, j)));
    return std::fabs(a(i, j) - a(j, i)) > tolerance * scale ? entry : n * n;
  });
  if (k < n * n)
    throw Error(GRAFT_NOT_POSITIVE_DEFINITE, "the covariance is not symmetric: entries (", k / n,
                ", ", k % n, ") and (", k % n, ", ", k / n, ") differ, counting from 0");
  exec.for_each(n, n, [=] GRAFT_HOST_DEVICE(size_t i, size_t j) {
    if (j < i)
      a(i, j) += (a(j, i) - a(i, j)) / 2;
  });
}

// Both replace the system with C^-1/2 times itself, and return log det C / 2.
template <class Exec>
double whiten_by_covariance(Exec &exec, Matrix covariance, Matrix system) {
  require_finite(exec, "covariance", covariance);
  symmetrise(exec, covariance);
  if (const int order = cholesky(exec, covariance); order != 0)
    throw Error(GRAFT_NOT_POSITIVE_DEFINITE,
                "the covariance is not positive definite: its leading ", order, " x ", order,
                " block has an eigenvalue <= 0");
  solve_lower(exec, covariance, system);
  return exec.reduce(covariance.rows, 0.0, Plus{},
                     [=] GRAFT_HOST_DEVICE(size_t i) { return std::log(covariance(i, i)); });
}

template <class Exec>
double whiten_by_sd(Exec &exec, ConstMatrix sd, Matrix system) {
  require_finite(exec, "sd", sd);
  const size_t row = find_non_finite(exec, sd.data, sd.rows, std::numeric_limits<double>::min());
  if (row < sd.rows)
    throw Error(GRAFT_NOT_POSITIVE_DEFINITE, "sd is not positive in row ", row,
                ", counting from 0");
  exec.for_each(system.rows, system.columns,
                [=] GRAFT_HOST_DEVICE(size_t i, size_t j) { system(i, j) /= sd(i, 0); });
  return exec.reduce(sd.rows, 0.0, Plus{},
                     [=] GRAFT_HOST_DEVICE(size_t i) { return std::log(sd(i, 0)); });
}

// C^-1/2 [G d] = Q [R c; 0 rho]. R keeps the precision that G^T G would lose.
template <class Exec>
LeastSquares reduce_linear_data(Exec &exec, const LinearData &input) {
  const size_t m = input.green.rows;
  const size_t n = input.green.columns;
  Buffer<Exec> system_buffer;
  Buffer<Exec> scratch;

  // Rows of zeros give R its full size when there are few observations.
  const Matrix system = system_buffer.matrix(std::max(m, n + 1), n + 1);
  fill(exec, system, 0.0);
  const auto place = [&](const char *name, ConstMatrix part, size_t column) {
    const ConstMatrix loaded = load(exec, scratch, part);
    require_finite(exec, name, loaded);
    exec.copy(loaded, system.block(0, column, m, part.columns));
  };
  place("green", input.green, 0);
  place("data", input.data, n);
  const double half_log_determinant =
      input.covariance.data != nullptr
          ? whiten_by_covariance(exec, load(exec, scratch, input.covariance), system.top(m))
          : whiten_by_sd(exec, load(exec, scratch, input.sd), system.top(m));

  const Matrix factor = scratch.matrix(n + 1, system.rows);
  transpose(exec, system, factor);
  factor_lq(exec, factor);
  clear_upper_triangle(exec, factor);
  const double rho = to_host(exec, factor.block(n, n, 1, 1))[0];
  const double constant =
      -(rho * rho + static_cast<double>(m) * log_two_pi) / 2 - half_log_determinant;
  if (!std::isfinite(constant))
    throw Error(GRAFT_NOT_FINITE, "green or data overflows when divided by the noise");
  return {n, to_host(exec, factor.block(0, 0, n + 1, n)), constant};
}

} // namespace graft
