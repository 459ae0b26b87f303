// The shim's factorisations beside GSL's.
#include <future>

#include "gsl/beside_gsl.hpp"

using namespace test;

namespace {

constexpr std::array<size_t, 4> sizes{32, 33, 67, 131};

// Well conditioned, and in need of row exchanges.
Padded shuffled_matrix(const Random &random, size_t n) {
  Padded a = random_matrix(random, n, n);
  std::vector<size_t> columns = Order(n).indices;
  gsl_ran_shuffle(random, columns.data(), n, sizeof columns[0]);
  for (size_t i = 0; i < n; ++i)
    a(i, columns[i]) += 3 * std::sqrt(n);
  return a;
}

START_TEST(lu_has_gsls_layout_permutation_and_sign) {
  const Random r(1);
  for (const size_t n : sizes) {
    assert_as_gsl(BOTH(gsl_linalg_LU_decomp), by_graft, random_matrix(r, n, n), Order(n), Sign());
    Padded lu = shuffled_matrix(r, n);
    Order order(n);
    gsl_linalg_LU_decomp(lu, order, Sign());
    const Strided b(r.normals(n)), x(std::vector<double>(n, NAN));
    assert_as_gsl(BOTH(gsl_linalg_LU_solve), by_graft, lu, order, b, x);
    assert_as_gsl(BOTH(gsl_linalg_LU_svx), by_graft, lu, order, b);
    assert_as_gsl(BOTH(gsl_linalg_LU_invert), by_graft, lu, order,
                  Padded(n, n, std::vector<double>(n * n, NAN)));
  }
}
END_TEST

START_TEST(rows_of_any_scale_are_served) {
  const Random r(2);
  Padded a = shuffled_matrix(r, 60);
  for (size_t i = 0; i < 60; ++i)
    for (size_t j = 0; j < 60; ++j)
      a(i, j) *= std::pow(10, 3 * static_cast<int>(i * 7 % 60) - 150);
  assert_as_gsl(BOTH(gsl_linalg_LU_decomp), by_graft, a, Order(60), Sign());
}
END_TEST

// The CPU's LU of a small matrix passes over zeros. The last size is LAPACK's.
START_TEST(matrices_with_many_zeros_are_served) {
  const Random r(17);
  for (const size_t n : {32, 45, 100, 257, 641})
    for (const size_t band : {1, 9, 20}) {
      const Padded a = random_matrix(r, n, n);
      for (size_t i = 0; i < n; ++i)
        for (size_t j = 0; j < n; ++j)
          if (std::max(i, j) - std::min(i, j) > band)
            a(i, j) = 0;
          else if (j == (i ^ 1) || (i == n - 1 && j == i && n % 2 == 1))
            a(i, j) += 20;
      assert_as_gsl(BOTH(gsl_linalg_LU_decomp), by_graft, a, Order(n), Sign());
    }
}
END_TEST

START_TEST(an_entry_that_is_not_finite_is_found_anywhere) {
  constexpr size_t n = 37;
  const Random r(18);
  for (const double entry : {NAN, INFINITY, -INFINITY})
    for (size_t i = 0; i < n; i += 9)
      for (size_t j = 0; j < n; j += 9) {
        const Padded a = shuffled_matrix(r, n), lower = random_triangle(r, n, CblasLower);
        a(i, j) = lower(std::max(i, j), std::min(i, j)) = entry;
        assert_as_gsl(BOTH(gsl_linalg_LU_decomp), by_gsl, a, Order(n), Sign());
        assert_as_gsl(BOTH(gsl_linalg_cholesky_decomp1), by_gsl, lower);
      }
}
END_TEST

START_TEST(ties_in_the_first_column_are_served) {
  const Padded a = shuffled_matrix(Random(16), 60);
  for (size_t i = 0; i < 60; ++i)
    a(i, 0) = i < 5 ? 0.5 : 1;
  assert_as_gsl(BOTH(gsl_linalg_LU_decomp), by_graft, a, Order(60), Sign());
}
END_TEST

START_TEST(results_may_replace_their_inputs) {
  const Random r(3);
  Padded lu = shuffled_matrix(r, 50), inverse(50, 50);
  Order order(50);
  const Strided b(r.normals(50)), x(r.normals(50));
  gsl_linalg_LU_decomp(lu, order, Sign());
  gsl_linalg_LU_solve(lu, order, b, x);
  gsl_linalg_LU_invert(lu, order, inverse);
  calls_left_to_gsl = 0;
  ck_assert(__wrap_gsl_linalg_LU_solve(lu, order, b, b) +
                __wrap_gsl_linalg_LU_invert(lu, order, lu) ==
            0);
  ck_assert_int_eq(calls_left_to_gsl, 0);
  assert_alike("LU_solve", by_graft, b, x);
  assert_alike("LU_invert", by_graft, lu, inverse);
}
END_TEST

START_TEST(cholesky_fills_both_triangles_as_gsl_does) {
  const Random r(4);
  for (const size_t n : sizes) {
    Padded a = random_triangle(r, n, CblasLower);
    assert_as_gsl(BOTH(gsl_linalg_cholesky_decomp), by_graft, a);
    assert_as_gsl(BOTH(gsl_linalg_cholesky_decomp1), by_graft, a);
    assert_as_gsl(BOTH(gsl_linalg_cholesky_solve), by_graft, a, Strided(r.normals(n)),
                  Strided(r.normals(n)));
    assert_as_gsl(BOTH(gsl_linalg_cholesky_invert), by_graft, a);
  }
}
END_TEST

// Past the sizes at which copies take threads and inverses take several panels on a GPU.
START_TEST(large_matrices_are_right) {
  const size_t n = is_on_gpu() ? 1100 : 400;
  const Random r(5);
  Padded lu = shuffled_matrix(r, n);
  const Padded lower = random_triangle(r, n, CblasLower);
  Order order(n);
  assert_as_gsl(BOTH(gsl_linalg_LU_decomp), by_graft, lu, order, Sign());
  gsl_linalg_LU_decomp(lu, order, Sign());
  assert_as_gsl(BOTH(gsl_linalg_LU_svx), by_graft, lu, order, Strided(r.normals(n)));
  assert_as_gsl(BOTH(gsl_linalg_LU_invert), by_graft, lu, order, Padded(n, n));
  assert_as_gsl(BOTH(gsl_linalg_cholesky_decomp), by_graft, lower);
  assert_as_gsl(BOTH(gsl_linalg_cholesky_decomp1), by_graft, lower);
  assert_as_gsl(BOTH(gsl_linalg_cholesky_invert), by_graft, lower);
  assert_as_gsl(BOTH(gsl_blas_dgemm), by_graft, CblasTrans, CblasNoTrans, 1.0, lu, lu, 0.5, lu);
}
END_TEST

// A GPU has then sent some rows home, and must take them back.
START_TEST(a_late_failure_of_a_large_lu_leaves_the_input) {
  constexpr size_t n = 2101;
  const Random r(11);
  const Padded a = shuffled_matrix(r, n);
  assert_as_gsl(BOTH(gsl_linalg_LU_decomp), by_graft, a, Order(n), Sign());
  for (size_t i = 0; i < n; ++i)
    a(i, n - 5) = a(i, 7);
  assert_as_gsl(BOTH(gsl_linalg_LU_decomp), by_gsl, a, Order(n), Sign());
  a(n / 2, n - 1) = NAN;
  assert_as_gsl(BOTH(gsl_linalg_LU_decomp), by_gsl, a, Order(n), Sign());
}
END_TEST

START_TEST(a_large_cholesky_sends_its_triangles_apart) {
  constexpr size_t n = 2101;
  const Padded a = random_triangle(Random(12), n, CblasLower);
  for (const Doer doer : {by_graft, by_gsl}) {
    a(n - 3, n - 3) = doer == by_graft ? 2 : -2;
    assert_as_gsl(BOTH(gsl_linalg_cholesky_decomp), doer, a);
    assert_as_gsl(BOTH(gsl_linalg_cholesky_decomp1), doer, a);
  }
  a(n - 3, n - 3) = 2;
  a(n - 1, 5) = NAN;
  assert_as_gsl(BOTH(gsl_linalg_cholesky_decomp1), by_gsl, a);
}
END_TEST

START_TEST(singular_matrices_are_left_to_gsl) {
  constexpr size_t n = 70;
  const Random r(6);
  for (const size_t rows : {n, size_t{641}})
    for (const double entry : std::vector<double>{0, 1, NAN, INFINITY}) {
      Padded a = random_matrix(r, rows, rows);
      for (size_t j = 0; j < rows; ++j) // a zero row, a repeated one, or a single bad entry
        a(41, j) = entry == 1 ? a(3, j) : entry == 0 || j == 9 ? entry : a(41, j);
      assert_as_gsl(BOTH(gsl_linalg_LU_decomp), by_gsl, a, Order(rows), Sign());
    }
  assert_as_gsl(BOTH(gsl_linalg_LU_decomp), by_gsl, Padded(n, n, std::vector(n * n, 1.0)), Order(n),
                Sign());

  Padded lu = shuffled_matrix(r, n);
  const Strided b(r.normals(n));
  lu(n - 1, n - 1) = 0;
  ASSERT_CONTAINS(assert_as_gsl(BOTH(gsl_linalg_LU_solve), by_gsl, lu, Order(n), b, b), "singular");
  ASSERT_CONTAINS(assert_as_gsl(BOTH(gsl_linalg_LU_svx), by_gsl, lu, Order(n), b), "singular");
  ASSERT_CONTAINS(assert_as_gsl(BOTH(gsl_linalg_LU_invert), by_gsl, lu, Order(n), lu), "singular");
  assert_as_gsl(BOTH(gsl_linalg_cholesky_solve), by_gsl, lu, b, b);
  assert_as_gsl(BOTH(gsl_linalg_cholesky_invert), by_gsl, lu);
}
END_TEST

START_TEST(indefinite_matrices_are_left_to_gsl) {
  constexpr size_t n = 70;
  const Random r(7);
  for (const auto twins : {BOTH(gsl_linalg_cholesky_decomp), BOTH(gsl_linalg_cholesky_decomp1)}) {
    Padded a = random_triangle(r, n, CblasLower);
    a(50, 50) = -1;
    ASSERT_CONTAINS(assert_as_gsl(twins, by_gsl, a), "not positive definite");
    a(50, 50) = 3;
    for (const double entry : {NAN, INFINITY}) {
      a(69, 2) = entry;
      assert_as_gsl(twins, by_gsl, a);
    }
    // With two equal rows, rounding alone decides whether GSL fails.
    for (int trial = 0; trial < 8; ++trial) {
      const Padded twice = random_triangle(r, n, CblasLower);
      for (size_t j = 0; j < n; ++j)
        twice(n - 1, j) = twice(n - 2, std::min(j, n - 2));
      assert_as_gsl(twins, by_gsl, twice);
    }
  }
}
END_TEST

START_TEST(other_shapes_are_left_to_gsl) {
  const Random r(8);
  const Padded square = shuffled_matrix(r, 40), wide = random_matrix(r, 40, 41),
               tall = random_matrix(r, 41, 40);
  const Strided x(r.normals(40)), longer(r.normals(41));
  const std::unique_ptr<gsl_eigen_symmv_workspace, void (*)(gsl_eigen_symmv_workspace *)> work(
      gsl_eigen_symmv_alloc(40), gsl_eigen_symmv_free);
  assert_as_gsl(BOTH(gsl_linalg_LU_decomp), by_gsl, wide, Order(40), Sign());
  assert_as_gsl(BOTH(gsl_linalg_LU_decomp), by_gsl, tall, Order(41), Sign());
  assert_refused(BOTH(gsl_linalg_LU_decomp), square, Order(41), Sign());
  assert_refused(BOTH(gsl_linalg_LU_solve), wide, Order(40), x, longer);
  assert_refused(BOTH(gsl_linalg_LU_solve), square, Order(41), x, x);
  assert_refused(BOTH(gsl_linalg_LU_solve), square, Order(40), longer, x);
  assert_refused(BOTH(gsl_linalg_LU_solve), square, Order(40), x, longer);
  assert_refused(BOTH(gsl_linalg_LU_svx), tall, Order(41), longer);
  assert_refused(BOTH(gsl_linalg_LU_invert), wide, Order(40), wide);
  assert_refused(BOTH(gsl_linalg_LU_invert), square, Order(40), wide);
  for (const auto twins : {BOTH(gsl_linalg_cholesky_decomp), BOTH(gsl_linalg_cholesky_decomp1),
                           BOTH(gsl_linalg_cholesky_invert)})
    assert_refused(twins, tall);
  assert_refused(BOTH(gsl_linalg_cholesky_solve), wide, x, x);
  assert_refused(BOTH(gsl_linalg_cholesky_solve), square, longer, x);
  assert_refused(BOTH(gsl_eigen_symmv), wide, x, square, work.get());
  assert_refused(BOTH(gsl_eigen_symmv), square, longer, square, work.get());
  assert_refused(BOTH(gsl_eigen_symmv), square, x, tall, work.get());
}
END_TEST

START_TEST(eigenvectors_are_gsls_own) {
  const Random r(9);
  for (const size_t n : {8, 32, 131}) {
    gsl_eigen_symmv_workspace *work = gsl_eigen_symmv_alloc(n);
    assert_as_gsl(BOTH(gsl_eigen_symmv), by_gsl, random_triangle(r, n, CblasLower),
                  Strided(r.normals(n)), Padded(n, n), work);
    gsl_eigen_symmv_free(work);
  }
}
END_TEST

START_TEST(the_library_declines_eigenvectors) {
  using namespace graft;
  constexpr size_t n = 40;
  std::vector<double> a = Random(13).normals(n * n), vectors(n * n);
  const gsl::Call call{gsl::Routine::gsl_eigen_symmv, {}, 1, Matrix(a.data(), n, n), {}, 0,
                       Matrix(vectors.data(), n, n)};
  gsl::Cause cause{};
  ck_assert(graft_gsl_service(gsl::release_id)->serve(call, cause) == gsl::CallResult::declined);
}
END_TEST

void assert_same_pivots(Padded ours) {
  Padded theirs = ours;
  Order our_order(ours.rows()), their_order(ours.rows());
  Sign our_sign, their_sign;
  ck_assert_int_eq(__wrap_gsl_linalg_LU_decomp(ours, our_order, our_sign),
                   gsl_linalg_LU_decomp(theirs, their_order, their_sign));
  ck_assert(our_order.indices == their_order.indices && our_sign.value == their_sign.value);
}

// Signs and symmetric kernels give pivots that tie, and smooth kernels are barely definite.
START_TEST(rounding_decides_no_pivot_and_no_error) {
  const Random r(14);
  for (size_t trial = 0; trial < 150; ++trial) {
    const size_t n = 32 + trial % 50;
    const double width = 10 + static_cast<double>(trial) / 10;
    Padded signs(n, n), kernel(n, n);
    for (size_t i = 0; i < n; ++i)
      for (size_t j = 0; j < n; ++j) {
        signs(i, j) = std::copysign(1.0, r.normal());
        kernel(i, j) = std::exp(-static_cast<double>((i - j) * (i - j)) / width);
      }
    const HandlerLog log;
    assert_same_pivots(signs);
    assert_same_pivots(kernel);
    Padded theirs = kernel;
    ck_assert_int_eq(__wrap_gsl_linalg_cholesky_decomp1(kernel),
                     gsl_linalg_cholesky_decomp1(theirs));
    HandlerLog::take();
  }
}
END_TEST

START_TEST(factors_that_are_not_finite_are_left_to_gsl) {
  constexpr size_t n = 40;
  const Random r(15);
  const Strided zeros(std::vector<double>(n, 0));
  for (const double entry : {NAN, INFINITY}) {
    const Padded factors = shuffled_matrix(r, n);
    factors(30, 2) = entry;
    assert_as_gsl(BOTH(gsl_linalg_LU_svx), by_gsl, factors, Order(n), zeros);
    assert_as_gsl(BOTH(gsl_linalg_LU_invert), by_gsl, factors, Order(n), Padded(n, n));
    assert_as_gsl(BOTH(gsl_linalg_cholesky_solve), by_gsl, factors, zeros, zeros);
    assert_as_gsl(BOTH(gsl_linalg_cholesky_invert), by_gsl, factors);
  }
}
END_TEST

START_TEST(results_that_overflow_are_left_to_gsl) {
  constexpr size_t n = 40;
  const Padded factors(n, n, std::vector(n * n, 0.0));
  for (size_t i = 0; i < n; ++i)
    for (size_t j = i > 0 ? i - 1 : 0; j <= i; ++j)
      factors(i, j) = factors(j, i) = i == j ? 1e-20 : 0.5;
  const Strided ones(std::vector<double>(n, 1));
  assert_as_gsl(BOTH(gsl_linalg_LU_svx), by_gsl, factors, Order(n), ones);
  assert_as_gsl(BOTH(gsl_linalg_LU_invert), by_gsl, factors, Order(n), Padded(n, n));
  assert_as_gsl(BOTH(gsl_linalg_cholesky_solve), by_gsl, factors, ones, ones);
  assert_as_gsl(BOTH(gsl_linalg_cholesky_invert), by_gsl, factors);
}
END_TEST

START_TEST(threads_are_served_side_by_side) {
  const Padded a = shuffled_matrix(Random(10), 90);
  const auto factor = [&] {
    Padded lu = a;
    __wrap_gsl_linalg_LU_decomp(lu, Order(90), Sign());
    return lu.values();
  };
  std::array<std::future<std::vector<double>>, 4> others;
  for (auto &other : others)
    other = std::async(std::launch::async, factor);
  for (auto &other : others)
    ck_assert(other.get() == factor());
}
END_TEST

const Registration
    group({"served-linalg",
           on_both,
           {lu_has_gsls_layout_permutation_and_sign, rows_of_any_scale_are_served,
            results_may_replace_their_inputs, cholesky_fills_both_triangles_as_gsl_does,
            large_matrices_are_right, singular_matrices_are_left_to_gsl,
            indefinite_matrices_are_left_to_gsl, other_shapes_are_left_to_gsl,
            eigenvectors_are_gsls_own, the_library_declines_eigenvectors,
            rounding_decides_no_pivot_and_no_error, factors_that_are_not_finite_are_left_to_gsl,
            results_that_overflow_are_left_to_gsl, matrices_with_many_zeros_are_served,
            an_entry_that_is_not_finite_is_found_anywhere, threads_are_served_side_by_side}});
const Registration ties({"served-ties", on_cpu, {ties_in_the_first_column_are_served}});
const Registration panels({"served-panels",
                           on_gpu,
                           {a_late_failure_of_a_large_lu_leaves_the_input,
                            a_large_cholesky_sends_its_triangles_apart}});

} // namespace
