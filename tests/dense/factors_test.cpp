#include <graft/legacy.h>

#include <gsl/gsl_linalg.h>

#include <future>

#include "dense/solution_checks.hpp"

using namespace test;

namespace {

struct GslLu {
  explicit GslLu(const Padded &a) : lu(a), order(a.rows()), pivots{order.size(), order.data()} {
    gsl_linalg_LU_decomp(lu, &pivots, &parity);
  }

  Padded lu;
  Sizes order;
  gsl_permutation pivots;
  int parity = 0;
};

void assert_factors_solve(const char *name, const Random &random, const Factors &factors,
                          const Padded &a) {
  const size_t n = a.rows();
  const Padded b = right_sides(random, n);
  const Padded x = blank(n);
  ASSERT_STATUS(graft_factors_solve(factors, b.vector(), x.vector()), 0, name, n);
  assert_solves(name, a, b, x);
  const Padded sides = right_sides(random, n, 2 + n % 7);
  Padded in_place = sides;
  ASSERT_STATUS(graft_factors_solve_many(factors, in_place, in_place), 0, name, n);
  assert_solves(name, a, sides, in_place);
}

void assert_determinant(const char *name, const Factors &factors, const Padded &a) {
  GslLu gsl(a);
  double log_det = NAN;
  int sign = 0;
  ASSERT_OK(graft_factors_log_det(factors, &log_det, &sign));
  ASSERT_AT_MOST(std::abs(log_det - gsl_linalg_LU_lndet(gsl.lu)), 1e-9, name, a.rows());
  ASSERT_STATUS(sign, gsl_linalg_LU_sgndet(gsl.lu, gsl.parity), name, a.rows());
}

// The estimate over the true value.
double condition_ratio(const Factors &factors, const Padded &a) {
  const auto norm = [](const Padded &m) {
    Values sums(m.rows());
    for (size_t k = 0; k < m.rows() * m.rows(); ++k)
      sums[k % m.rows()] += std::abs(m(k / m.rows(), k % m.rows()));
    return *std::max_element(sums.begin(), sums.end());
  };
  const GslLu gsl(a);
  Padded inverse(a.rows(), a.rows());
  gsl_linalg_LU_invert(gsl.lu, &gsl.pivots, inverse);
  double estimate = NAN;
  ASSERT_OK(graft_factors_condition(factors, &estimate));
  return estimate / (norm(a) * norm(inverse));
}

START_TEST(lu_solves_after_its_matrix_is_gone) {
  const Random random(1);
  for_each_matrix(random, 513, [&](const Kind &kind, const Padded &a) {
    Factors factors;
    Padded passing = a;
    ASSERT_STATUS(graft_factor_lu(passing, factors.out()), 0, kind.name, a.rows());
    gsl_matrix_set_all(passing, NAN);
    assert_factors_solve(kind.name, random, factors, a);
  });
}
END_TEST

START_TEST(cholesky_reads_only_the_lower_triangle) {
  const Random random(2);
  for (const size_t n : sizes_between(1, is_on_gpu() ? 1025 : 513)) {
    const Padded a = positive_definite(random, n);
    Factors factors;
    ASSERT_STATUS(graft_factor_cholesky(nan_above_diagonal(a), factors.out()), 0, "Cholesky", n);
    assert_factors_solve("Cholesky", random, factors, a);

    Padded lower = blank(n, n);
    Padded expected = a;
    gsl_linalg_cholesky_decomp1(expected);
    for (size_t i = 0; i < n; ++i)
      std::fill(&expected(i, i + 1), &expected(i, n), 0);
    ASSERT_OK(graft_factors_lower(factors, lower));
    ASSERT_AT_MOST(largest_difference(lower.values(), expected.values()), 1e-13, "Cholesky", n);
    ck_assert(lower.is_padding_intact());
    if (n <= 257) {
      assert_determinant("Cholesky", factors, a);
      ASSERT_NEAR(condition_ratio(factors, a), 0.6, 0.4 + 1e-9);
    }
  }
}
END_TEST

// The fourth difference has a condition number of n^4 / 30, or 4e10 at the most here.
START_TEST(both_factorisations_refine) {
  const Random random(3);
  for (const size_t n : {130, 321, 1025}) {
    const Padded a = tabulate(n, n, [](size_t i, size_t j) {
      constexpr std::array<double, 4> stencil{6, -4, 1, 0};
      return stencil[std::min<size_t>(std::max(i, j) - std::min(i, j), 3)];
    });
    const Padded exact = small_integers(random, n, 2);
    for (const auto factor : {graft_factor_lu, graft_factor_cholesky}) {
      Factors factors;
      Padded x = blank(n, 2);
      ASSERT_OK(factor(a, factors.out()));
      ASSERT_OK(graft_factors_solve_many(factors, product(a, exact), x));
      ASSERT_AT_MOST(largest_difference(x.values(), exact.values()), 1e-12, "differences", n);
    }
  }
}
END_TEST

START_TEST(cholesky_takes_any_scales) {
  const Random random(4);
  constexpr size_t n = 33;
  const Padded plain = positive_definite(random, n);
  for (const double odd : {1e7, 1e-75, 1e75}) {
    const auto scale = [&](size_t i) { return i % 2 == 1 ? odd : 1; };
    const Padded a =
        tabulate(n, n, [&](size_t i, size_t j) { return scale(i) * scale(j) * plain(i, j); });
    const Padded b = tabulate(n, 1, [&](size_t i, size_t) { return scale(i); });
    Padded x = blank(n);
    Factors factors;
    ASSERT_OK(graft_factor_cholesky(a, factors.out()));
    ASSERT_OK(graft_factors_solve_many(factors, b, x));
    assert_solves("scaled", a, b, x);
  }
}
END_TEST

START_TEST(determinants_agree_with_gsl) {
  const Random random(5);
  for_each_matrix(random, 321, [&](const Kind &kind, const Padded &a) {
    Factors factors;
    ASSERT_OK(graft_factor_lu(a, factors.out()));
    assert_determinant(kind.name, factors, a);
  });
}
END_TEST

START_TEST(a_determinant_neither_underflows_nor_overflows) {
  for (const auto factor : {graft_factor_lu, graft_factor_cholesky})
    for (const double scale : {1e-3, 1e-150, 1e150}) {
      Factors factors;
      double log_det = NAN;
      double condition = NAN;
      ASSERT_OK(factor(Padded(300, 300, scaled_identity(300, scale)), factors.out()));
      ASSERT_OK(graft_factors_log_det(factors, &log_det, nullptr));
      ASSERT_OK(graft_factors_condition(factors, &condition));
      ASSERT_NEAR(log_det / (300 * std::log(scale)), 1, 1e-13);
      ASSERT_NEAR(condition, 1, 1e-12);
    }
}
END_TEST

START_TEST(the_condition_estimate_is_a_close_lower_bound) {
  const Random random(6);
  int count = 0;
  int poor = 0;
  const auto judge = [&](const Kind &kind, const Padded &a) {
    Factors factors;
    ASSERT_OK(graft_factor_lu(a, factors.out()));
    const double ratio = condition_ratio(factors, a);
    ASSERT_AT_MOST(ratio, 1.001, kind.name, a.rows());
    ASSERT_AT_MOST(1 / ratio, 20, kind.name, a.rows());
    ++count;
    poor += 3 * ratio < 1 ? 1 : 0;
  };
  for_each_matrix(random, 257, judge);
  for (const size_t n : {5, 33, 130})
    judge({"ill-conditioned", nullptr}, ill_conditioned(random, n, 1e10));
  ck_assert_int_le(poor, count / 20);
}
END_TEST

START_TEST(a_failure_gives_no_factors) {
  const Random random(7);
  Factors earlier;
  ASSERT_OK(graft_factor_lu(Padded(1, 1, {1}), earlier.out()));
  const auto assert_refused = [&](auto factor, const Padded &a, int status, const char *part) {
    graft_factors *factors = *earlier.out();
    ASSERT_REFUSED(factor(a, &factors), status, part);
    ck_assert_ptr_null(factors);
  };
  assert_refused(graft_factor_lu, Padded(2, 2, {1, 1, 1, 1}), GRAFT_SINGULAR, "singular");
  assert_refused(graft_factor_cholesky, Padded(2, 2, {1, 1, 1, 1}), GRAFT_NOT_POSITIVE_DEFINITE,
                 "positive definite");
  for (const size_t n : {5, 33, 257}) {
    const Padded a = positive_definite(random, n);
    a(n - 1, 2) = a(2, n - 1) = 1000;
    assert_refused(graft_factor_cholesky, a, GRAFT_NOT_POSITIVE_DEFINITE, "positive definite");
    a(4, 1) = NAN;
    assert_refused(graft_factor_cholesky, a, GRAFT_NOT_FINITE, "row 4, column 1");
    assert_refused(graft_factor_lu, a, GRAFT_NOT_FINITE, "row 4, column 1");
  }
  assert_refused(graft_factor_lu, Padded(2, 3), GRAFT_SHAPE_MISMATCH, "a is 2 x 3");
  assert_refused(graft_factor_cholesky, Padded(3, 2), GRAFT_SHAPE_MISMATCH, "a is 3 x 2");
}
END_TEST

START_TEST(a_solve_is_tested_and_leaves_the_factors_usable) {
  const Random random(8);
  constexpr size_t n = 40;
  const Padded a = large_blocks(random, n);
  const Padded b = right_sides(random, n);
  const std::string row = std::to_string(spoil_fullest_row(a, b, 1e-3));
  Padded x = blank(n);
  Factors factors;
  ASSERT_OK(graft_factor_lu(a, factors.out()));
  ASSERT_REFUSED(graft_factors_solve_many(factors, Padded(n, 1, {1, 1, NAN}), x), GRAFT_NOT_FINITE,
                 "row 2");
  ck_assert(is_blank(x));
  ASSERT_REFUSED(graft_factors_solve_many(factors, b, x), 2, "residual of row " + row + " ");
  assert_solves("spoilt", a, b, x);
}
END_TEST

START_TEST(threads_share_one_handle) {
  for (const size_t n : {9, 130})
    for (const auto factor : {graft_factor_lu, graft_factor_cholesky}) {
      const Padded a = positive_definite(Random(9), n);
      Factors factors;
      ASSERT_OK(factor(a, factors.out()));
      const auto work = [&](size_t thread) {
        const Random random(thread + 1);
        bool right = true;
        for (int round = 0; round < 25; ++round) {
          const Padded b = right_sides(random, n, 1 + thread);
          Padded x = blank(n, b.columns());
          double condition = NAN;
          right = right && graft_factors_solve_many(factors, b, x) == 0 &&
                  backward_error(a, b, x) < 1e-15 &&
                  graft_factors_condition(factors, &condition) == 0 && condition > 1;
        }
        return right;
      };
      std::vector<std::future<bool>> threads(4);
      for (size_t thread = 0; thread < threads.size(); ++thread)
        threads[thread] = std::async(std::launch::async, work, thread);
      for (auto &thread : threads)
        ck_assert(thread.get());
    }
}
END_TEST

START_TEST(factors_outlast_cusolver_destroy) {
  const Random random(10);
  const Padded a = full(random, 257);
  Factors factors;
  ASSERT_OK(graft_factor_lu(a, factors.out()));
  ASSERT_OK(cusolver_destroy());
  assert_factors_solve("full", random, factors, a);
}
END_TEST

START_TEST(bad_arguments_are_named) {
  constexpr auto invalid = GRAFT_INVALID_ARGUMENT;
  constexpr auto misshapen = GRAFT_SHAPE_MISMATCH;
  const Padded a(2, 2, {2, 0, 0, 2});
  const Padded b(2, 1);
  Padded x = blank(2);
  Padded square = blank(2, 2);
  double value = unwritten;
  Factors lu;
  Factors cholesky;
  ASSERT_REFUSED(graft_factor_lu(nullptr, lu.out()), invalid, "a is NULL");
  ASSERT_REFUSED(graft_factor_lu(a, nullptr), invalid, "factors is NULL");
  ASSERT_OK(graft_factor_lu(a, lu.out()));
  ASSERT_OK(graft_factor_cholesky(a, cholesky.out()));
  ASSERT_REFUSED(graft_factors_solve_many(nullptr, b, x), invalid, "factors is NULL");
  ASSERT_REFUSED(graft_factors_solve(lu, nullptr, x.vector()), invalid, "b is NULL");
  ASSERT_REFUSED(graft_factors_solve_many(lu, Padded(3, 1), x), misshapen, "b is 3 x 1");
  ASSERT_REFUSED(graft_factors_solve_many(lu, b, square), misshapen, "x is 2 x 2");
  ASSERT_REFUSED(graft_factors_log_det(nullptr, &value, nullptr), invalid, "is NULL");
  ASSERT_REFUSED(graft_factors_log_det(lu, nullptr, nullptr), invalid, "log_det is NULL");
  ASSERT_REFUSED(graft_factors_condition(lu, nullptr), invalid, "condition is NULL");
  ASSERT_REFUSED(graft_factors_lower(lu, square), invalid, "Cholesky");
  ASSERT_REFUSED(graft_factors_lower(cholesky, x), misshapen, "lower is 2 x 1");
  ck_assert(is_blank(x) && is_blank(square) && value == unwritten);
  graft_factors_free(nullptr);
}
END_TEST

const Registration group(
    {"factors",
     on_both,
     {lu_solves_after_its_matrix_is_gone, cholesky_reads_only_the_lower_triangle,
      both_factorisations_refine, cholesky_takes_any_scales, determinants_agree_with_gsl,
      a_determinant_neither_underflows_nor_overflows, the_condition_estimate_is_a_close_lower_bound,
      a_failure_gives_no_factors, a_solve_is_tested_and_leaves_the_factors_usable,
      threads_share_one_handle, factors_outlast_cusolver_destroy, bad_arguments_are_named}});

} // namespace
