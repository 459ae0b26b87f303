// Data for the tests of products and operators. It is made of small whole numbers, so every order
// of summation is exact in both precisions, and results are compared with ==.
#pragma once

#include "support/matrices.hpp"

#include <graft/krylov.h>

#include <functional>
#include <numeric>

#include "support/harness.hpp"

namespace test {

// The C API for one precision.
template <class T>
struct Api;

template <>
struct Api<double> {
  using Matrix = gsl_matrix;
  using Vector = gsl_vector;
  static constexpr auto gemv = graft_dgemv;
  static constexpr auto gemv_device = graft_dgemv_device;
  static constexpr auto symv = graft_dsymv;
  static constexpr auto symv_device = graft_dsymv_device;
  static constexpr auto from_csr = graft_operator_from_csr;
  static constexpr auto from_bsr = graft_operator_from_bsr;
  static constexpr auto from_dense = graft_operator_from_dense;
  static constexpr auto from_symmetric = graft_operator_from_symmetric;
  static constexpr auto apply = graft_operator_apply;
  static constexpr auto apply_device = graft_operator_apply_device;
  static constexpr auto solve = graft_krylov_solve;
  static constexpr auto solve_device = graft_krylov_solve_device;
};

template <>
struct Api<float> {
  using Matrix = gsl_matrix_float;
  using Vector = gsl_vector_float;
  static constexpr auto gemv = graft_sgemv;
  static constexpr auto gemv_device = graft_sgemv_device;
  static constexpr auto symv = graft_ssymv;
  static constexpr auto symv_device = graft_ssymv_device;
  static constexpr auto from_csr = graft_operator_from_csr_float;
  static constexpr auto from_bsr = graft_operator_from_bsr_float;
  static constexpr auto from_dense = graft_operator_from_dense_float;
  static constexpr auto from_symmetric = graft_operator_from_symmetric_float;
  static constexpr auto apply = graft_operator_apply_float;
  static constexpr auto apply_device = graft_operator_apply_float_device;
  static constexpr auto solve = graft_krylov_solve_float;
  static constexpr auto solve_device = graft_krylov_solve_float_device;
};

using Values = std::vector<double>;

inline size_t below(const Random &random, size_t limit) {
  return gsl_rng_uniform_int(random, limit);
}

// From -3 to 3.
inline Values whole_numbers(const Random &random, size_t count) {
  Values values(count);
  for (double &value : values)
    value = static_cast<double>(below(random, 7)) - 3;
  return values;
}

// A submatrix, or with one column a vector, of an array that is NaN elsewhere and ends where it
// does.
template <class T>
struct Embedded {
  Embedded(const Values &values, size_t columns, size_t gap, size_t offset)
      : rows(values.size() / columns), columns(columns), stride(columns + gap), offset(offset),
        storage(offset + rows * stride - gap, NAN) {
    for (size_t k = 0; k < values.size(); ++k)
      at(k / columns, k % columns) = static_cast<T>(values[k]);
  }

  T &at(size_t i, size_t j) { return storage[offset + i * stride + j]; }
  // base is a copy of the storage, or null for the storage itself.
  typename Api<T>::Matrix *matrix(T *base = nullptr) {
    return &(as_matrix = {rows, columns, stride, (base != nullptr ? base : storage.data()) + offset,
                          nullptr, 0});
  }
  typename Api<T>::Vector *vector(T *base = nullptr) {
    return &(as_vector = {rows, stride, matrix(base)->data, nullptr, 0});
  }

  // Fails if anything around them has been written.
  Values values() {
    Values inside;
    size_t spoiled = 0;
    for (size_t k = 0; k < storage.size(); ++k)
      if (k >= offset && (k - offset) % stride < columns)
        inside.push_back(storage[k]);
      else
        spoiled += std::isnan(storage[k]) ? 0 : 1;
    ck_assert_uint_eq(spoiled, 0);
    return inside;
  }

