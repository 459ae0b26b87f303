// Whitens and compresses d = G x + noise once, so that nothing later depends on the number of
// observations.
#pragma once

#include "model/inversion.hpp"

#include <graft/linalg.hpp>

#include <algorithm>

namespace graft {

// On the host. Exactly one of covariance and sd is set; data and sd are columns.
struct LinearData {
  ConstMatrix green, data, covariance, sd;
  std::vector<ConstMatrix> kernels{}; // of the model error, each with the shape of green
  ConstMatrix kernel_covariance{};
};

// Whether two entries may be one number that was printed twice: to five digits or more, or to fewer
// with one unit between them in the last. scale is the largest that either could be.
GRAFT_HOST_DEVICE inline bool differ_by_rounding(double a, double b, double scale) {
  const double gap = std::fabs(a - b);
  if (gap <= 2e-4 * scale)
    return true;
  const double unit = std::pow(10.0, std::round(std::log10(gap)));
  return gap < 0.0099 * scale && std::fabs(gap / unit - 1) < 0.01 &&
         std::fabs(a / unit - std::round(a / unit)) < 0.01;
}

// Averages the two triangles into the lower one.
template <class Exec>
void symmetrise(Exec &exec, const char *name, Matrix a) {
  const size_t n = a.rows;
  const size_t k = exec.reduce(n * n, n * n, Least{}, [=] GRAFT_HOST_DEVICE(size_t entry) {
    const size_t i = entry / n;
    const size_t j = entry % n;
    const double scale = std::sqrt(std::fabs(a(i, i))) * std::sqrt(std::fabs(a(j, j)));
    return j <= i || differ_by_rounding(a(i, j), a(j, i), scale) ? n * n : entry;
  });
  if (k < n * n)
    throw Error(GRAFT_NOT_POSITIVE_DEFINITE, "the ", name, " is not symmetric: entries (", k / n,
                ", ", k % n, ") and (", k % n, ", ", k / n, ") differ, counting from 0");
  exec.for_each(n, n, [=] GRAFT_HOST_DEVICE(size_t i, size_t j) {
    if (j < i)
      a(i, j) += (a(j, i) - a(i, j)) / 2;
  });
}

template <class Exec>
ConstMatrix factor_covariance(Exec &exec, const char *name, Matrix covariance) {
  require_finite(exec, name, covariance);
  symmetrise(exec, name, covariance);
  if (const int order = factor_cholesky(exec, covariance); order != 0)
    throw Error(GRAFT_NOT_POSITIVE_DEFINITE, "the ", name,
                " is not positive definite: its leading ", order, " x ", order,
                " block has an eigenvalue <= 0");
  return covariance;
}

// Both replace the system with C^-1/2 times itself, and return log det C / 2.
template <class Exec>
double whiten_by_covariance(Exec &exec, Matrix covariance, Matrix system) {
  const ConstMatrix factor = factor_covariance(exec, "covariance", covariance);
  solve_lower(exec, factor, system);
  return exec.reduce(factor.rows, 0.0, Plus{},
                     [=] GRAFT_HOST_DEVICE(size_t i) { return std::log(factor(i, i)); });
}

template <class Exec>
double whiten_by_sd(Exec &exec, ConstMatrix sd, Matrix system) {
  require_finite(exec, "sd", sd);
  const size_t row = find_non_finite(exec, sd.data, sd.rows, std::numeric_limits<double>::min());
  if (row < sd.rows)
    throw Error(GRAFT_NOT_POSITIVE_DEFINITE, "sd is not positive in row ", row,
                ", counting from 0, or is subnormal");
  exec.for_each(system.rows, system.columns,
                [=] GRAFT_HOST_DEVICE(size_t i, size_t j) { system(i, j) /= sd(i, 0); });
  return exec.reduce(sd.rows, 0.0, Plus{},
                     [=] GRAFT_HOST_DEVICE(size_t i) { return std::log(sd(i, 0)); });
}

// With C_mu = L L^T, the kernels sum_i L_ij K_i have the identity in its place.
template <class Exec>
void decorrelate_kernels(Exec &exec, ConstMatrix covariance, Matrix kernels) {
  Buffer<Exec> factor;
  Buffer<Exec> before;
  const ConstMatrix lower =
      factor_covariance(exec, "kernels' covariance", load(exec, factor, covariance));
  multiply_lower(exec, 1, transposed(lower), load(exec, before, kernels), kernels);
  exec.synchronize();
}

// C^-1/2 [G K d] = Q R. R keeps the precision that G^T G would lose.
template <class Exec>
LinearPart reduce_linear_data(Exec &exec, const LinearData &input) {
  const size_t m = input.green.rows;
  const size_t n = input.green.columns;
  const size_t kernels = input.kernels.size();
  Buffer<Exec> system_buffer;
  Buffer<Exec> scratch;

  const Matrix system = system_buffer.matrix(m, (1 + kernels) * n + 1);
  size_t column = 0;
  const auto place = [&](const char *name, ConstMatrix part) {
    const ConstMatrix loaded = load(exec, scratch, part);
    require_finite(exec, name, loaded);
    exec.copy(loaded, system.block(0, column, m, part.columns));
    column += part.columns;
  };
  place("green", input.green);
  std::vector<double> green = to_host(exec, system.block(0, 0, m, n));
  for (const ConstMatrix kernel : input.kernels)
    place("a kernel", kernel);
  place("data", input.data);
  const double half_log_determinant =
      input.covariance.data != nullptr
          ? whiten_by_covariance(exec, load(exec, scratch, input.covariance), system)
          : whiten_by_sd(exec, load(exec, scratch, input.sd), system);

  const Matrix columns = scratch.matrix(system.columns, m);
  transpose(exec, system, columns);
  if (kernels != 0)
    decorrelate_kernels(exec, input.kernel_covariance, {columns.row(n), kernels, n * m});
  if (m > columns.rows) {
    factor_lq(exec, columns);
    clear_upper_triangle(exec, columns);
  }
  const size_t length = std::min(m, columns.rows);
  LinearPart part{m,
                  n,
                  kernels,
                  length,
                  to_host(exec, columns.block(0, 0, columns.rows, length)),
                  -static_cast<double>(m) * log_two_pi / 2 - half_log_determinant,
                  std::move(green)};
  if (!std::isfinite(
          std::inner_product(part.columns.begin(), part.columns.end(), part.columns.begin(), 0.0)))
    throw Error(GRAFT_NOT_FINITE, "green or data overflows when divided by the noise");
  return part;
}

} // namespace graft
