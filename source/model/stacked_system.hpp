// Linear parts as one square triangular system over all parameters.
#pragma once

#include "model/inversion.hpp"

#include <graft/linalg.hpp>

namespace graft {

// On the host: log L(x) = constant - (|R x - c|^2 + floor) / 2. The rows of the (n + 1) x n array
// are R^T, then c^T.
struct TriangularSystem {
  size_t parameters;
  std::vector<double> rows;
  double constant;
  double floor = 0, observations = 0;
};

// On the host, transposed. Model error enters as unknowns mu ~ N(0, I) with the columns K_i anchor:
//
//   [K anchor  G  d]
//   [I         0  0]
//
// Integrating them out leaves the covariance I + K K^T, and the last n + 1 columns of R.
struct StackedSystem {
  StackedSystem(const std::vector<const Part *> &parts, size_t parameters);

  ConstMatrix columns() const { return {values.data(), unknowns + parameters + 1, length}; }
  // Takes the square lower triangle of the LQ factorisation of columns().
  TriangularSystem finish(ConstMatrix factor) const;

  size_t parameters, unknowns = 0, length = 0;
  double constant = 0, observations = 0;
  std::vector<double> values;
};

template <class Exec>
TriangularSystem combine(Exec &exec, const std::vector<const Part *> &parts, size_t parameters) {
  const StackedSystem system(parts, parameters);
  Buffer<Exec> buffer;
  const Matrix factor = load(exec, buffer, system.columns());
  factor_lq(exec, factor);
  const std::vector<double> square = to_host(exec, factor.block(0, 0, factor.rows, factor.rows));
  return system.finish({square.data(), factor.rows, factor.rows});
}

} // namespace graft