  size_t rows, columns, stride, offset;
  std::vector<T> storage;
  typename Api<T>::Matrix as_matrix{};
  typename Api<T>::Vector as_vector{};
};

struct Entry {
  size_t row, column;
  double value;
};

// Any matrix, as the sum of its entries.
struct Entries {
  size_t rows, columns;
  std::vector<Entry> list{};

  Values times(const Values &x, bool is_transposed = false) const {
    Values y(is_transposed ? columns : rows);
    for (const auto &[i, j, value] : list)
      y[is_transposed ? j : i] += value * x[is_transposed ? i : j];
    return y;
  }

  Values dense() const {
    Values a(rows * columns);
    for (const auto &[i, j, value] : list)
      a[i * columns + j] += value;
    return a;
  }
};

inline Entries full_matrix(const Random &random, size_t rows, size_t columns,
                           bool is_symmetric = false) {
  const Values values = whole_numbers(random, rows * columns);
  Entries a{rows, columns};
  for (size_t i = 0; i < rows; ++i)
    for (size_t j = 0; j < columns; ++j)
      a.list.push_back({i, j, values[is_symmetric && j > i ? j * columns + i : i * columns + j]});
  return a;
}

// With NaN in the other triangle.
template <class T>
Embedded<T> triangle_of(const Entries &a, CBLAS_UPLO_t triangle, size_t gap, size_t offset) {
  Embedded<T> stored(a.dense(), a.columns, gap, offset);
  for (size_t i = 0; i < a.rows; ++i)
    for (size_t j = 0; j < i; ++j)
      (triangle == CblasLower ? stored.at(j, i) : stored.at(i, j)) = NAN;
  return stored;
}

// Rows that are empty, short and, in two cases, as long as the matrix is wide. Positions repeat.
inline Entries uneven_matrix(const Random &random, size_t rows, size_t columns, size_t block) {
  Entries a{rows, columns};
  const auto add = [&](size_t i, size_t j) {
    a.list.push_back({i, j, whole_numbers(random, 1)[0]});
  };
  for (size_t i = 0; i < rows; ++i) {
    const size_t block_row = i / block;
    const bool is_empty = block_row % 7 == 1 || (block_row >= 600 && block_row < 2000);
    for (size_t k = is_empty ? 0 : below(random, 6); k > 0; --k)
      add(i, std::min(columns - 1, (block_row * 5 + below(random, 3) * 11) * block % columns +
                                       below(random, block)));
  }
  for (const size_t i : {rows / 3, rows - 1})
    for (size_t j = 0; j < columns; ++j)
      add(i, j);
  return a;
}

template <class T>
using Multiply = std::function<graft_status(T alpha, Embedded<T> &x, T beta, Embedded<T> &y)>;

// With strides and without, and with beta = 0 over a y that is full of NaN.
template <class T>
void assert_multiplies(const Random &random, const Entries &a, bool is_transposed,
                       const Multiply<T> &multiply) {
  for (const T beta : {T{0}, T{-2}}) {
    const T alpha = beta == 0 ? 1 : 3;
    const Values x = whole_numbers(random, is_transposed ? a.rows : a.columns);
    Values expected = a.times(x, is_transposed);
    const Values old =
        beta == 0 ? Values(expected.size(), NAN) : whole_numbers(random, expected.size());
    for (size_t i = 0; i < old.size(); ++i)
      expected[i] = alpha * expected[i] + (beta == 0 ? 0 : beta * old[i]);
    Embedded<T> in(x, 1, below(random, 2), below(random, 3)),
        out(old, 1, 2 * below(random, 2), below(random, 3));
    ASSERT_OK(multiply(alpha, in, beta, out));
    const double difference = largest_difference(out.values(), expected);
    ck_assert_msg(difference == 0, "%zu x %zu in %zu bytes, beta %g: off by %g", a.rows, a.columns,
                  sizeof(T), double(beta), difference);
  }
}

using Operator = std::unique_ptr<graft_operator, void (*)(graft_operator *)>;
using Solver = std::unique_ptr<graft_krylov, void (*)(graft_krylov *)>;

template <class... Parameters, class... Arguments>
Operator make_operator(graft_status (*make)(Parameters...), const Arguments &...arguments) {
  graft_operator *a = nullptr;
  ASSERT_OK(make(arguments..., &a));
  return {a, graft_operator_free};
}

inline Solver make_solver(graft_krylov_method method, const graft_operator *a,
                          const graft_operator *preconditioner = nullptr) {
  graft_krylov *solver = nullptr;
  ASSERT_OK(graft_krylov_alloc(&solver, method, a, preconditioner));
  return {solver, graft_krylov_free};
}

// With several parts, GPU 0 stands for all of them.
class Options {
public:
  explicit Options(size_t block_size = 0, size_t parts = 0) {
    ASSERT_OK(graft_product_options_alloc(&options_));
    ASSERT_OK(graft_product_options_set_block_size(options_, block_size));
    ASSERT_OK(graft_product_options_set_gpus(options_, parts, std::vector<int>(parts).data()));
  }
  Options(const Options &) = delete;
  Options &operator=(const Options &) = delete;
  ~Options() { graft_product_options_free(options_); }

