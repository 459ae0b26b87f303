#include "gsl/residual.hpp"

#include "dense/accuracy/rules.hpp"

#include <cmath>
#include <vector>

namespace graft::gsl {
namespace {

// A sum, and the sum of its terms' sizes.
struct SumOfTerms {
  long double value = 0, size = 0;

  void add(double factor, const SumOfTerms &term) {
    value += factor * term.value;
    size += std::abs(factor) * term.size;
  }
};

using SumVector = std::vector<SumOfTerms>;

// How a stored matrix is read.
struct Factor {
  enum Structure { whole, triangle, unit_triangle, symmetric };

  ConstMatrix stored;
  Structure structure = whole;
  bool is_lower = true, is_transposed = false;

  Factor transposed(bool is_wanted = true) const {
    return {stored, structure, is_lower, is_transposed != is_wanted};
  }

  SumVector operator*(const SumVector &x) const {
    SumVector y(is_transposed ? stored.columns : stored.rows);
    for (size_t i = 0; i < stored.rows; ++i) {
      const size_t first = structure == whole || is_lower ? 0 : i;
      const size_t last = structure == whole || !is_lower ? stored.columns : i + 1;
      for (size_t j = first; j < last; ++j) {
        const double entry = structure == unit_triangle && i == j ? 1 : stored(i, j);
        if (!is_transposed || structure == symmetric)
          y[i].add(entry, x[j]);
        if (structure == symmetric ? i != j : is_transposed)
          y[j].add(entry, x[i]);
      }
    }
    return y;
  }
};

SumVector probe(size_t n) {
  SumVector v(n);
  for (size_t i = 0; i < n; ++i)
    v[i] = {i % 2 == 0 ? probe_entry(i) : -probe_entry(i), probe_entry(i)};
  return v;
}

SumVector plus(SumVector sum, double factor, const SumVector &term) {
  for (size_t i = 0; factor != 0 && i < sum.size(); ++i)
    sum[i].add(factor, term[i]);
  return sum;
}

// Of left = factor * right. Rows that are not finite have no residual.
double mismatch(const SumVector &left, const SumVector &right, double factor = 1) {
  long double gap = 0, size = 0;
  for (const SumOfTerms &row : plus(left, -factor, right))
    if (std::isfinite(row.size)) {
      gap = std::max(gap, std::abs(row.value));
      size = std::max(size, row.size);
    }
  return gap == 0 ? 0 : static_cast<double>(gap / size);
}

double product_residual(const Call &call, ConstMatrix old_c) {
  const CblasFlags flags = call.flags;
  const MatrixOperation operation = call.operation();
  const bool is_lower = flags.triangle == CblasLower;
  const bool is_update = operation == MatrixOperation::syrk || operation == MatrixOperation::syr2k;
  const Factor::Structure structure = is_update ? Factor::symmetric : Factor::whole;
  const Factor c{call.c, structure, is_lower}, old{old_c, structure, is_lower};
  const Factor a = Factor{call.a}.transposed(flags.op_a == CblasTrans);
  const Factor b = Factor{call.b}.transposed((is_update ? flags.op_a : flags.op_b) == CblasTrans);
  const Factor triangle{call.a,
                        flags.diagonal == CblasUnit ? Factor::unit_triangle : Factor::triangle,
                        is_lower, a.is_transposed};
  const SumVector v = probe(call.c.columns);
  const auto on_its_side = [&](const Factor &square, const Factor &other) {
    return flags.side == CblasLeft ? square * (other * v) : other * (square * v);
  };
  const auto of_sum = [&](const SumVector &product) {
    return mismatch(plus(c * v, -call.beta, old * v), product, call.alpha);
  };
  switch (operation) {
  case MatrixOperation::gemm:
    return of_sum(a * (b * v));
  case MatrixOperation::symm:
    return of_sum(on_its_side({call.a, Factor::symmetric, is_lower}, b));
  case MatrixOperation::syrk:
    return of_sum(a * (a.transposed() * v));
  case MatrixOperation::syr2k:
    return of_sum(plus(a * (b.transposed() * v), 1, b * (a.transposed() * v)));
  case MatrixOperation::trmm:
    return mismatch(c * v, on_its_side(triangle, old), call.alpha);
  default:
    return mismatch(on_its_side(triangle, c), old * v, call.alpha);
  }
}

} // namespace

double residual(const Call &call, ConstMatrix old_c) {
  const auto times_lu = [](ConstMatrix factors, const SumVector &x) {
    return Factor{factors, Factor::unit_triangle} * (Factor{factors, Factor::triangle, false} * x);
  };
  const auto times_cholesky = [](ConstMatrix factors, const SumVector &x) {
    const Factor lower{factors, Factor::triangle};
    return lower * (lower.transposed() * x);
  };
  const auto permuted = [&](const SumVector &x) {
    SumVector y(x.size());
    for (size_t i = 0; i < x.size(); ++i)
      y[i] = x[call.permutation(0, i)];
    return y;
  };
  const SumVector v = probe(call.c.columns);
  const Factor b{call.b}, c{call.c};
  switch (call.operation()) {
  case MatrixOperation::lu:
    return mismatch(times_lu(call.c, v), permuted(Factor{call.a} * v));
  case MatrixOperation::lu_solve:
    return mismatch(times_lu(call.a, c * v), permuted(b * v));
  case MatrixOperation::lu_invert:
    return mismatch(times_lu(call.a, c * v), permuted(v));
  case MatrixOperation::cholesky:
    return mismatch(times_cholesky(call.c, v), Factor{call.a, Factor::symmetric} * v);
  case MatrixOperation::cholesky_solve:
    return mismatch(times_cholesky(call.a, c * v), b * v);
  case MatrixOperation::cholesky_invert:
    return mismatch(times_cholesky(call.a, c * v), v);
  default:
    return product_residual(call, old_c);
  }
}

} // namespace graft::gsl
