// <graft/products.h> on host data, and the pseudo-inverse.
#include "dense/products/gemm_tiles.hpp"

#include <graft/dense.h>

#include <gsl/gsl_blas.h>

#include "sparse/products.hpp"

using namespace test;

namespace {

template <class T>
void check_gemv() {
  const Random random(1);
  for (const auto &[rows, columns] :
       {std::pair<size_t, size_t>{1, 1}, {1, 9}, {7, 1}, {33, 65}, {301, 129}})
    for (const CBLAS_TRANSPOSE_t op : {CblasNoTrans, CblasTrans}) {
      const Entries a = full_matrix(random, rows, columns);
      Embedded<T> stored(a.dense(), columns, below(random, 4), below(random, 4));
      assert_multiplies<T>(
          random, a, op == CblasTrans, [&](T alpha, Embedded<T> &x, T beta, Embedded<T> &y) {
            return Api<T>::gemv(op, alpha, stored.matrix(), x.vector(), beta, y.vector());
          });
    }
}

START_TEST(gemv_takes_any_submatrix_and_stride) {
  check_gemv<float>();
  check_gemv<double>();
}
END_TEST

template <class T>
void check_symv(const Random &random, const Entries &a) {
  for (const CBLAS_UPLO_t triangle : {CblasLower, CblasUpper}) {
    Embedded<T> stored = triangle_of<T>(a, triangle, below(random, 4), below(random, 4));
    assert_multiplies<T>(random, a, false, [&](T alpha, Embedded<T> &x, T beta, Embedded<T> &y) {
      return Api<T>::symv(triangle, alpha, stored.matrix(), x.vector(), beta, y.vector());
    });
  }
}

START_TEST(symv_reads_one_triangle_of_any_submatrix) {
  const Random random(2);
  for (const size_t n : {1, 2, 3, 4, 5, 31, 33, 511, 512, 513, 1027}) {
    const Entries a = full_matrix(random, n, n, true);
    check_symv<float>(random, a);
    check_symv<double>(random, a);
  }
}
END_TEST

START_TEST(symv_gives_the_same_bits_on_any_number_of_threads) {
  const Random random(3);
  constexpr size_t n = 1301;
  const Padded a(n, n, random.normals(n * n)), x(n, 1, random.normals(n)), y(n, 1);
  Values first;
  for (const char *threads : {"1", "2", "3"}) {
    setenv("OMP_NUM_THREADS", threads, 1);
    ASSERT_OK(graft_dsymv(CblasUpper, 1, a, x.vector(), 0, y.vector()));
    first = first.empty() ? y.values() : first;
    ck_assert(y.values() == first);
  }
  unsetenv("OMP_NUM_THREADS");
}
END_TEST

START_TEST(a_zero_alpha_reads_no_factor) {
  const Padded a(2, 2, Values(4, NAN)), x(2, 1, {NAN, NAN}), y(2, 1, {1, 2});
  Padded c(2, 2, Values(4, NAN));
  ASSERT_OK(graft_dgemv(CblasNoTrans, 0, a, x.vector(), 3, y.vector()));
  ASSERT_OK(graft_dsymv(CblasLower, 0, a, x.vector(), 2, y.vector()));
  ck_assert(y.values() == Values({6, 12}));
  ASSERT_OK(graft_dgemm(CblasNoTrans, CblasNoTrans, 0, a, a, 0, c, nullptr));
  ck_assert(c.values() == Values(4, 0));
}
END_TEST

START_TEST(bad_products_are_refused) {
  Padded a(3, 2), square(3, 3, {1, 2, 3, 4, 5, 6, 7, 8, 9});
  const Padded two(2, 1), three(3, 1);
  ASSERT_REFUSED(graft_dgemv(CblasTrans, 1, a, two.vector(), 0, three.vector()),
                 GRAFT_SHAPE_MISMATCH, "x has 2 entries, expected 3");
  // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): a C caller can mix them up
  const auto wrong_op = static_cast<CBLAS_TRANSPOSE_t>(CblasLower);
  ASSERT_REFUSED(graft_dgemv(wrong_op, 1, a, two.vector(), 0, three.vector()),
                 GRAFT_INVALID_ARGUMENT, "op is 122");
  ASSERT_REFUSED(graft_dsymv(CblasLower, 1, a, two.vector(), 0, three.vector()),
                 GRAFT_SHAPE_MISMATCH, "expected a square matrix");
  ASSERT_REFUSED(graft_dsymv(CblasLower, 1, nullptr, two.vector(), 0, two.vector()),
                 GRAFT_INVALID_ARGUMENT, "a is NULL");
  ASSERT_REFUSED(graft_dsymv(CblasLower, 1, square, three.vector(), 0, three.vector()),
                 GRAFT_INVALID_ARGUMENT, "y overlaps x");
  ASSERT_REFUSED(graft_dgemm(CblasNoTrans, CblasNoTrans, 1, a, a, 0, square, nullptr),
                 GRAFT_SHAPE_MISMATCH, "has 2 columns, but op_b(b) has 3 rows");
  ASSERT_REFUSED(graft_dgemm(CblasNoTrans, CblasNoTrans, 1, square, a, 0, a, nullptr),
                 GRAFT_INVALID_ARGUMENT, "c overlaps b");
  ASSERT_REFUSED(graft_product_options_set_memory_limit(Options(), 100), GRAFT_INVALID_ARGUMENT,
                 "at least 65536");

  // Two columns of one matrix share no entry.
  const Padded identity(3, 3, scaled_identity(3, 1));
  gsl_vector_view first = gsl_matrix_column(square, 0), last = gsl_matrix_column(square, 2);
  ASSERT_REFUSED(graft_dgemv(CblasNoTrans, 1, square, &first.vector, 0, &last.vector),
                 GRAFT_INVALID_ARGUMENT, "y overlaps a");
  ASSERT_OK(graft_dgemv(CblasNoTrans, 1, identity, &first.vector, 0, &last.vector));
  ck_assert(square.values() == Values({1, 2, 1, 4, 5, 4, 7, 8, 7}));
}
END_TEST

START_TEST(gemm_works_under_any_memory_limit_on_any_list) {
  const Random random(4);
  for (size_t turn = 0; turn < 16; ++turn) {
    const size_t rows = 1 + below(random, 150), columns = 1 + below(random, 150),
                 depth = 1 + below(random, 150);
    const CBLAS_TRANSPOSE_t op_a = turn % 2 == 0 ? CblasNoTrans : CblasTrans,
                            op_b = turn % 4 < 2 ? CblasNoTrans : CblasTrans;
    const auto factor = [&](CBLAS_TRANSPOSE_t op, size_t height, size_t width) {
      return Padded(op == CblasTrans ? width : height, op == CblasTrans ? height : width,
                    whole_numbers(random, height * width));
    };
    const Padded a = factor(op_a, rows, depth), b = factor(op_b, depth, columns);
    const double beta = turn % 3 == 0 ? 0 : -2;
    Padded expected = factor(CblasNoTrans, rows, columns);
    Padded c(rows, columns, beta == 0 ? Values(rows * columns, NAN) : expected.values());
    gsl_blas_dgemm(op_a, op_b, 3, a, b, beta, expected);
    const size_t parts = turn / 4;
    const Options options(0, parts);
    ASSERT_OK(graft_product_options_set_memory_limit(
        options, turn % 5 == 4 ? 0 : 65536 * std::max<size_t>(parts, 1)));
    ASSERT_OK(graft_dgemm(op_a, op_b, 3, a, b, beta, c, options));
    ck_assert(c.values() == expected.values() && c.is_padding_intact());
  }
}
END_TEST

START_TEST(gemm_tiles_keep_to_the_limit) {
  const Random random(5);
  const auto any = [&](double most) {
    return static_cast<size_t>(std::pow(most, gsl_rng_uniform(random)));
  };
  for (int turn = 0; turn < 500; ++turn) {
    const size_t rows = any(2e5), columns = any(2e5), depth = any(2e5),
                 bytes = graft::least_gemm_memory * any(1e6);
    const graft::GemmTiles tiles = graft::choose_gemm_tiles(rows, columns, depth, any(9), bytes);
    ck_assert(tiles.bytes() <= bytes && std::min({tiles.height, tiles.width, tiles.depth}) >= 1);
  }
  const graft::GemmTiles quarter =
      graft::choose_gemm_tiles(32768, 32768, 32768, 1, size_t{6} << 30);
  ck_assert(quarter.height == 16384 && quarter.width == 16384);
}
END_TEST

// H diag(values) H, for the reflection H in a random direction.
Values with_eigenvalues(unsigned long seed, const Values &values) {
  const size_t n = values.size();
  const Values v = Random(seed).normals(n);
  const double scale = 2 / std::inner_product(v.begin(), v.end(), v.begin(), 0.0);
  double form = 0;
  for (size_t k = 0; k < n; ++k)
    form += values[k] * v[k] * v[k];
  Values a(n * n);
  for (size_t i = 0; i < n; ++i)
    for (size_t j = 0; j < n; ++j)
      a[i * n + j] =
          (i == j ? values[i] : 0) + scale * v[i] * v[j] * (scale * form - values[i] - values[j]);
  return a;
}

START_TEST(the_pseudo_inverse_inverts_the_eigenvalues_above_the_cut_off) {
  Values many(is_on_gpu() ? 1100 : 90, 0);
  std::iota(many.begin(), many.end() - 20, 1);
  struct Case {
    Values values;
    double cutoff;
    size_t rank;
  };
  for (const auto &[values, cutoff, expected_rank] :
       {Case{{4}, 0, 1}, Case{{0, 0, 0}, 0, 0}, Case{{5, -2, 0, 1e-5, -1e-5}, 1e-4, 2},
        Case{{-1, -3, 0}, 1e-12, 2}, Case{many, 0, many.size() - 20}}) {
    const size_t n = values.size();
    Values inverted = values;
    for (double &value : inverted)
      value = std::fabs(value) > 1e-3 ? 1 / value : 0;
    Padded a(n, n, with_eigenvalues(6, values));
    for (size_t i = 0; i < n; ++i)
      std::fill_n(&a(i, i) + 1, n - 1 - i, NAN);
    size_t rank = 0;
    ASSERT_OK(graft_pseudo_invert(a, cutoff, a, &rank));
    ck_assert_uint_eq(rank, expected_rank);
    ASSERT_NEAR(largest_difference(a.values(), with_eigenvalues(6, inverted)), 0, 1e-11);
    ck_assert(a.is_padding_intact() && a(0, n - 1) == a(n - 1, 0));
  }
}
END_TEST

// Rounding the entries moves an eigenvalue by about 1e-16, unless the matrix is diagonal.
START_TEST(an_eigenvalue_without_six_digits_is_a_warning) {
  size_t rank = 0;
  Padded inverse(4, 4);
  const Padded a(4, 4, with_eigenvalues(6, {1, 0.5, 2, 1e-13}));
  ASSERT_REFUSED(graft_pseudo_invert(a, 0, inverse, &rank), GRAFT_INACCURATE, "pseudo-inverse");
  ck_assert_uint_eq(rank, 4);
  ASSERT_NEAR(largest_difference(inverse.values(), with_eigenvalues(6, {1, 2, 0.5, 1e13})), 0,
              1e11);
  ASSERT_OK(graft_pseudo_invert(a, 1e-9, inverse, &rank));
  Padded diagonal(2, 2, {1, 0, 0, 1e-13});
  ASSERT_OK(graft_pseudo_invert(diagonal, 0, diagonal, &rank));
  ASSERT_NEAR(diagonal(1, 1), 1e13, 1);
}
END_TEST

START_TEST(a_failed_pseudo_inverse_leaves_the_result) {
  Padded inverse(2, 2, {1, 2, 3, 4});
  ASSERT_REFUSED(graft_pseudo_invert(Padded(2, 2, {1, 0, NAN, 1}), 0, inverse, nullptr),
                 GRAFT_NOT_FINITE, "a is NaN in row 1, column 0");
  ASSERT_REFUSED(graft_pseudo_invert(Padded(2, 2), -1, inverse, nullptr), GRAFT_INVALID_ARGUMENT,
                 "the cut-off is -1");
  ASSERT_REFUSED(graft_pseudo_invert(Padded(2, 2, scaled_identity(2, 1e-310)), 0, inverse, nullptr),
                 GRAFT_NUMERICAL_FAILURE, "overflows");
  ck_assert(inverse.values() == Values({1, 2, 3, 4}));
}
END_TEST

const Registration products(
    {"products",
     on_both,
     {gemv_takes_any_submatrix_and_stride, symv_reads_one_triangle_of_any_submatrix,
      symv_gives_the_same_bits_on_any_number_of_threads, a_zero_alpha_reads_no_factor,
      bad_products_are_refused, gemm_works_under_any_memory_limit_on_any_list,
      gemm_tiles_keep_to_the_limit, the_pseudo_inverse_inverts_the_eigenvalues_above_the_cut_off,
      an_eigenvalue_without_six_digits_is_a_warning, a_failed_pseudo_inverse_leaves_the_result}});

} // namespace
