// The misfit of one point to a linear data set, from its whitened and compressed columns.
#pragma once

#include "model/inversion.hpp"

#include <graft/cpu.hpp>
#include <graft/linalg.hpp>

namespace graft {

// r^T (I + K K^T)^-1 r is the least |r - K mu|^2 + |mu|^2, so its root is the last diagonal entry
// of R in [K r; I 0] = Q R. An empty anchor leaves K out.
inline double whitened_misfit(const LinearPart &linear, const std::vector<double> &x,
                              const std::vector<double> &anchor) {
  const size_t n = linear.parameters;
  const size_t length = linear.length;
  const size_t kernels = anchor.empty() ? 0 : linear.kernels;
  const ConstMatrix columns(linear.columns.data(), (1 + linear.kernels) * n + 1, length);
  std::vector<double> values((kernels + 1) * (length + kernels));
  const Matrix system(values.data(), kernels + 1, length + kernels); // transposed
  Cpu cpu;
  for (size_t k = 0; k < kernels; ++k) {
    multiply(cpu, as_row(anchor.data(), n), columns.block((1 + k) * n, 0, n, length),
             system.block(k, 0, 1, length));
    system(k, length + k) = 1;
  }
  multiply(cpu, as_row(x.data(), n), columns.block(0, 0, n, length),
           system.block(kernels, 0, 1, length));
  for (size_t j = 0; j < length; ++j)
    system(kernels, j) -= columns(columns.rows - 1, j);
  factor_lq(cpu, system);
  return system(kernels, kernels) * system(kernels, kernels);
}

} // namespace graft
