// A dense result is right, or its status says that it is not, through every interface.
#include <graft/batch.h>
#include <graft/fixed_point.h>
#include <graft/legacy.h>

#include "dense/chains.hpp"

#include "dense/solution_checks.hpp"

using namespace test;

namespace {

struct SolveAttempt {
  const char *name;
  int status;
  Padded x;
};

// One cell, which takes its first solution as its fixed point.
struct Cell {
  Values a, b, x;

  static int assemble(const graft_cells *cells, void *data) {
    const Cell &cell = *static_cast<Cell *>(data);
    std::copy(cell.a.begin(), cell.a.end(), cells->a);
    std::copy(cell.b.begin(), cell.b.end(), cells->b);
    return 0;
  }

  static int update(const graft_cells *cells, void *data) {
    if (cells->solved[0] != 0)
      static_cast<Cell *>(data)->x.assign(cells->x, cells->x + cells->n);
    cells->converged[0] = 1;
    return 0;
  }
};

std::vector<SolveAttempt> solve_every_way(const Padded &a, const Padded &b) {
  const size_t n = a.rows();
  std::vector<SolveAttempt> outcomes;
  Padded x = blank(n);
  outcomes.push_back({"alone", graft_solve_many(a, b, x), x});

  Factors factors;
  Padded kept = blank(n);
  const int factored = graft_factor_lu(a, factors.out());
  outcomes.push_back(
      {"kept", factored != 0 ? factored : graft_factors_solve_many(factors, b, kept), kept});

  Cell cell{a.values(), b.values(), Values(n, unwritten)};
  Values member = cell.x;
  const int batched =
      graft_solve_batched(1, n, cell.a.data(), cell.b.data(), member.data(), nullptr);
  outcomes.push_back({"batched", batched, Padded(n, 1, member)});
  const int iterated =
      graft_fixed_point(1, n, 1, Cell::assemble, Cell::update, &cell, nullptr, nullptr, 1);
  outcomes.push_back({"iterated", iterated, Padded(n, 1, cell.x)});
  return outcomes;
}

double error_of(const Padded &found, const Values &exact) {
  return largest_difference(found.values(), exact) /
         largest_difference(exact, Values(exact.size()));
}

void assert_right(const Padded &a, const Padded &b, const Values &exact, double tolerance) {
  for (const SolveAttempt &way : solve_every_way(a, b)) {
    ASSERT_STATUS(way.status, 0, way.name, a.rows());
    ASSERT_AT_MOST(error_of(way.x, exact), tolerance, way.name, a.rows());
  }
}

void assert_steady(const SteadyState &state, int status) {
  for (const SolveAttempt &way : solve_every_way(state.a, state.b)) {
    ASSERT_STATUS(way.status, status, way.name, state.a.rows());
    ASSERT_AT_MOST(state.error(way.x), 1e-9, way.name, state.a.rows());
  }
}

void assert_distrusted(const Padded &a, const Padded &b) {
  for (const SolveAttempt &way : solve_every_way(a, b))
    ck_assert_msg(way.status == (is_blank(way.x) ? GRAFT_SINGULAR : GRAFT_INACCURATE),
                  "%s, n = %zu: the status is %d", way.name, a.rows(), way.status);
}

Padded ones(size_t n) { return {n, 1, Values(n, 1)}; }

Padded hilbert(size_t n, double scale = 1) {
  return tabulate(n, n, [&](size_t i, size_t j) { return scale / static_cast<double>(i + j + 1); });
}

START_TEST(steady_states_cross_any_barrier) {
  const Random random(1);
  for (const size_t n : {7, 9, 19, 27, 65, 201})
    for (const double height : {1e6, 1e12, 1e15, 1e18, 1e24, 1e30})
      for (size_t trial = 0; trial < (n < 30 ? 4 : 1); ++trial)
        assert_steady(with_rule(random, barrier(n, height)), GRAFT_SUCCESS);
  assert_steady(with_rule(random, barrier(65, 1e200)), GRAFT_SUCCESS);
}
END_TEST

START_TEST(rugged_chains_are_solved) {
  const Random random(2);
  for (size_t n = 4; n < 60; ++n) {
    Chain chain{Values(n), Values(n)};
    for (Values *rates : {&chain.up, &chain.down})
      for (double &rate : *rates)
        rate = std::ldexp(1, -static_cast<int>(gsl_rng_uniform_int(random, 40)));
    assert_steady(with_rule(random, chain), GRAFT_SUCCESS);
  }
}
END_TEST

START_TEST(a_level_that_nothing_leaves_gets_everything) {
  Chain chain = barrier(19, 1e30);
  chain.down.back() = 0;
  const Padded a = chain.balances();
  std::fill_n(&a(0), 19, 1);
  Values last(19);
  last.back() = 1;
  assert_steady({a, Padded(19, 1, {1}), last}, GRAFT_SUCCESS);
}
END_TEST

START_TEST(each_block_has_its_own_rule_or_none) {
  const Random random(3);
  const Padded plain = positive_definite(random, 5);
  const std::array<SteadyState, 3> parts{with_rule(random, barrier(9, 1e30)),
                                         {plain, product(plain, ones(5)), Values(5, 1)},
                                         with_rule(random, barrier(27, 1e20))};
  SteadyState all{Padded(41, 41, Values(size_t{41} * 41)), Padded(41, 1), {}};
  for (const SteadyState &part : parts) {
    const size_t first = all.x.size();
    for (size_t i = 0; i < part.x.size(); ++i) {
      std::copy_n(&part.a(i), part.x.size(), &all.a(first + i, first));
      all.b(first + i) = part.b(i);
    }
    all.x.insert(all.x.end(), part.x.begin(), part.x.end());
  }
  assert_steady(all, GRAFT_SUCCESS);
}
END_TEST

// None of these is the plain form of a steady state, but all have short entries.
START_TEST(other_exact_forms_cross_a_barrier) {
  const Random random(11);
  for (const size_t n : {9, 19, 41}) {
    const Chain chain = barrier(n, 1e30);
    const SteadyState plain = with_rule(random, chain);
    Values factors(n);
    for (size_t i = 0; i < n; ++i)
      factors[i] = std::ldexp(i % 2 == 0 ? 3 : -1, static_cast<int>(i % 7));
    assert_steady({scaled(plain.a, factors, Values(n, 1)), scaled(plain.b, factors, {1}), plain.x},
                  GRAFT_SUCCESS);
    const Padded a = chain.balances();
    const Padded lifted = tabulate(n, n, [&](size_t i, size_t j) { return a(i, j) + 1; });
    assert_steady({lifted, ones(n), chain.populations()}, GRAFT_SUCCESS);
  }
}
END_TEST

// In twice the working precision, the first row's residual does not see its last term whole.
START_TEST(terms_that_cancel_hide_no_error) {
  for (const double large : {1e20, 1e24, 1e26, 1e28, 1e32, 1e40})
    assert_right(Padded(3, 3, {1, large, 0.7, 0, 1, 0, 0, 0, 1}), Padded(3, 1, {large, 1, 1}),
                 {-0.7, 1, 1}, 1e-9);
}
END_TEST

START_TEST(a_rounded_diagonal_gives_the_steady_state_with_a_warning) {
  const Random random(4);
  for (const size_t n : {19, 27, 65}) {
    const SteadyState state = with_rule(random, barrier(n, 1e30, 0.1));
    assert_steady(state, GRAFT_INACCURATE);
    Values a = state.a.values();
    Values x = state.b.values();
    ASSERT_FAILS(solve_matrix(a.data(), x.data(), static_cast<int>(n), x.data(), 0), 2,
                 GRAFT_INACCURATE, "steady state of the rates");
    ck_assert_str_eq(get_matrix_error_string(2), graft_status_string(GRAFT_INACCURATE));
    ASSERT_AT_MOST(state.error(Padded(n, 1, x)), 1e-10, "solve_matrix", n);
  }
}
END_TEST

// Equal rates round their sum in the same direction in every column, by many last bits.
START_TEST(a_rate_matrix_without_its_rule_is_distrusted) {
  const Random random(5);
  for (const size_t n : {3, 8, 20, 50, 130, 257})
    for (const bool are_equal : {false, true}) {
      Padded a =
          tabulate(n, n, [&](size_t, size_t) { return are_equal ? 0.1 : gsl_rng_uniform(random); });
      for (size_t j = 0; j < n; ++j) {
        a(j, j) = 0;
        for (size_t i = 0; i < n; ++i)
          a(j, j) -= i == j ? 0 : a(i, j);
      }
      assert_distrusted(a, Padded(n, 1, Values(n)));
      assert_distrusted(a, Padded(n, 1, {1}));
      assert_distrusted(a, product(a, small_integers(random, n)));
    }
}
END_TEST

START_TEST(what_is_singular_but_for_rounding_is_distrusted) {
  const Random random(6);
  for (const size_t n : {13, 14, 20, 40})
    for (const Padded &b : {ones(n), product(hilbert(n), ones(n)), Padded(n, 1, Values(n))})
      assert_distrusted(hilbert(n), b);
  for (const size_t n : {3, 5, 9, 24, 33, 130}) {
    const Padded thin =
        tabulate(n, n, [&](size_t, size_t j) { return j == 0 ? 0 : signed_uniform(random); });
    const Padded a = product(thin, full(random, n));
    assert_distrusted(a, right_sides(random, n));
    assert_distrusted(a, product(a, right_sides(random, n)));
  }
}
END_TEST

// No pivot is small here, since rounding errors grow a little in each step.
START_TEST(a_singular_system_with_solutions_is_refused) {
  const Random random(7);
  for (const size_t n : {19, 27, 65}) {
    const Padded a = barrier(n, 1e24).balances();
    for (const SolveAttempt &way : solve_every_way(a, product(a, small_integers(random, n))))
      ASSERT_STATUS(way.status, GRAFT_SINGULAR, way.name, n);
  }
}
END_TEST

START_TEST(ill_conditioned_systems_are_solved_without_a_warning) {
  const Random random(8);
  for (size_t n = 2; n <= 10; ++n) {
    const Padded a = hilbert(n, 232792560); // integers
    const Padded x = small_integers(random, n);
    const Padded b = product(a, x);
    assert_right(a, b, x.values(), 1e-14);
    // A third of x has no exact solution in doubles.
    assert_right(hilbert(n, 3 * 232792560.0), b, scaled(x, Values(n, 1 / 3.0), {1}).values(),
                 1e-14);
  }
}
END_TEST

// Wilkinson's matrix doubles its last column in each step of the elimination.
START_TEST(growing_entries_are_avoided) {
  const Random random(9);
  for (const size_t n : {70, 130}) {
    const Padded a = tabulate(n, n, [&](size_t i, size_t j) {
      return j + 1 == n ? 1 - static_cast<double>(i % 5) / 8 : i == j ? 1 : i > j ? -0.875 : 0;
    });
    const Padded x = small_integers(random, n);
    assert_right(a, product(a, x), x.values(), 1e-13);

    const Padded turned = tabulate(n, n, [&](size_t i, size_t j) { return a(j, i); });
    Padded inverse = blank(n, n);
    ASSERT_OK(graft_invert(turned, inverse));
    ASSERT_AT_MOST(inverse_error(turned, inverse), 1e-13, "growth", n);
  }
}
END_TEST

Padded dominant_integers(const Random &random, size_t n) {
  return tabulate(n, n, [&](size_t i, size_t j) {
    return std::round(4 * signed_uniform(random)) + (i == j ? 4 * static_cast<double>(n) : 0);
  });
}

START_TEST(the_ends_of_the_range_are_solved) {
  const Random random(10);
  for (const size_t n : {2, 7, 33, 70})
    for (const double scale : {0x1p-1074, 0x1p-1030, 0x1p-1000, 0x1p1010}) {
      const Padded a = dominant_integers(random, n);
      const Padded x = small_integers(random, n);
      const Padded b = product(a, x);
      const Values even(n, 1);
      Values some = even;
      some[1] = scale;
      for (const Values &rows : {Values(n, scale), some})
        assert_right(scaled(a, rows, even), scaled(b, rows, {1}), x.values(), 1e-15);
      const double side = scale < 1 ? 0x1p-100 : 1;
      Values exact = scaled(x, even, {side}).values();
      exact[1] /= scale;
      assert_right(scaled(a, even, some), scaled(b, even, {side}), exact, 1e-15);
      if (scale > 0x1p-1074)
        assert_right(a, scaled(b, even, {scale}), scaled(x, even, {scale}).values(), 1e-15);
    }
}
END_TEST

START_TEST(a_solution_that_underflows_is_inaccurate) {
  Padded x = blank(1);
  ASSERT_REFUSED(graft_solve_many(Padded(1, 1, {3}), Padded(1, 1, {1e-320}), x), GRAFT_INACCURATE,
                 "estimated error of x is");
  ASSERT_NEAR(x(0) / 1e-320, 1 / 3.0, 1e-3);
}
END_TEST

// Entry (i, j) of the inverse of Hilbert's matrix is p_i p_j / (i + j + 1).
Values inverse_of_hilbert(size_t n, double scale) {
  std::vector<long double> p{static_cast<long double>(n)};
  for (size_t i = 1; i < n; ++i)
    p.push_back(-p.back() * static_cast<long double>((n - i) * (n + i)) /
                static_cast<long double>(i * i));
  return tabulate(n, n,
                  [&](size_t i, size_t j) {
                    return static_cast<double>(p[i] * p[j] / static_cast<long double>(i + j + 1) /
                                               scale);
                  })
      .values();
}

// Those of 9 and 10 rows start with an error above the tolerance.
START_TEST(an_inverse_is_improved_or_distrusted) {
  constexpr double scale = 144403552893600; // makes integers of up to 18 rows
  for (size_t n = 2; n <= 18; ++n) {
    const Padded a = hilbert(n, scale);
    Padded alone = blank(n, n);
    Values member = a.values();
    const int alone_status = graft_invert(a, alone);
    const int batch_status = graft_invert_batched(1, n, member.data(), member.data(), nullptr);
    for (const SolveAttempt &way : {SolveAttempt{"alone", alone_status, alone},
                                    {"batched", batch_status, Padded(n, n, member)}})
      if (n >= 15)
        ASSERT_STATUS(way.status, GRAFT_INACCURATE, way.name, n);
      else if (n <= 10 || way.status != GRAFT_INACCURATE) {
        ck_assert(way.status == 0 || (n > 7 && way.status == GRAFT_RELATIVE_RESIDUAL));
        ASSERT_AT_MOST(error_of(way.x, inverse_of_hilbert(n, scale)), 1e-7, way.name, n);
      }
  }
}
END_TEST

START_TEST(a_singular_rate_matrix_has_no_inverse) {
  const Random random(12);
  const auto rate = [&] {
    return static_cast<double>((1 + gsl_rng_uniform_int(random, 9))
                               << gsl_rng_uniform_int(random, 36));
  };
  for (int trial = 0; trial < (is_on_gpu() ? 300 : 3000); ++trial) {
    Padded inverse = blank(3, 3);
    const Chain chain{{rate(), rate()}, {rate(), rate()}};
    ASSERT_STATUS(graft_invert(chain.balances(), inverse), GRAFT_SINGULAR, "rates", 3);
  }
}
END_TEST

const Registration group(
    {"accuracy",
     on_both,
     {steady_states_cross_any_barrier, rugged_chains_are_solved,
      a_level_that_nothing_leaves_gets_everything, each_block_has_its_own_rule_or_none,
      other_exact_forms_cross_a_barrier, terms_that_cancel_hide_no_error,
      a_singular_rate_matrix_has_no_inverse,
      a_rounded_diagonal_gives_the_steady_state_with_a_warning,
      a_rate_matrix_without_its_rule_is_distrusted, what_is_singular_but_for_rounding_is_distrusted,
      a_singular_system_with_solutions_is_refused,
      ill_conditioned_systems_are_solved_without_a_warning, growing_entries_are_avoided,
      the_ends_of_the_range_are_solved, a_solution_that_underflows_is_inaccurate,
      an_inverse_is_improved_or_distrusted}});

} // namespace
