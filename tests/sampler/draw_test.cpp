#include <graft/legacy.h>

#include "support/matrices.hpp"
#include "support/variable.hpp"

#include <gsl/gsl_blas.h>

#include "support/harness.hpp"

using namespace test;

namespace {

// The upper triangle must not be read.
Padded example_factor() { return {3, 3, {2, NAN, NAN, -1, 0.5, NAN, 0.3, 1, 1.5}}; }

START_TEST(draws_have_the_mean_and_covariance) {
  constexpr size_t draws = 50001;
  const Padded mean(3, 1, {1, -20, 300});
  const Padded covariance(3, 3, {4, -2, 0.6, -2, 1.25, 0.2, 0.6, 0.2, 3.34});
  Padded x(3, draws);
  ASSERT_OK(rmvnorm_chol(Random(1), mean.vector(), example_factor(), x));
  ck_assert(x.is_padding_intact());
  for (size_t i = 0; i < 3; ++i) {
    ASSERT_NEAR(x.row_mean(i), mean(i), 4 * std::sqrt(covariance(i, i) / draws));
    ASSERT_NEAR(gsl_stats_kurtosis(&x(i), 1, draws), 0, 4 * std::sqrt(24.0 / draws));
    for (size_t k = 0; k < 3; ++k)
      ASSERT_NEAR(x.row_covariance(i, k), covariance(i, k),
                  4 * std::sqrt(2 * covariance(i, i) * covariance(k, k) / draws));
  }
}
END_TEST

START_TEST(a_seed_repeats_and_calls_differ) {
  const Random random(2);
  Padded first(3, 3);
  Padded second(3, 3);
  Padded again(3, 3);
  ASSERT_OK(rmvnorm_chol_mzero(random, example_factor(), first));
  ASSERT_OK(rmvnorm_chol_mzero(random, example_factor(), second));
  ASSERT_OK(rmvnorm_chol(Random(2), Padded(3, 1).vector(), example_factor(), again));
  ck_assert(first.values() == again.values());
  for (size_t k = 0; k < 9; ++k)
    ck_assert(first.values()[k] != second.values()[k]);
}
END_TEST

START_TEST(bad_input_gives_nan) {
  const Random r(3);
  const Padded chol = example_factor();
  const auto refuses = [&](const gsl_rng *generator, const gsl_vector *mean,
                           const gsl_matrix *factor, graft_status status, const char *cause) {
    Padded x(3, 2);
    ASSERT_FAILS(rmvnorm_chol(generator, mean, factor, x), 4, status, cause);
    ck_assert(all_nan(x.values()));
    ASSERT_OK(rmvnorm_chol_mzero(r, chol, x));
  };
  const Padded mean(3, 1);
  refuses(nullptr, mean.vector(), chol, GRAFT_INVALID_ARGUMENT, "r is NULL");
  refuses(r, nullptr, chol, GRAFT_INVALID_ARGUMENT, "mean is NULL");
  refuses(r, mean.vector(), nullptr, GRAFT_INVALID_ARGUMENT, "chol is NULL");
  refuses(r, Padded(2, 1).vector(), chol, GRAFT_SHAPE_MISMATCH, "mean has 2 entries, expected 3");
  refuses(r, mean.vector(), Padded(3, 2), GRAFT_SHAPE_MISMATCH, "chol is 3 x 2, expected 3 x 3");
  refuses(r, Padded(3, 1, {0, INFINITY}).vector(), chol, GRAFT_NOT_FINITE,
          "mean is infinite in row 1");
  refuses(r, mean.vector(), Padded(3, 3, {1, 0, 0, NAN}), GRAFT_NOT_FINITE,
          "chol is NaN in row 1, column 0");
  ASSERT_FAILS(rmvnorm_chol_mzero(r, chol, nullptr), 4, GRAFT_INVALID_ARGUMENT, "x is NULL");
  ASSERT_FAILS(rmvnorm_chol_mzero(r, chol, Padded(3, 0)), 4, GRAFT_INVALID_ARGUMENT, "x is empty");
}
END_TEST

START_TEST(pinned_matrices_are_gsl_matrices) {
  gsl_matrix *x = matrix_alloc_pinned(3, 5);
  ck_assert(x != nullptr && x->size1 == 3 && x->size2 == 5 && x->tda == 5);
  Padded expected(3, 5);
  ASSERT_OK(rmvnorm_chol_mzero(Random(4), example_factor(), x));
  ASSERT_OK(rmvnorm_chol_mzero(Random(4), example_factor(), expected));
  ck_assert(gsl_matrix_equal(x, expected));
  matrix_free_pinned(x);
  matrix_free_pinned(nullptr);
  matrix_free_pinned(gsl_matrix_alloc(2, 2));
  ASSERT_FAILS(matrix_alloc_pinned(0, 1) == nullptr, 1, GRAFT_INVALID_ARGUMENT, "empty");
  ASSERT_FAILS(matrix_alloc_pinned(SIZE_MAX / 2, 4) == nullptr, 1, GRAFT_NO_MEMORY, "too large");
}
END_TEST

START_TEST(the_generator_is_consumed_as_by_the_old_loop) {
  const Variable rng("GRAFT_RNG", is_on_gpu() ? "gsl" : nullptr);
  const Random ours(5);
  const Random theirs(5);
  Padded x(3, 7);
  ASSERT_OK(rmvnorm_chol_mzero(ours, example_factor(), x));
  Padded expected(3, 7, theirs.normals(21));
  gsl_blas_dtrmm(CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, 1, example_factor(), expected);
  ASSERT_NEAR(largest_difference(x.values(), expected.values()), 0, 1e-14);
  ck_assert(gsl_rng_get(ours) == gsl_rng_get(theirs));
}
END_TEST

START_TEST(only_a_gpu_heeds_the_choice_of_generator) {
  const auto draws = [](const char *generator) {
    const Variable rng("GRAFT_RNG", generator);
    Padded x(3, 7);
    ASSERT_OK(rmvnorm_chol_mzero(Random(6), example_factor(), x));
    return x.values();
  };
  ck_assert(draws("philox") == draws(nullptr) && draws("") == draws(nullptr));
  ck_assert((draws("GSL") != draws(nullptr)) == is_on_gpu());
  const Variable rng("GRAFT_RNG", "mt19937");
  ASSERT_FAILS(rmvnorm_chol_mzero(Random(6), example_factor(), Padded(3, 7)), 4,
               GRAFT_INVALID_ARGUMENT, "GRAFT_RNG is \"mt19937\", expected philox or gsl");
}
END_TEST

const Registration group({"draw",
                          on_both,
                          {draws_have_the_mean_and_covariance, a_seed_repeats_and_calls_differ,
                           bad_input_gives_nan, pinned_matrices_are_gsl_matrices}});
const Registration baseline({"draw-baseline",
                             on_both,
                             {the_generator_is_consumed_as_by_the_old_loop,
                              only_a_gpu_heeds_the_choice_of_generator}});

} // namespace
