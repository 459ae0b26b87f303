#include <graft/metropolis.h>

#include <gsl/gsl_blas.h>

#include <future>

#include "sampler/half_normal.hpp"
#include "support/variable.hpp"

using namespace test;

namespace {

// data counts the calls.
int failing_every_third_call(const gsl_matrix *y, double beta, gsl_matrix *py, void *data) {
  half_normal(y, beta, py, nullptr);
  return static_cast<int>(++*static_cast<int *>(data) % 3 == 0);
}

START_TEST(chains_reach_the_target) {
  Walk walk(5001);
  walk.accepted = walk.rejected = 10;
  ASSERT_OK(walk.run(Random(1), 150));
  walk.assert_in_equilibrium();
  ck_assert_uint_eq(walk.accepted + walk.rejected, 20 + size_t{150} * 5001);
}
END_TEST

START_TEST(a_callback_error_rejects_that_step) {
  Walk walk(9);
  int calls = 2;
  ASSERT_OK(walk.run(Random(2), 1, failing_every_third_call, &calls));
  ck_assert(walk.x.values() == Walk(9).x.values() && walk.px.values() == Walk(9).px.values());
  ck_assert(walk.accepted == 0 && walk.rejected == 9);
  ASSERT_OK(walk.run(Random(2), 10, failing_every_third_call, &calls));
  ck_assert(calls == 13 && walk.accepted > 0);
}
END_TEST

START_TEST(non_finite_densities_are_rejected) {
  const llk_post_fn constant = [](const gsl_matrix *, double, gsl_matrix *py, void *value) {
    gsl_matrix_set_all(py, *static_cast<double *>(value));
    return 0;
  };
  for (double value : {NAN, INFINITY, -INFINITY}) {
    Walk walk(4);
    ASSERT_OK(walk.run(Random(3), 5, constant, &value));
    ck_assert(walk.accepted == 0 && walk.rejected == 20);
  }
}
END_TEST

START_TEST(a_chain_may_start_off_the_support) {
  Walk walk(1);
  walk.x(0, 0) = -0.1;
  half_normal(walk.x, Walk::beta, walk.px, nullptr);
  ASSERT_OK(walk.run(Random(4), 30));
  ck_assert(walk.x(0, 0) >= 0 && std::isfinite(walk.px(0, 0)));
}
END_TEST

START_TEST(a_callback_may_call_graft) {
  const llk_post_fn nested = [](const gsl_matrix *y, double beta, gsl_matrix *py, void *) {
    return Walk(77).run(Random(9), 1) + half_normal(y, beta, py, nullptr);
  };
  Walk plain(33);
  Walk walk(33);
  ASSERT_OK(plain.run(Random(5), 10));
  ASSERT_OK(walk.run(Random(5), 10, nested));
  ck_assert(walk.x.values() == plain.x.values());
}
END_TEST

START_TEST(threads_get_the_serial_result) {
  const auto work = [](unsigned long seed) {
    Walk walk(100 + seed);
    walk.run(Random(seed), 40);
    return walk.x.values();
  };
  std::vector<std::future<std::vector<double>>> threads(4);
  for (size_t k = 0; k < threads.size(); ++k)
    threads[k] = std::async(std::launch::async, work, k + 1);
  for (size_t k = 0; k < threads.size(); ++k)
    ck_assert(threads[k].get() == work(k + 1));
}
END_TEST

START_TEST(bad_input_changes_nothing) {
  const Random r(6);
  Walk walk(2);
  const auto step = [&](const gsl_matrix *chol, double beta, gsl_matrix *x, gsl_matrix *px,
                        size_t *naccept) {
    return metropolis_step(r, chol, beta, 1, half_normal, nullptr, x, px, naccept, &walk.rejected);
  };
  auto &[chol, x, px, accepted, rejected] = walk;
  constexpr graft_status invalid = GRAFT_INVALID_ARGUMENT;
  ASSERT_FAILS(walk.run(nullptr, 1), 4, invalid, "r is NULL");
  ASSERT_FAILS(walk.run(r, -1), 4, invalid, "nsteps is -1");
  ASSERT_FAILS(walk.run(r, 1, nullptr), 4, invalid, "llk_post is NULL");
  ASSERT_FAILS(step(nullptr, 1, x, px, &accepted), 4, invalid, "chol is NULL");
  ASSERT_FAILS(step(chol, 1, nullptr, px, &accepted), 4, invalid, "x is NULL");
  ASSERT_FAILS(step(chol, 1, x, nullptr, &accepted), 4, invalid, "px is NULL");
  ASSERT_FAILS(step(chol, 1, x, px, nullptr), 4, invalid, "naccept is NULL");
  ASSERT_FAILS(step(chol, NAN, x, px, &accepted), 4, GRAFT_NOT_FINITE, "beta");
  ASSERT_FAILS(step(Padded(2, 2), 1, x, px, &accepted), 4, GRAFT_SHAPE_MISMATCH, "chol is 2 x 2");
  ASSERT_FAILS(step(chol, 1, x, Padded(2, 3), &accepted), 4, GRAFT_SHAPE_MISMATCH,
               "expected 3 x 2");
  ASSERT_FAILS(step(Padded(3, 3, {INFINITY}), 1, x, px, &accepted), 4, GRAFT_NOT_FINITE, "chol is");
  ASSERT_FAILS(step(chol, 1, Padded(3, 2, {0, NAN}), px, &accepted), 4, GRAFT_NOT_FINITE,
               "x is NaN");
  ASSERT_FAILS(step(chol, 1, x, Padded(3, 2, {NAN}), &accepted), 4, GRAFT_NOT_FINITE, "px is NaN");
  ASSERT_OK(walk.run(r, 0));
  ck_assert(x.values() == Walk(2).x.values() && accepted + rejected == 0);
}
END_TEST

// The loop that metropolis_step replaces.
void old_step(const gsl_rng *r, Walk &walk, int *calls) {
  Padded y(3, walk.x.columns());
  Padded py(3, walk.x.columns());
  for (size_t i = 0; i < y.rows(); ++i)
    for (size_t j = 0; j < y.columns(); ++j)
      y(i, j) = gsl_ran_ugaussian(r);
  gsl_blas_dtrmm(CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, 1, walk.chol, y);
  gsl_matrix_add(y, walk.x);
  const int error = failing_every_third_call(y, Walk::beta, py, calls);
  for (size_t j = 0; j < y.columns(); ++j) {
    const bool accept = std::log(gsl_rng_uniform(r)) <= py(0, j) - walk.px(0, j) && error == 0;
    ++(accept ? walk.accepted : walk.rejected);
    for (size_t i = 0; accept && i < 3; ++i) {
      walk.x(i, j) = y(i, j);
      walk.px(i, j) = py(i, j);
    }
  }
}

START_TEST(the_old_loop_is_reproduced) {
  const Variable rng("GRAFT_RNG", is_on_gpu() ? "gsl" : nullptr);
  const Random ours(7);
  const Random theirs(7);
  Walk walk(11);
  Walk old(11);
  int calls = 0;
  ASSERT_OK(walk.run(ours, 30, failing_every_third_call, &calls));
  for (int step = 0; step < 30; ++step)
    old_step(theirs, old, &calls);
  ASSERT_NEAR(largest_difference(walk.x.values(), old.x.values()), 0, 1e-13);
  ck_assert(walk.accepted == old.accepted && walk.rejected == old.rejected);
  ck_assert(gsl_rng_get(ours) == gsl_rng_get(theirs));
}
END_TEST

START_TEST(the_device_twin_needs_a_gpu) {
  Walk walk(2);
  const auto never = [](const gsl_matrix *, double, gsl_matrix *, void *, void *) { return 1; };
  ASSERT_FAILS(graft_metropolis_step_device(Random(8), walk.chol, 1, 1, never, nullptr, walk.x,
                                            walk.px, &walk.accepted, &walk.rejected, nullptr),
               GRAFT_NO_GPU, GRAFT_NO_GPU, "needs a GPU");
}
END_TEST

const Registration group({"metropolis",
                          on_both,
                          {chains_reach_the_target, a_callback_error_rejects_that_step,
                           non_finite_densities_are_rejected, a_chain_may_start_off_the_support,
                           a_callback_may_call_graft, threads_get_the_serial_result,
                           bad_input_changes_nothing, the_old_loop_is_reproduced}});
const Registration on_host({"metropolis-host", on_cpu, {the_device_twin_needs_a_gpu}});

} // namespace
