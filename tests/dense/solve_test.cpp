#include <graft/device.h>
#include <graft/legacy.h>

#include "support/matrices.hpp"

#include <gsl/gsl_linalg.h>

#include <future>

#include "support/harness.hpp"

using namespace test;
using Values = std::vector<double>;

namespace {

int solve(Values &a, Values &b, Values &x) {
  return solve_matrix(a.data(), b.data(), static_cast<int>(b.size()), x.data(), 17);
}

Values solve_with_gsl(Values a, Values b) {
  gsl_matrix lu = gsl_matrix_view_array(a.data(), b.size(), b.size()).matrix;
  gsl_vector x = gsl_vector_view_array(b.data(), b.size()).vector;
  std::vector<size_t> order(b.size());
  gsl_permutation permutation{order.size(), order.data()};
  int sign = 0;
  gsl_linalg_LU_decomp(&lu, &permutation, &sign);
  gsl_linalg_LU_svx(&lu, &permutation, &x);
  return b;
}

double error_against_gsl(size_t n, const Random &random) {
  Values a = random.normals(n * n);
  Values b = random.normals(n);
  Values x(n, NAN);
  return solve(a, b, x) == 0 ? largest_difference(x, solve_with_gsl(a, b)) : NAN;
}

void assert_next_call_works() {
  Values a{0, 2, 4, 1};
  Values b{6, 7};
  Values x(2);
  ASSERT_OK(solve(a, b, x));
  ck_assert(x == (Values{1, 3}));
  ck_assert(a == (Values{0, 2, 4, 1}) && b == (Values{6, 7}));
  ck_assert_int_eq(graft_last_status(), GRAFT_SUCCESS);
  ck_assert_str_eq(graft_last_error(), "");
}

START_TEST(agrees_with_gsl_as_sizes_grow_and_shrink) {
  const Random random(1);
  for (const size_t n : {1, 2, 33, 401, 7, 130})
    ASSERT_NEAR(error_against_gsl(n, random), 0, 1e-9);
}
END_TEST

START_TEST(solves_in_place) {
  Values a{0, 2, 4, 1};
  Values b{6, 7};
  ASSERT_OK(solve(a, b, b));
  ck_assert(b == (Values{1, 3}));
  ASSERT_OK(invert_matrix(a.data(), a.data(), 2));
  ck_assert(a == (Values{-0.125, 0.25, 0.5, 0}));
}
END_TEST

START_TEST(an_underflowing_determinant_is_not_singular) {
  Values a = scaled_identity(300, 1e-3);
  Values b(300, 1);
  Values x(300);
  ASSERT_OK(solve(a, b, x));
  ASSERT_NEAR(largest_difference(x, Values(300, 1000)), 0, 1e-12);
}
END_TEST

START_TEST(a_singular_matrix_leaves_the_result_alone) {
  for (Values a : {Values{1, 1, 1, 1}, Values{0, 0, 0, 0}, Values{1e-310, 0, 0, 1}}) {
    Values b{1, 2};
    Values x{5, 6, 7, 8};
    ASSERT_FAILS(solve(a, b, x), 4, GRAFT_SINGULAR, "nplasma 17");
    ck_assert_str_eq(get_matrix_error_string(4), "singular matrix");
    ASSERT_FAILS(invert_matrix(a.data(), x.data(), 2), 4, GRAFT_SINGULAR, "singular");
    ck_assert(x == (Values{5, 6, 7, 8}));
    assert_next_call_works();
  }
}
END_TEST

// Rounding hides these from a test for a zero pivot, whether or not b has a solution.
START_TEST(dependent_rows_and_columns_are_singular) {
  const Random random(4);
  for (size_t trial = 0; trial < 60; ++trial) {
    const size_t n = 3 + 2 * trial;
    Values a = random.normals(n * n);
    for (size_t k = 0; k < n; ++k) {
      const auto line = [&](size_t i) -> double & {
        return a[trial % 2 == 0 ? i * n + k : k * n + i];
      };
      line(0) = std::round(1000 * line(0)) / 8;
      line(1) = std::round(1000 * line(1));
      line(n - 1) = trial % 3 == 0 ? line(0) : 3 * line(0) - 7 * line(1);
    }
    Values b(n, 1);
    Values x(n * n, 5);
    ASSERT_FAILS(solve(a, b, x), 4, GRAFT_SINGULAR, "no pivot");
    ASSERT_FAILS(invert_matrix(a.data(), x.data(), static_cast<int>(n)), 4, GRAFT_SINGULAR,
                 "no pivot");
    ck_assert(x == Values(n * n, 5));
  }
}
END_TEST

START_TEST(one_bit_from_singular_is_solved) {
  Values a{0, 0, 1, 1, 1, 0, 1, 1 + 0x1p-52, 0};
  Values b{5, 1, 1};
  Values x(3);
  ASSERT_OK(solve(a, b, x));
  ck_assert(x == (Values{1, 0, 5}));
}
END_TEST

// Row 1 asks that two numbers near 1e15 differ by almost nothing, which rounding forbids.
START_TEST(a_large_residual_is_a_warning_with_a_result) {
  constexpr size_t n = 40;
  const Random random(2);
  Values a = random.normals(n * n);
  std::transform(&a[n], &a[2 * n], &a[n], [](double entry) { return 1e15 * entry; });
  for (const auto &[b1, code] : {std::pair(1e-3, 2), std::pair(0.0, 3)}) {
    Values b(n, 1);
    Values x(n, NAN);
    b[1] = b1;
    ASSERT_REFUSED(solve(a, b, x), code, "residual of row 1 ");
    ASSERT_NEAR(largest_difference(x, solve_with_gsl(a, b)), 0, 1e-9);
  }
}
END_TEST

START_TEST(a_hopeless_inverse_is_a_warning) {
  constexpr size_t n = 14;
  Values hilbert(n * n);
  Values inverse(n * n);
  for (size_t i = 0; i < n; ++i)
    for (size_t j = 0; j < n; ++j)
      hilbert[i * n + j] = 1 / static_cast<double>(i + j + 1);
  ASSERT_FAILS(invert_matrix(hilbert.data(), inverse.data(), n), 2, GRAFT_INACCURATE,
               "the inverse");
}
END_TEST

START_TEST(non_finite_input_gives_nan) {
  for (const double bad : {NAN, INFINITY, -INFINITY}) {
    Values a{1, 0, bad, 1};
    Values b{1, 1};
    Values x(2);
    Values inverse(4);
    ASSERT_FAILS(solve(a, b, x), 4, GRAFT_NOT_FINITE, "in row 1, column 0");
    ck_assert_str_eq(get_matrix_error_string(4), "NaN or infinite input");
    ASSERT_FAILS(invert_matrix(a.data(), inverse.data(), 2), 4, GRAFT_NOT_FINITE,
                 "row 1, column 0");
    ck_assert(all_nan(x) && all_nan(inverse));
    std::swap(a[2], b[1]);
    ASSERT_FAILS(solve(a, b, x), 4, GRAFT_NOT_FINITE, "b is");
    assert_next_call_works();
  }
}
END_TEST

START_TEST(bad_arguments_are_named) {
  double one = 1;
  double x = 5;
  ASSERT_FAILS(solve_matrix(&one, &one, 0, &x, 0), 4, GRAFT_INVALID_ARGUMENT, "n is 0");
  ASSERT_FAILS(invert_matrix(&one, &x, -3), 4, GRAFT_INVALID_ARGUMENT, "n is -3");
  ck_assert(x == 5);
  ASSERT_FAILS(solve_matrix(nullptr, &one, 1, &x, 0), 4, GRAFT_INVALID_ARGUMENT, "a is NULL");
  ck_assert(std::isnan(x));
  ASSERT_FAILS(solve_matrix(&one, nullptr, 1, &x, 0), 4, GRAFT_INVALID_ARGUMENT, "b is NULL");
  ASSERT_FAILS(solve_matrix(&one, &one, 1, nullptr, 0), 4, GRAFT_INVALID_ARGUMENT, "x is NULL");
  ASSERT_FAILS(invert_matrix(nullptr, &x, 1), 4, GRAFT_INVALID_ARGUMENT, "a is NULL");
  ASSERT_FAILS(invert_matrix(&one, nullptr, 1), 4, GRAFT_INVALID_ARGUMENT, "inverse is NULL");
  ASSERT_REFUSED(graft_set_device("tpu"), GRAFT_INVALID_ARGUMENT, "tpu");
  assert_next_call_works();
}
END_TEST

// With Q moving state i to i + 1 with probability q, entry (i, j) of the inverse is q^(j - i).
START_TEST(small_entries_of_an_inverse_are_right) {
  constexpr size_t n = 67;
  constexpr double q = 0.01;
  Values a = scaled_identity(n, 1);
  for (size_t i = 0; i + 1 < n; ++i)
    a[i * n + i + 1] = -q;
  Values inverse(n * n, NAN);
  ASSERT_OK(invert_matrix(a.data(), inverse.data(), n));
  for (size_t i = 0; i < n; ++i)
    for (size_t j = 0; j < n; ++j) {
      const double expected = j < i ? 0 : std::pow(q, static_cast<double>(j - i));
      ASSERT_NEAR(inverse[i * n + j], expected, 1e-13 * expected);
    }
}
END_TEST

START_TEST(the_columns_of_an_inverse_agree_with_gsl) {
  constexpr size_t n = 45;
  Values a = Random(3).normals(n * n);
  Values inverse(n * n, NAN);
  ASSERT_OK(invert_matrix(a.data(), inverse.data(), n));
  for (size_t j = 0; j < n; ++j) {
    Values unit(n);
    unit[j] = 1;
    const Values column = solve_with_gsl(a, unit);
    for (size_t i = 0; i < n; ++i)
      ASSERT_NEAR(inverse[i * n + j], column[i], 1e-11);
  }
}
END_TEST

START_TEST(create_and_destroy_come_in_any_order) {
  ASSERT_OK(cusolver_destroy());
  ASSERT_OK(cusolver_destroy());
  assert_next_call_works();
  ASSERT_OK(cusolver_create());
  ASSERT_OK(cusolver_create());
  assert_next_call_works();
}
END_TEST

START_TEST(threads_have_their_own_results_and_errors) {
  const auto work = [](int thread) {
    const Random random(thread + 1);
    bool right = true;
    for (int round = 0; round < 20; ++round) {
      right = right && error_against_gsl(10 + 13 * thread + round, random) < 1e-8;
      solve_matrix(nullptr, nullptr, 1, nullptr, thread);
      if (thread == 0 && round % 8 == 0)
        cusolver_destroy();
      else
        right = right &&
                std::string(graft_last_error()).find(std::to_string(thread)) != std::string::npos;
    }
    return right;
  };
  std::vector<std::future<bool>> threads(4);
  for (int thread = 0; thread < 4; ++thread)
    threads[thread] = std::async(std::launch::async, work, thread);
  for (auto &thread : threads)
    ck_assert(thread.get());
}
END_TEST

const Registration
    group({"solve",
           on_both,
           {agrees_with_gsl_as_sizes_grow_and_shrink, solves_in_place,
            an_underflowing_determinant_is_not_singular, a_singular_matrix_leaves_the_result_alone,
            a_large_residual_is_a_warning_with_a_result, dependent_rows_and_columns_are_singular,
            one_bit_from_singular_is_solved, a_hopeless_inverse_is_a_warning,
            non_finite_input_gives_nan, bad_arguments_are_named,
            small_entries_of_an_inverse_are_right, the_columns_of_an_inverse_agree_with_gsl,
            create_and_destroy_come_in_any_order, threads_have_their_own_results_and_errors}});

} // namespace
