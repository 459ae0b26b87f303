// Solves and inverts one host matrix by LU with partial pivoting.
#pragma once

#include "core/arrays.hpp"
#include "dense/residual.hpp"
#include "dense/singularity.hpp"

#include <graft/linalg.hpp>

namespace graft {

// Both calls write their result only when it is finite, and only then test its residual.
template <class Exec>
class DenseSolver {
public:
  explicit DenseSolver(Exec &exec) : exec_(exec) {}

  // Factors A. Factoring the row-major buffer as it lies, which is A^T, would save the transpose
  // but pivots along rows, and can lose every digit on a rate matrix.
  void solve(ConstMatrix host_a, const double *host_b, double *host_x) {
    const size_t n = host_a.rows;
    const ConstMatrix a = load(exec_, matrix_, host_a);
    const Matrix x = load(exec_, solution_, as_row(host_b, n));
    require_finite(exec_, "a", a);
    require_finite(exec_, "b", as_column(x.data, n));
    b_.assign(host_b, host_b + n); // x may be b

    const Matrix factors = factors_.matrix(n, n);
    transpose(exec_, a, factors);
    factor_and_solve(a, factors, x, "column");

    const Matrix product = products_.matrix(1, n);
    multiply(exec_, x, transposed(a), product);
    deliver(x, as_row(host_x, n), product);
  }

  // Factors A^T. For A = I - Q with rows of Q that sum to at most 1, that needs no row exchange,
  // and the small entries of the inverse keep their relative accuracy.
  void invert(ConstMatrix host_a, Matrix host_inverse) {
    const size_t n = host_a.rows;
    const ConstMatrix a = load(exec_, matrix_, host_a);
    require_finite(exec_, "a", a);

    const Matrix inverse = solution_.matrix(n, n);
    set_identity(exec_, inverse);
    factor_and_solve(a, load(exec_, factors_, a), inverse, "row");

    const Matrix products = products_.matrix(2, n);
    const Matrix product = products.top(1);
    const Matrix half_way = products.block(1, 0, 1, n);
    choose_probe(n);
    exec_.copy(as_row(b_.data(), n), product);
    multiply(exec_, product, inverse, half_way);
    multiply(exec_, half_way, a, product);
    deliver(inverse, host_inverse, product);
  }

private:
  void factor_and_solve(ConstMatrix a, Matrix factors, Matrix x, const char *line) {
    const auto singular = [&](size_t pivot) {
      return Error(GRAFT_SINGULAR, "the matrix is singular: no pivot for ", line, ' ', pivot);
    };
    int *pivots = pivots_.reserve(a.rows);
    if (const int zero = factor_lu(exec_, factors, pivots); zero != 0)
      throw singular(zero - 1);
    solve_lu(exec_, factors, pivots, x);
    const size_t doubtful = find_doubtful_pivot(exec_, factors, products_.reserve(a.rows));
    if (doubtful < a.rows && is_exactly_singular(exec_, a, factors))
      throw singular(doubtful);
    if (find_non_finite(exec_, x.data, x.rows * x.columns) < x.rows * x.columns)
      throw Error(GRAFT_SINGULAR, "the matrix is singular to working precision: the result "
                                  "overflows");
  }

  // b^T A^-1 A = b^T tests an inverse in O(n^2). Multiples of the golden ratio make a b in [1, 2)
  // that a structured matrix is unlikely to single out.
  void choose_probe(size_t n) {
    b_.resize(n);
    for (size_t i = 0; i < n; ++i)
      b_[i] = 1 + std::fmod(static_cast<double>(i * i) * 0.6180339887498949, 1);
  }

  void deliver(ConstMatrix result, Matrix host_result, ConstMatrix product) {
    const std::vector<double> host_product = to_host(exec_, product);
    exec_.copy(result, host_result);
    exec_.synchronize();
    check_residual(host_product.data(), b_.data(), b_.size());
  }

  Exec &exec_;
  Buffer<Exec> matrix_, factors_, solution_, products_;
  Buffer<Exec, int> pivots_;
  std::vector<double> b_;
};

} // namespace graft
