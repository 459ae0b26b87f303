// Kept factors and their determinants are right at any scale, or their status says that they are
// not.
#include "dense/solution_checks.hpp"

using namespace test;

namespace {

START_TEST(subnormal_factors_have_their_determinant_and_condition) {
  constexpr double scale = 0x1p-1060;
  const Padded a(2, 2, {4 * scale, 2 * scale, 2 * scale, 10 * scale});
  for (const auto factor : {graft_factor_lu, graft_factor_cholesky}) {
    Factors factors;
    Padded x = blank(2);
    double log_det = NAN;
    double condition = NAN;
    ASSERT_OK(factor(a, factors.out()));
    ASSERT_OK(graft_factors_solve_many(factors, product(a, Padded(2, 1, {1, 1})), x));
    ASSERT_OK(graft_factors_log_det(factors, &log_det, nullptr));
    ASSERT_OK(graft_factors_condition(factors, &condition));
    ck_assert(x.values() == Values(2, 1));
    ASSERT_NEAR(log_det, std::log(36) + 2 * std::log(scale), 1e-10);
    ASSERT_NEAR(condition, 4, 1e-12);
    if (Padded lower(2, 2); factor == graft_factor_cholesky) {
      ASSERT_OK(graft_factors_lower(factors, lower));
      ck_assert(lower.values() == (Values{0x2p-530, 0, 0x1p-530, 0x3p-530}));
    }
  }
}
END_TEST

// A = D C D, where C = L L^T has 1 on L's diagonal and 1/2 below it.
START_TEST(a_cholesky_has_a_scale_for_each_row) {
  for (const std::vector<int> &exponents : std::vector<std::vector<int>>{
           {500, -500, 0}, {-535, 511, -520}, {-535, -300, 20}, {490, 0, -100}}) {
    const auto root = [&](size_t i, size_t j) {
      return std::ldexp(i == j ? 1 : i == j + 1 ? 0.5 : 0, exponents[i]);
    };
    Padded a(3, 3, Values(9, 0)), lower(3, 3), x = blank(3), b = blank(3);
    for (size_t e = 0; e < 27; ++e)
      a(e / 9, e / 3 % 3) += root(e / 9, e % 3) * root(e / 3 % 3, e % 3);
    Factors factors;
    double log_det = NAN;
    ASSERT_OK(graft_factor_cholesky(a, factors.out()));
    ASSERT_OK(graft_factors_log_det(factors, &log_det, nullptr));
    ASSERT_NEAR(log_det, std::log(4) * (exponents[0] + exponents[1] + exponents[2]), 1e-10);
    ASSERT_OK(graft_factors_lower(factors, lower));
    for (size_t e = 0; e < 9; ++e)
      ck_assert(lower(e / 3, e % 3) == root(e / 3, e % 3));
    // x = D^-1 (1, 1, 1)
    for (size_t i = 0; i < 3; ++i)
      b(i) = std::ldexp(Values{1.5, 2.25, 1.75}[i], exponents[i]);
    ASSERT_OK(graft_factors_solve_many(factors, b, x));
    for (size_t i = 0; i < 3; ++i)
      ASSERT_NEAR(std::ldexp(x(i), exponents[i]), 1, 1e-14);
  }
}
END_TEST

START_TEST(an_overflow_hides_no_indefinite_matrix) {
  Factors factors;
  const Padded a(3, 3, {1e-200, 0, 1e280, 0, 1, 1, 1e280, 1, 1});
  ASSERT_REFUSED(graft_factor_cholesky(a, factors.out()), GRAFT_NOT_POSITIVE_DEFINITE,
                 "not positive definite");
}
END_TEST

// Blocks [p q; q r] of Fibonacci numbers, each with the determinant 1, times 2^scale.
Padded fibonacci_blocks(size_t n, double p, double q, int scale) {
  Padded a(n, n, Values(n * n, 0));
  for (size_t i = 0; i < n; ++i) {
    a(i, i) = std::ldexp(i % 2 == 0 ? p : p + q, scale);
    a(i, i ^ 1) = std::ldexp(q, scale);
  }
  return a;
}

START_TEST(a_determinant_is_right_or_distrusted) {
  struct Case {
    size_t n;
    double p, q;
    int scale;
    graft_status status;
  };
  for (const auto factor : {graft_factor_lu, graft_factor_cholesky})
    for (const Case &c : {Case{2, 1346269, 2178309, 0, GRAFT_SUCCESS},
                          {2, 1346269, 2178309, -1060, GRAFT_SUCCESS},
                          {200, 10946, 17711, 0, GRAFT_SUCCESS},
                          {1600, 28657, 46368, 20, GRAFT_SUCCESS},
                          {1600, 28657, 46368, 0, GRAFT_INACCURATE}}) {
      Factors factors;
      double log_det = NAN;
      const double exact = static_cast<double>(c.n) * c.scale * std::log(2);
      ASSERT_OK(factor(fibonacci_blocks(c.n, c.p, c.q, c.scale), factors.out()));
      ASSERT_STATUS(graft_factors_log_det(factors, &log_det, nullptr), c.status, "blocks", c.n);
      ASSERT_NEAR(log_det, exact, c.status == 0 ? 1e-6 * std::max(1.0, std::abs(exact)) : 1e-3);
    }
}
END_TEST

START_TEST(factors_of_noise_say_so) {
  const Padded a(2, 2, {1, 1, 1, 1 + 0x1p-52});
  for (const auto factor : {graft_factor_lu, graft_factor_cholesky}) {
    Factors factors;
    Padded x = blank(2);
    double log_det = NAN;
    ASSERT_OK(factor(a, factors.out()));
    ASSERT_REFUSED(graft_factors_solve_many(factors, Padded(2, 1, {1, 2}), x), GRAFT_INACCURATE,
                   "singular but for rounding");
    ASSERT_REFUSED(graft_factors_log_det(factors, &log_det, nullptr), GRAFT_INACCURATE,
                   "the determinant");
  }
}
END_TEST

const Registration group({"factor-accuracy",
                          on_both,
                          {subnormal_factors_have_their_determinant_and_condition,
                           a_cholesky_has_a_scale_for_each_row,
                           an_overflow_hides_no_indefinite_matrix,
                           a_determinant_is_right_or_distrusted, factors_of_noise_say_so}});

} // namespace
