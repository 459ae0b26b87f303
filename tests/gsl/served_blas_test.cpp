// The shim's gsl_blas_* routines beside GSL's.
#include <cfenv>
#include <utility>

#include "gsl/beside_gsl.hpp"

using namespace test;

namespace {

constexpr std::array ops{CblasNoTrans, CblasTrans};
constexpr std::array sides{CblasLeft, CblasRight};
constexpr std::array triangles{CblasLower, CblasUpper};
constexpr std::array diagonals{CblasNonUnit, CblasUnit};

// A matrix that op turns into rows x columns.
Padded operand(const Random &random, int op, size_t rows, size_t columns) {
  return op == CblasNoTrans ? random_matrix(random, rows, columns)
                            : random_matrix(random, columns, rows);
}

// With beta = 0, what the result held must not matter.
std::vector<double> old_values(const Random &random, double beta, size_t count) {
  return beta == 0 ? std::vector<double>(count, NAN) : random.normals(count);
}

START_TEST(matrices_times_vectors) {
  const Random r(1);
  for (const double beta : {0.0, 1.0, -0.3}) {
    for (const auto op : ops)
      for (const auto &[m, n] : {std::pair<size_t, size_t>(37, 53), {1, 1100}, {1100, 1}})
        assert_as_gsl(BOTH(gsl_blas_dgemv), by_graft, op, 0.7, operand(r, op, m, n),
                      Strided(r.normals(n)), beta, Strided(old_values(r, beta, m)));
    for (const auto triangle : triangles)
      assert_as_gsl(BOTH(gsl_blas_dsymv), by_graft, triangle, 0.7, random_triangle(r, 41, triangle),
                    Strided(r.normals(41)), beta, Strided(old_values(r, beta, 41)));
  }
}
END_TEST

START_TEST(triangles_and_vectors) {
  const Random r(2);
  for (const size_t n : {33, 601})
    for (const auto triangle : triangles)
      for (const auto diagonal : diagonals) {
        const Padded a = random_triangle(r, n, triangle, diagonal);
        for (const auto op : ops)
          for (const auto twins : {BOTH(gsl_blas_dtrmv), BOTH(gsl_blas_dtrsv)})
            assert_as_gsl(twins, by_graft, triangle, op, diagonal, a, Strided(r.normals(n)));
      }
}
END_TEST

START_TEST(outer_products) {
  const Random r(3);
  for (const auto &[m, n] : {std::pair<size_t, size_t>(37, 53), {1, 1100}, {1100, 1}})
    assert_as_gsl(BOTH(gsl_blas_dger), by_graft, -1.5, Strided(r.normals(m)), Strided(r.normals(n)),
                  random_matrix(r, m, n));
  for (const auto triangle : triangles) {
    const Strided x(r.normals(45)), y(r.normals(45));
    assert_as_gsl(BOTH(gsl_blas_dsyr), by_graft, triangle, 0.4, x, random_matrix(r, 45, 45));
    assert_as_gsl(BOTH(gsl_blas_dsyr2), by_graft, triangle, 0.4, x, y, random_matrix(r, 45, 45));
  }
}
END_TEST

// Those with a single row, column or term take other paths.
constexpr std::array<std::array<size_t, 3>, 4> shapes{
    {{19, 23, 29}, {1, 70, 71}, {70, 1, 71}, {70, 71, 1}}};

START_TEST(general_and_symmetric_products) {
  const Random r(4);
  for (const double beta : {0.0, 1.0, -0.3})
    for (const auto &[m, n, k] : shapes) {
      const Padded c(m, n, old_values(r, beta, m * n));
      for (const auto op_a : ops)
        for (const auto op_b : ops)
          assert_as_gsl(BOTH(gsl_blas_dgemm), by_graft, op_a, op_b, 0.7, operand(r, op_a, m, k),
                        operand(r, op_b, k, n), beta, c);
      for (const auto side : sides)
        for (const auto triangle : triangles)
          if (const size_t order = side == CblasLeft ? m : n; order > 1)
            assert_as_gsl(BOTH(gsl_blas_dsymm), by_graft, side, triangle, 0.7,
                          random_triangle(r, order, triangle), random_matrix(r, m, n), beta, c);
    }
}
END_TEST

START_TEST(rank_updates_keep_the_other_triangle) {
  const Random r(5);
  for (const double beta : {0.0, 1.0, -0.3})
    for (const auto &[n, k] : {std::pair<size_t, size_t>(21, 13), {70, 1}, {1, 5000}})
      for (const auto triangle : triangles)
        for (const auto op : ops) {
          const Padded a = operand(r, op, n, k), b = operand(r, op, n, k);
          const Padded c(n, n, old_values(r, beta, n * n));
          assert_as_gsl(BOTH(gsl_blas_dsyrk), by_graft, triangle, op, 0.7, a, beta, c);
          assert_as_gsl(BOTH(gsl_blas_dsyr2k), by_graft, triangle, op, 0.7, a, b, beta, c);
        }
}
END_TEST

// Not beside GSL, since gslcblas mixes up the strides here.
START_TEST(a_transposed_rank_2k_update_has_three_strides) {
  constexpr size_t n = 20, k = 30;
  const Random r(10);
  Padded a = random_matrix(r, k, n + 5), b = random_matrix(r, k, n + 9), c(n, n);
  const gsl_matrix left = gsl_matrix_submatrix(a, 0, 0, k, n).matrix,
                   right = gsl_matrix_submatrix(b, 0, 0, k, n).matrix;
  __wrap_gsl_blas_dsyr2k(CblasUpper, CblasTrans, 1, &left, &right, 0, c);
  for (size_t i = 0; i < n; ++i)
    for (size_t j = 0; j < n; ++j) {
      double sum = 0;
      for (size_t l = 0; l < k && j >= i; ++l)
        sum += a(l, i) * b(l, j) + b(l, i) * a(l, j);
      ASSERT_NEAR(c(i, j), sum, 1e-12);
    }
}
END_TEST

START_TEST(triangles_and_matrices) {
  const Random r(6);
  for (const auto &[order, other] : {std::pair<size_t, size_t>(23, 19), {70, 1}, {1, 5000}})
    for (const auto side : sides)
      for (const auto triangle : triangles)
        for (const auto diagonal : diagonals) {
          const Padded a = random_triangle(r, order, triangle, diagonal);
          const Padded b = operand(r, side == CblasLeft ? CblasNoTrans : CblasTrans, order, other);
          for (const auto op : ops)
            for (const double alpha : {1.0, -0.6})
              for (const auto twins : {BOTH(gsl_blas_dtrmm), BOTH(gsl_blas_dtrsm)})
                assert_as_gsl(twins, by_graft, side, triangle, op, diagonal, alpha, a, b);
        }
}
END_TEST

START_TEST(wrong_sizes_reach_the_handler) {
  const Random r(7);
  const Padded square = random_matrix(r, 40, 40), wide = random_matrix(r, 40, 41);
  const Strided x(r.normals(40)), longer(r.normals(41));
  const auto plain = CblasNoTrans;
  const auto lower = CblasLower;
  assert_refused(BOTH(gsl_blas_dgemv), plain, 1.0, wide, x, 0.0, x);
  assert_refused(BOTH(gsl_blas_dgemv), CblasTrans, 1.0, wide, x, 0.0, x);
  assert_refused(BOTH(gsl_blas_dgemv), CblasConjTrans, 1.0, square, x, 0.0, x);
  assert_refused(BOTH(gsl_blas_dsymv), lower, 1.0, wide, longer, 0.0, x);
  assert_refused(BOTH(gsl_blas_dsymv), lower, 1.0, square, longer, 0.0, x);
  assert_refused(BOTH(gsl_blas_dger), 1.0, longer, x, wide);
  assert_refused(BOTH(gsl_blas_dsyr), lower, 1.0, x, wide);
  assert_refused(BOTH(gsl_blas_dsyr2), lower, 1.0, x, longer, square);
  assert_refused(BOTH(gsl_blas_dgemm), plain, plain, 1.0, wide, square, 0.0, square);
  assert_refused(BOTH(gsl_blas_dgemm), plain, plain, 1.0, square, square, 0.0, wide);
  assert_refused(BOTH(gsl_blas_dsymm), CblasRight, lower, 1.0, square, wide, 0.0, wide);
  assert_refused(BOTH(gsl_blas_dsyrk), lower, CblasTrans, 1.0, wide, 0.0, square);
  assert_refused(BOTH(gsl_blas_dsyr2k), lower, plain, 1.0, wide, square, 0.0, square);
  for (const auto twins : {BOTH(gsl_blas_dtrmv), BOTH(gsl_blas_dtrsv)}) {
    assert_refused(twins, lower, plain, CblasNonUnit, wide, x);
    assert_refused(twins, lower, plain, CblasNonUnit, square, longer);
  }
  for (const auto twins : {BOTH(gsl_blas_dtrmm), BOTH(gsl_blas_dtrsm)}) {
    assert_refused(twins, CblasLeft, lower, plain, CblasNonUnit, 1.0, wide, square);
    assert_refused(twins, CblasRight, lower, plain, CblasNonUnit, 1.0, square, wide);
  }
}
END_TEST

START_TEST(odd_values_are_left_to_gsl) {
  const Random r(8);
  const Padded b = random_matrix(r, 40, 40);
  Padded a = random_triangle(r, 40, CblasLower);
  assert_as_gsl(BOTH(gsl_blas_dgemm), by_gsl, CblasNoTrans, CblasNoTrans, 0.0, b, b, 2.0, b);
  assert_as_gsl(BOTH(gsl_blas_dgemm), by_gsl, CblasConjTrans, CblasNoTrans, 1.0, b, b, 2.0, b);
  for (const double divisor : {0.0, 1e-310}) {
    a(17, 17) = divisor;
    assert_as_gsl(BOTH(gsl_blas_dtrsv), by_gsl, CblasLower, CblasNoTrans, CblasNonUnit, a,
                  Strided(r.normals(40)));
    assert_as_gsl(BOTH(gsl_blas_dtrsm), by_gsl, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit,
                  1.0, a, b);
  }
}
END_TEST

// Libraries differ on which zeros they skip.
START_TEST(zero_times_nan_is_as_in_gsl) {
  constexpr size_t n = 40;
  const Random r(11);
  const Padded zeros(n, n, std::vector<double>(n * n, 0)), c = random_matrix(r, n, n);
  const Strided none(std::vector<double>(n, 0)), y(r.normals(n));
  for (const double entry : {NAN, INFINITY})
    for (const auto op : ops) {
      const Padded odd = random_triangle(r, n, CblasUpper), whole = random_matrix(r, n, n);
      const Strided x(r.normals(n));
      odd(3, 20) = whole(3, 20) = x(7, 0) = entry;
      assert_as_gsl(BOTH(gsl_blas_dgemv), by_gsl, op, 1.0, whole, none, 1.0, y);
      assert_as_gsl(BOTH(gsl_blas_dgemv), by_graft, op, 1.0, whole, y, 1.0, y);
      assert_as_gsl(BOTH(gsl_blas_dger), by_gsl, 1.0, none, x, c);
      assert_as_gsl(BOTH(gsl_blas_dger), by_gsl, 1.0, x, none, c);
      assert_as_gsl(BOTH(gsl_blas_dtrsv), by_gsl, CblasUpper, op, CblasUnit, odd, none);
      assert_as_gsl(BOTH(gsl_blas_dgemm), by_gsl, op, CblasNoTrans, 1.0, zeros, whole, 0.0, c);
      assert_as_gsl(BOTH(gsl_blas_dgemm), by_gsl, op, CblasNoTrans, 1.0, whole, zeros, 0.0, c);
      assert_as_gsl(BOTH(gsl_blas_dsyrk), by_gsl, CblasUpper, op, 1.0, whole, 0.0, c);
      assert_as_gsl(BOTH(gsl_blas_dtrmm), by_gsl, CblasLeft, CblasLower, op, CblasUnit, 1.0, c,
                    whole);
    }
}
END_TEST

// Blocks of one matrix are served exactly when the result shares no entry with an input.
START_TEST(a_result_that_overlaps_an_input_is_left_to_gsl) {
  constexpr size_t n = 33, whole = 80;
  const Random r(9);
  Padded parent = random_matrix(r, whole, whole), b = random_matrix(r, n, n);
  const auto corner = [&] { return gsl_rng_uniform_int(r, whole - n + 1); };
  const auto meet = [](size_t first, size_t second, size_t length) {
    return second < first + n && first < second + length;
  };
  for (int trial = 0; trial < 100; ++trial) {
    const size_t i = corner(), j = corner(), k = corner(), l = corner();
    const gsl_matrix a = gsl_matrix_submatrix(parent, i, j, n, n).matrix;
    gsl_matrix c = gsl_matrix_submatrix(parent, k, l, n, n).matrix;
    gsl_vector row = gsl_matrix_row(&c, 0).vector, column = gsl_matrix_column(&c, 0).vector;
    const auto was_left = [] { return std::exchange(calls_left_to_gsl, 0) == 1; };
    calls_left_to_gsl = 0;
    __wrap_gsl_blas_dgemm(CblasNoTrans, CblasNoTrans, 1e-3, &a, b, 1, &c);
    ck_assert(was_left() == (meet(i, k, n) && meet(j, l, n)));
    __wrap_gsl_blas_dgemv(CblasNoTrans, 1e-3, &a, b.vector(), 1, &row);
    ck_assert(was_left() == (meet(i, k, 1) && meet(j, l, n)));
    __wrap_gsl_blas_dgemv(CblasNoTrans, 1e-3, &a, b.vector(), 1, &column);
    ck_assert(was_left() == (meet(i, k, n) && meet(j, l, 1)));
  }
}
END_TEST

START_TEST(a_programs_floating_point_traps_are_kept_and_not_sprung) {
  Padded a(20, 20, std::vector(400, 1e300)), c(20, 20);
  std::feclearexcept(FE_ALL_EXCEPT);
  feenableexcept(FE_OVERFLOW);
  const int before = fegetexcept();
  __wrap_gsl_blas_dgemm(CblasNoTrans, CblasNoTrans, 1, a, a, 0, c);
  ck_assert_int_eq(fedisableexcept(FE_ALL_EXCEPT), before);
  ck_assert(std::isinf(c(19, 19)));
}
END_TEST

const Registration group(
    {"served-blas",
     on_both,
     {matrices_times_vectors, triangles_and_vectors, outer_products, general_and_symmetric_products,
      rank_updates_keep_the_other_triangle, a_transposed_rank_2k_update_has_three_strides,
      triangles_and_matrices, wrong_sizes_reach_the_handler, odd_values_are_left_to_gsl,
      zero_times_nan_is_as_in_gsl, a_result_that_overlaps_an_input_is_left_to_gsl,
      a_programs_floating_point_traps_are_kept_and_not_sprung}});

} // namespace