  operator graft_product_options *() const { return options_; }

private:
  graft_product_options *options_ = nullptr;
};

template <class T>
struct CsrArrays {
  explicit CsrArrays(Entries a) : starts(a.rows + 1) {
    std::stable_sort(a.list.begin(), a.list.end(),
                     [](const Entry &p, const Entry &q) { return p.row < q.row; });
    for (const auto &[i, j, value] : a.list) {
      ++starts[i + 1];
      indices.push_back(static_cast<int>(j));
      values.push_back(static_cast<T>(value));
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
  }

  std::vector<int> starts, indices;
  std::vector<T> values;
};

template <class T = double>
Operator sparse_operator(const Entries &a, const graft_product_options *options = nullptr) {
  const CsrArrays<T> csr(a);
  return make_operator(Api<T>::from_csr, a.rows, a.columns, csr.starts.data(), csr.indices.data(),
                       csr.values.data(), options);
}

template <class T = double>
void assert_applies(const Random &random, const Entries &a, const Operator &made,
                    CBLAS_TRANSPOSE_t op = CblasNoTrans) {
  assert_multiplies<T>(random, a, op == CblasTrans,
                       [&](T alpha, Embedded<T> &x, T beta, Embedded<T> &y) {
                         return Api<T>::apply(op, alpha, made.get(), x.vector(), beta, y.vector());
                       });
}

// -u'' + drift u' on a square grid, with `fields` coupled unknowns at each point. Without drift it
// is symmetric and positive definite.
inline Entries grid_matrix(size_t side, size_t fields, double drift) {
  Entries a{side * side * fields, side * side * fields};
  const auto couple = [&](size_t p, size_t q, double weight) {
    for (size_t i = 0; i < fields; ++i)
      for (size_t j = 0; j < fields; ++j)
        a.list.push_back(
            {p * fields + i, q * fields + j, weight * (i == j ? 2 + static_cast<double>(i) : 1)});
  };
  for (size_t p = 0; p < side * side; ++p) {
    couple(p, p, 4);
    for (const size_t step : {size_t{1}, side})
      if (p / step % side > 0) {
        couple(p, p - step, -1 - drift);
        couple(p - step, p, -1 + drift);
      }
  }
  return a;
}

// |b - A x| / |b|
inline double residual_of(const Entries &a, const Values &b, const Values &x) {
  const Values product = a.times(x);
  long double residual = 0, size = 0;
  for (size_t i = 0; i < b.size(); ++i) {
    residual += std::pow(static_cast<long double>(b[i]) - product[i], 2);
    size += std::pow(static_cast<long double>(b[i]), 2);
  }
  return static_cast<double>(std::sqrt(residual / size));
}

} // namespace test
