#include <graft/linalg.hpp>

#include <gsl/gsl_blas.h>

#include "support/executor.hpp"

using namespace graft;
using namespace test;

namespace {

// A copy on the executor, with a padded stride.
class Resident {
public:
  Resident(Exec &exec, const Padded &host)
      : exec_(exec), view_(buffer_.matrix(host.rows(), host.columns() + 5)
                               .block(0, 1, host.rows(), host.columns())) {
    const gsl_matrix *from = host;
    exec.copy(ConstMatrix(from->data, from->size1, from->size2, from->tda), view_);
    exec.synchronize();
  }

  Matrix view() const { return view_; }
  Padded host() const { return {view_.rows, view_.columns, to_host(exec_, view_)}; }
  double distance(const Padded &other) const {
    return largest_difference(host().values(), other.values());
  }

private:
  Exec &exec_;
  Buffer<Exec> buffer_;
  Matrix view_;
};

Padded random_matrix(size_t rows, size_t columns) {
  return {rows, columns, Random(rows * 100 + columns).normals(rows * columns)};
}

Padded product(CBLAS_TRANSPOSE_t left, const Padded &a, CBLAS_TRANSPOSE_t right, const Padded &b) {
  Padded c(left == CblasTrans ? a.columns() : a.rows(),
           right == CblasTrans ? b.rows() : b.columns());
  gsl_blas_dgemm(left, right, 1, a, b, 0, c);
  return c;
}

START_TEST(loops_visit_every_index_once) {
  Exec exec;
  Buffer<Exec> entries;
  Buffer<Exec> sums;
  for (const auto &shape : {std::pair<size_t, size_t>{1, 1}, {70001, 3}, {5, 1029}}) {
    const Matrix a = entries.matrix(shape.first, shape.second);
    double *totals = sums.reserve(a.rows + a.columns);
    fill(exec, a, 0.0);
    exec.for_each(a.rows, a.columns,
                  [=] GRAFT_HOST_DEVICE(size_t i, size_t j) { a(i, j) += double(i + j); });
    exec.sum_columns(a.rows, a.columns, totals,
                     [=] GRAFT_HOST_DEVICE(size_t i, size_t j) { return a(i, j); });
    exec.for_each_team(a.rows, [=] GRAFT_HOST_DEVICE(Exec::Team team, size_t i) {
      const double sum = team.sum(int(a.columns), [&](int j) { return a(i, j); });
      if (team.is_leader())
        totals[a.columns + i] = sum;
    });
    const double twice = exec.reduce(a.rows + a.columns, 0.0, Plus{},
                                     [=] GRAFT_HOST_DEVICE(size_t k) { return totals[k]; });
    ASSERT_NEAR(twice, double(a.rows * a.columns * (a.rows + a.columns - 2)), 0);
  }
}
END_TEST

START_TEST(products_agree_with_gsl) {
  Exec exec;
  const Padded a = random_matrix(7, 5);
  const Padded b = random_matrix(7, 11);
  const Resident c(exec, Padded(5, 11));
  multiply(exec, transposed(Resident(exec, a).view()), Resident(exec, b).view(), c.view());
  ASSERT_NEAR(c.distance(product(CblasTrans, a, CblasNoTrans, b)), 0, 1e-13);

  const Padded square = random_matrix(7, 7);
  const Resident lower(exec, square);
  for (const CBLAS_TRANSPOSE_t operation : {CblasNoTrans, CblasTrans}) {
    const Operand operand(lower.view(), operation == CblasTrans);
    const Resident result(exec, Padded(7, 11));
    Padded expected = b;
    gsl_blas_dtrmm(CblasLeft, CblasLower, operation, CblasNonUnit, 1, square, expected);
    multiply_lower(exec, 1, operand, Resident(exec, b).view(), result.view());
    ASSERT_NEAR(result.distance(expected), 0, 1e-13);
    solve_lower(exec, operand, result.view());
    ASSERT_NEAR(result.distance(b), 0, 1e-9);
  }
}
END_TEST

START_TEST(factors_rebuild_their_matrix) {
  Exec exec;
  const Padded wide = random_matrix(9, 13);
  const Padded gram = product(CblasNoTrans, wide, CblasTrans, wide);
  const Resident by_cholesky(exec, gram);
  const Resident by_lq(exec, wide);
  ck_assert_int_eq(factor_cholesky(exec, by_cholesky.view()), 0);
  factor_lq(exec, by_lq.view());
  for (const Resident *factor : {&by_cholesky, &by_lq}) {
    clear_upper_triangle(exec, factor->view());
    const Padded rebuilt = product(CblasNoTrans, factor->host(), CblasTrans, factor->host());
    ASSERT_NEAR(largest_difference(rebuilt.values(), gram.values()), 0, 1e-12);
  }

  const Resident vectors(exec, gram);
  const Resident values(exec, Padded(1, 9));
  diagonalise(exec, vectors.view(), values.view().data);
  Padded scaled = vectors.host();
  for (size_t k = 0; k < 81; ++k)
    scaled(k / 9, k % 9) *= values.host()(0, k / 9);
  const Padded rebuilt = product(CblasTrans, vectors.host(), CblasNoTrans, scaled);
  ASSERT_NEAR(largest_difference(rebuilt.values(), gram.values()), 0, 1e-12);
}
END_TEST

// Without refinement, which would hide an error.
START_TEST(cholesky_factors_solve_at_every_size) {
  Exec exec;
  for (const size_t n : {1, 2, 7, 48, 49, 70})
    for (const size_t sides : {1, 3}) {
      const Padded wide = random_matrix(n, 2 * n + 8);
      const Padded gram = product(CblasNoTrans, wide, CblasTrans, wide);
      const Padded x = random_matrix(sides, n);
      const Resident lower(exec, gram);
      const Resident rows(exec, product(CblasNoTrans, x, CblasNoTrans, gram));
      ck_assert_int_eq(factor_cholesky(exec, lower.view()), 0);
      solve_cholesky(exec, lower.view(), rows.view());
      ASSERT_NEAR(rows.distance(x), 0, 1e-11);
    }
}
END_TEST

const Registration group({"primitives",
                          on_this_executor,
                          {loops_visit_every_index_once, products_agree_with_gsl,
                           factors_rebuild_their_matrix, cholesky_factors_solve_at_every_size}});

} // namespace
