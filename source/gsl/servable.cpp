#include "gsl/servable.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <cstdint>
#include <utility>

namespace graft::gsl {
namespace {

using Size = std::pair<size_t, size_t>;

Size size_of(ConstMatrix m, int op = CblasNoTrans) {
  return op == CblasNoTrans ? Size(m.rows, m.columns) : Size(m.columns, m.rows);
}

bool has_known_flags(CblasFlags flags) {
  const auto is_op = [](int op) { return op == CblasNoTrans || op == CblasTrans; };
  return is_op(flags.op_a) && is_op(flags.op_b) &&
         (flags.side == CblasLeft || flags.side == CblasRight) &&
         (flags.triangle == CblasLower || flags.triangle == CblasUpper) &&
         (flags.diagonal == CblasUnit || flags.diagonal == CblasNonUnit);
}

bool suits_blas(ConstMatrix m) {
  return m.rows <= INT_MAX && m.stride <= INT_MAX && m.stride >= m.columns;
}

bool has_fitting_sizes(const Call &call) {
  const auto [flags, m, n, k] = call.shape();
  const Size a = size_of(call.a, flags.op_a), b = size_of(call.b, flags.op_b);
  const size_t order = flags.side == CblasLeft ? m : n;
  const bool is_a_square = a == Size(order, order), is_permuted = call.permutation.columns == m;
  switch (call.operation()) {
  case MatrixOperation::gemm:
    return a == Size(m, k) && b == Size(k, n);
  case MatrixOperation::syrk:
    return m == n && a == Size(m, k);
  case MatrixOperation::syr2k:
    return m == n && a == Size(m, k) && size_of(call.b) == size_of(call.a);
  case MatrixOperation::trmm:
  case MatrixOperation::trsm:
    return is_a_square;
  case MatrixOperation::symm:
  case MatrixOperation::cholesky_solve:
    return is_a_square && b == Size(m, n);
  case MatrixOperation::lu_solve:
    return is_a_square && b == Size(m, n) && is_permuted;
  case MatrixOperation::lu:
  case MatrixOperation::lu_invert:
    return is_a_square && m == n && is_permuted;
  case MatrixOperation::cholesky:
  case MatrixOperation::cholesky_invert:
    return is_a_square && m == n;
  default:
    return false;
  }
}

// Exact for blocks, rows and columns of one matrix. Other views that interleave count as one.
bool overlap(ConstMatrix first, ConstMatrix second) {
  const auto address = [](ConstMatrix m) { return reinterpret_cast<std::uintptr_t>(m.data); };
  if (first.rows == 0 || second.rows == 0)
    return false;
  if (address(second) < address(first))
    std::swap(first, second);
  const size_t offset = (address(second) - address(first)) / sizeof(double);
  if (offset >= (first.rows - 1) * first.stride + first.columns)
    return false;
  const size_t stride = std::max(first.stride, second.stride);
  for (ConstMatrix *m : {&first, &second})
    if (m->stride == 1)
      *m = {m->data, 1, m->rows, stride};
  if (first.stride != second.stride)
    return true;
  const size_t row = offset / stride, column = offset % stride;
  return column < first.columns || (column + second.columns > stride && row + 1 < first.rows);
}

bool has_separate_result(const Call &call) {
  const auto is_apart = [&](ConstMatrix input, bool may_be_result) {
    return (may_be_result && input.data == call.c.data && input.stride == call.c.stride) ||
           !overlap(input, call.c);
  };
  const MatrixOperation operation = call.operation();
  const bool is_solve =
      operation == MatrixOperation::lu_solve || operation == MatrixOperation::cholesky_solve;
  return is_apart(call.a, !is_product(operation) && !is_solve) && is_apart(call.b, is_solve);
}

// Libraries that multiply by a diagonal entry's inverse differ from GSL unless it is normal.
bool has_regular_divisors(const Call &call) {
  const MatrixOperation operation = call.operation();
  const bool divides = operation == MatrixOperation::lu_solve ||
                       operation == MatrixOperation::lu_invert ||
                       operation == MatrixOperation::cholesky_solve ||
                       operation == MatrixOperation::cholesky_invert ||
                       (operation == MatrixOperation::trsm && call.flags.diagonal == CblasNonUnit);
  for (size_t i = 0; divides && i < call.a.rows; ++i)
    if (!std::isnormal(call.a(i, i)))
      return false;
  return true;
}

bool has_indices_in_range(const Call &call) {
  const size_t *first = call.permutation.data, size = call.permutation.columns;
  return call.operation() == MatrixOperation::lu ||
         std::all_of(first, first + size, [=](size_t index) { return index < size; });
}

} // namespace

bool is_servable(const Call &call) {
  return is_served(call.routine) && call.shape().work() != 0 && call.alpha != 0 &&
         has_known_flags(call.flags) && suits_blas(call.a) && suits_blas(call.b) &&
         suits_blas(call.c) && has_fitting_sizes(call) && has_separate_result(call) &&
         has_regular_divisors(call) && has_indices_in_range(call);
}

} // namespace graft::gsl
