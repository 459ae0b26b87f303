// <graft/batch.h> on host data.
#include "dense/batches.hpp"

using namespace test;

namespace {

void assert_packed_right(const Batch &batch) {
  assert_packed_calls_right<Padded>(batch, graft_solve_batched, graft_invert_batched);
}

void assert_mixed_right(const Batch &batch) {
  assert_mixed_calls_right<Padded>(batch, graft_solve_mixed, graft_invert_mixed);
}

void append(Values &all, const Padded &part, double scale = 1) {
  for (const double value : part.values())
    all.push_back(scale * value);
}

START_TEST(members_of_one_size_are_solved_and_inverted) {
  const Random random(1);
  for (const size_t n : sizes_between(1, 130))
    assert_packed_right(regular_batch(random, n <= 33 ? 37 : 13, {n}));
  for (const size_t n : {255, 257, 321})
    assert_packed_right(regular_batch(random, n == 257 ? 11 : 3, {n}));
}
END_TEST

START_TEST(members_of_mixed_sizes_are_solved_and_inverted) {
  const Random random(2);
  assert_mixed_right(regular_batch(random, 150, {17, 1, 64, 8, 33, 2, 9, 65, 24, 16, 5}));
  assert_mixed_right(regular_batch(random, 7, {257, 3, 130, 513, 3}));
}
END_TEST

START_TEST(a_batch_may_be_one_large_matrix) {
  const Batch batch = regular_batch(Random(3), 1, {700});
  assert_packed_right(batch);
  assert_mixed_right(batch);
}
END_TEST

START_TEST(a_member_fails_alone) {
  const Random random(4);
  for (const size_t n : {5, 8, 9, 17, 25, 33, 65, 130})
    assert_packed_right(faulty_batch(random, {n}));
  assert_mixed_right(faulty_batch(random, {65, 7, 33, 16, 9}));
}
END_TEST

START_TEST(without_a_failure_the_first_warning_is_returned) {
  const Random random(5);
  Batch batch = regular_batch(random, 14, {17});
  spoil_fullest_row(batch[12].a, batch[12].b, 0);
  batch[12].expected = GRAFT_ABSOLUTE_RESIDUAL;
  spoil_fullest_row(batch[13].a, batch[13].b, 1e-3);
  batch[13].expected = GRAFT_RELATIVE_RESIDUAL;
  assert_packed_right(batch);
  assert_mixed_right(batch);
}
END_TEST

// Neighbours need different numbers of steps, and lie 300 orders of magnitude apart.
START_TEST(every_member_is_refined) {
  const Random random(6);
  constexpr size_t count = 11;
  for (const size_t n : {3, 8, 9, 17, 25, 33, 65, 130, 257}) {
    Values a;
    Values x;
    Values exact;
    for (size_t k = 0; k < count; ++k) {
      const Padded matrix = ill_conditioned(random, n, std::pow(10, 8 + k % 5));
      const Padded solution = small_integers(random, n);
      const double scale = std::array{1.0, 0x1p-500, 0x1p470}[k % 3];
      append(a, matrix, scale);
      append(x, product(matrix, solution), scale);
      append(exact, solution);
    }
    ASSERT_STATUS(graft_solve_batched(count, n, a.data(), x.data(), x.data(), nullptr), 0,
                  "integers", n);
    ASSERT_AT_MOST(largest_difference(x, exact), 1e-11, "integers", n);
  }
}
END_TEST

START_TEST(uneven_scales_do_not_harm_a_member) {
  const Random random(7);
  constexpr size_t count = 19;
  for (const size_t n : {7, 17, 24, 33, 65, 257}) {
    std::vector<Padded> matrices;
    std::vector<Padded> sides;
    Values a;
    Values x;
    for (size_t k = 0; k < count; ++k) {
      const Values rows = powers_of_ten(random, n, -75, 75);
      const Values columns = powers_of_ten(random, n, -75, 75);
      append(a, matrices.emplace_back(scaled(band_and_row(random, n), rows, columns)));
      append(x, sides.emplace_back(scaled(right_sides(random, n), rows, {1})));
    }
    ASSERT_STATUS(graft_solve_batched(count, n, a.data(), x.data(), x.data(), nullptr), 0, "uneven",
                  n);
    for (size_t k = 0; k < count; ++k) {
      const Padded solution(n, 1, Values(&x[k * n], &x[k * n] + n));
      ASSERT_AT_MOST(backward_error(matrices[k], sides[k], solution), 1e-14, "uneven", n);
    }
  }
}
END_TEST

// Rounding leaves a few of them a pivot, and an inverse of entries near 1e16.
START_TEST(no_singular_member_gets_an_inverse) {
  const Random random(8);
  constexpr size_t count = 4000;
  Values a{-3, 0, -2, 0, 7, 8, 3, 0, 2};
  while (a.size() < count * 9) {
    const Padded member = dependent_rows(random, 3, 3);
    append(a, shuffled(random, member));
  }
  std::vector<graft_status> status(count);
  graft_invert_batched(count, 3, a.data(), a.data(), status.data());
  ck_assert_int_eq(std::count(status.begin(), status.end(), GRAFT_SINGULAR), count);
}
END_TEST

// A cycle of levels, some of which are all but closed, with a sum rule in place of one balance. The
// same flux passes through all, so a level's population is inverse to its rate. Shortcuts that
// carry equal fluxes both ways leave that as it is.
START_TEST(small_rates_decide_the_populations) {
  const Random random(9);
  constexpr size_t count = 300;
  for (const size_t n : {6, 19, 40}) {
    const auto below = [&](size_t limit) { return gsl_rng_uniform_int(random, limit); };
    Values a;
    Values x;
    Values exact;
    for (size_t k = 0; k < count; ++k) {
      Values rates(n);
      for (double &rate : rates)
        rate = std::ldexp(1, -static_cast<int>(below(100)));
      const Padded balance = tabulate(n, n, [](size_t, size_t) { return 0; });
      const auto link = [&](size_t from, size_t to, double flux) {
        balance(to, from) += flux * rates[from];
        balance(from, from) -= flux * rates[from];
      };
      for (size_t i = 0; i < n; ++i) {
        const size_t other = below(n);
        const double flux = below(2) == 0 ? std::ldexp(3, -static_cast<int>(below(20))) : 0;
        link(i, (i + 1) % n, 1);
        link(i, other, flux);
        link(other, i, flux);
      }
      const size_t rule = below(n);
      std::fill_n(&balance(rule), n, 1);
      const Sizes order = permutation(random, n);
      append(a, permuted(balance, order, order));
      double total = 0;
      for (const double rate : rates)
        total += 1 / rate;
      for (const size_t i : order) {
        x.push_back(i == rule ? 1 : 0);
        exact.push_back(1 / rates[i] / total);
      }
    }
    ASSERT_STATUS(graft_solve_batched(count, n, a.data(), x.data(), x.data(), nullptr), 0, "cycle",
                  n);
    for (size_t i = 0; i < x.size(); ++i)
      ASSERT_AT_MOST(std::abs(x[i] - exact[i]), 1e-9 * std::max(exact[i], 1e-10), "cycle", n);
  }
}
END_TEST

START_TEST(in_place_a_failed_member_keeps_its_input) {
  Values a{0, 2, 4, 1, 1, 1, 1, 1, 2, 0, 0, 4, 1, 0, 0, 1};
  Values x{6, 7, 1, 2, 2, 2, INFINITY, 3};
  ASSERT_REFUSED(graft_solve_batched(4, 2, a.data(), x.data(), x.data(), nullptr), GRAFT_SINGULAR,
                 "member 1");
  ck_assert(x == (Values{1, 3, 1, 2, 1, 0.5, INFINITY, 3}));
  ASSERT_REFUSED(graft_invert_batched(3, 2, a.data(), a.data(), nullptr), GRAFT_SINGULAR,
                 "member 1");
  ck_assert(a == (Values{-0.125, 0.25, 0.5, 0, 1, 1, 1, 1, 0.5, 0, 0, 0.25, 1, 0, 0, 1}));
}
END_TEST

// On the GPU the second is 400 MB, which streams through in pieces.
START_TEST(a_long_batch_keeps_its_order) {
  for (const auto &[count, n] : {std::pair(10001, 5), std::pair(1001, 33)}) {
    LongBatch batch(is_on_gpu() ? 47 * count : count, n);
    ck_assert_uint_eq(batch.wrong_solutions(), 0);
    ASSERT_CONTAINS(graft_last_error(), "member 996");
    ck_assert_uint_eq(batch.wrong_inverses(), 0);
  }
}
END_TEST

START_TEST(an_empty_batch_is_a_success) {
  ASSERT_OK(graft_solve_batched(0, 3, nullptr, nullptr, nullptr, nullptr));
  ASSERT_OK(graft_invert_batched(0, 3, nullptr, nullptr, nullptr));
  ASSERT_OK(graft_solve_mixed(0, nullptr, nullptr, nullptr, nullptr));
  ASSERT_OK(graft_invert_mixed(0, nullptr, nullptr, nullptr));
}
END_TEST

START_TEST(a_bad_argument_fails_every_member) {
  constexpr auto invalid = GRAFT_INVALID_ARGUMENT;
  Padded identity(2, 2, {1, 0, 0, 1});
  Padded oblong(2, 3);
  Padded result = blank(2, 2);
  Padded other = blank(2, 2);
  const Padded tall(3, 1);
  std::array<graft_status, 2> status{};
  const auto assert_refused = [&](graft_status returned, graft_status code, const char *part) {
    ASSERT_FAILS(returned, code, code, part);
    ck_assert(status[0] == code && status[1] == code && is_blank(result) && is_blank(other));
    status = {};
  };
  const double *in = &identity(0);
  double *out = &result(0);
  assert_refused(graft_solve_batched(2, 0, in, in, out, status.data()), invalid, "n is 0");
  assert_refused(graft_solve_batched(2, 1, nullptr, in, out, status.data()), invalid, "a is");
  assert_refused(graft_solve_batched(2, 1, in, nullptr, out, status.data()), invalid, "b is");
  assert_refused(graft_solve_batched(2, 1, in, in, nullptr, status.data()), invalid, "x is");
  assert_refused(graft_invert_batched(2, 1, in, nullptr, status.data()), invalid, "inverse is");

  std::array<gsl_matrix *, 2> a{identity, nullptr};
  std::array<gsl_vector *, 2> b{identity.vector(), tall.vector()};
  const std::array<gsl_vector *, 2> x{result.vector(), other.vector()};
  const std::array<gsl_matrix *, 2> inverse{result, other};
  const auto solve = [&] {
    return graft_solve_mixed(2, a.data(), b.data(), x.data(), status.data());
  };
  const auto invert = [&] {
    return graft_invert_mixed(2, a.data(), inverse.data(), status.data());
  };
  assert_refused(graft_invert_mixed(2, nullptr, inverse.data(), status.data()), invalid, "NULL");
  assert_refused(invert(), invalid, "NULL");
  a[1] = oblong;
  assert_refused(invert(), GRAFT_SHAPE_MISMATCH, "2 x 3");
  a[1] = identity;
  assert_refused(solve(), GRAFT_SHAPE_MISMATCH, "3");
  b[1] = nullptr;
  assert_refused(solve(), invalid, "NULL");
}
END_TEST

const Registration group({"batches",
                          on_both,
                          {members_of_one_size_are_solved_and_inverted,
                           members_of_mixed_sizes_are_solved_and_inverted,
                           a_batch_may_be_one_large_matrix, a_member_fails_alone,
                           without_a_failure_the_first_warning_is_returned, every_member_is_refined,
                           uneven_scales_do_not_harm_a_member, no_singular_member_gets_an_inverse,
                           small_rates_decide_the_populations,
                           in_place_a_failed_member_keeps_its_input, a_long_batch_keeps_its_order,
                           an_empty_batch_is_a_success, a_bad_argument_fails_every_member}});

} // namespace
