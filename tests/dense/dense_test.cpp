// <graft/dense.h> on one host matrix.
#include "dense/host/solver.hpp"

#include "support/leaks.hpp"

using namespace test;

namespace {

// The ranges of the exponents of the factors.
struct Scaling {
  const char *name;
  double least_row, most_row, least_column, most_column;
};

constexpr std::array<Scaling, 7> scalings{{{"small a and b", -150, -150, 0, 0},
                                           {"large a and b", 150, 150, 0, 0},
                                           {"small a", 0, 0, -150, -150},
                                           {"large a", 0, 0, 150, 150},
                                           {"columns", 0, 0, -150, 150},
                                           {"rows", -150, 150, 0, 0},
                                           {"rows and columns", -75, 75, -75, 75}}};

void assert_singular(const char *name, const Padded &a) {
  const size_t n = a.rows();
  const Padded b(n, 2, Values(2 * n, 1));
  Padded x = blank(n, 2);
  Padded inverse = blank(n, n);
  Factors factors;
  ASSERT_STATUS(graft_solve(a, b.vector(), x.vector()), GRAFT_SINGULAR, name, n);
  ASSERT_STATUS(graft_solve_many(a, b, x), GRAFT_SINGULAR, name, n);
  ASSERT_STATUS(graft_invert(a, inverse), GRAFT_SINGULAR, name, n);
  ASSERT_STATUS(graft_factor_lu(a, factors.out()), GRAFT_SINGULAR, name, n);
  ck_assert(is_blank(x) && is_blank(inverse));
}

START_TEST(every_kind_and_size_is_solved_and_inverted) {
  const Random random(1);
  for_each_matrix(random, 1025, [&](const Kind &kind, const Padded &a) {
    const size_t n = a.rows();
    const Padded b = right_sides(random, n);
    const Padded x = blank(n);
    Padded inverse = blank(n, n);
    const Values before = a.values();
    ASSERT_STATUS(graft_solve(a, b.vector(), x.vector()), 0, kind.name, n);
    assert_solves(kind.name, a, b, x);
    ASSERT_STATUS(graft_invert(a, inverse), 0, kind.name, n);
    assert_inverts(kind, a, inverse);
    ck_assert(a.values() == before);
  });
}
END_TEST

START_TEST(several_right_sides_are_solved) {
  const Random random(2);
  for_each_matrix(random, 321, [&](const Kind &kind, const Padded &a) {
    const size_t n = a.rows();
    const size_t columns = 1 + gsl_rng_uniform_int(random, n <= 65 ? 40 : 10);
    const Padded b = right_sides(random, n, columns);
    Padded x = blank(n, columns);
    ASSERT_STATUS(graft_solve_many(a, b, x), 0, kind.name, n);
    assert_solves(kind.name, a, b, x);
  });
}
END_TEST

START_TEST(results_may_replace_their_inputs) {
  const Random random(3);
  for (const size_t n : {1, 7, 33, 257})
    for (const Kind &kind : {kinds[0], kinds[2], kinds[10]}) {
      const Padded a = kind.make(random, n);
      const Padded b = right_sides(random, n);
      const Padded sides = right_sides(random, n, 3);
      const Padded x(n, 1, b.values());
      Padded many = sides;
      Padded inverse = a;
      ASSERT_OK(graft_solve(a, x.vector(), x.vector()));
      ASSERT_OK(graft_solve_many(a, many, many));
      ASSERT_OK(graft_invert(inverse, inverse));
      assert_solves(kind.name, a, b, x);
      assert_solves(kind.name, a, sides, many);
      assert_inverts(kind, a, inverse);
    }
}
END_TEST

// Without refinement, the error would be near 1e-16 times the condition number.
START_TEST(refinement_finds_the_exact_solution) {
  const Random random(4);
  for (const size_t n : sizes_between(3, 1025))
    for (const double condition : {1e8, 1e10, 1e12}) {
      if (n > 130 && condition != 1e12)
        continue;
      const Padded a = ill_conditioned(random, n, condition);
      const Padded exact = small_integers(random, n, 1 + n % 3);
      Padded x = blank(n, exact.columns());
      ASSERT_STATUS(graft_solve_many(a, product(a, exact), x), 0, "integers", n);
      ASSERT_AT_MOST(largest_difference(x.values(), exact.values()), 1e-11, "integers", n);
    }
}
END_TEST

void assert_scaled_systems_solved(const Kind &kind) {
  const Random random(5);
  for (const Scaling &scaling : scalings)
    for (const size_t n : {1, 7, 17, 33, 65, 257}) {
      const Values rows = powers_of_ten(random, n, scaling.least_row, scaling.most_row);
      const Values columns = powers_of_ten(random, n, scaling.least_column, scaling.most_column);
      const Padded a = scaled(kind.make(random, n), rows, columns);
      const Padded b = scaled(right_sides(random, n), rows, {1});
      const Padded x = blank(n);
      const std::string name = std::string(kind.name) + ", " + scaling.name;
      ASSERT_STATUS(graft_solve(a, b.vector(), x.vector()), 0, name.c_str(), n);
      ASSERT_AT_MOST(backward_error(a, b, x), 1e-14, name.c_str(), n);
    }
}

START_TEST(scaling_does_not_harm_a_full_system) { assert_scaled_systems_solved({"full", full}); }
END_TEST

// Here rounding noise in a large row can outbid the true pivot in a small one.
START_TEST(scaling_does_not_harm_a_sparse_system) {
  assert_scaled_systems_solved({"band and row", band_and_row});
  assert_scaled_systems_solved({"small blocks", small_blocks});
}
END_TEST

// The first row has the largest entry of the first column. It swamps the two others, which become
// equal.
START_TEST(a_pivot_that_a_large_row_wipes_out_is_found_again) {
  const Padded a(3, 3, {2, 0x1p71, 0x1p71, 1, 1, 0, 1, 2, 0});
  const Padded b(3, 1, {0x1p71, 1, 2});
  const Padded x = blank(3);
  ASSERT_OK(graft_solve(a, b.vector(), x.vector()));
  ASSERT_AT_MOST(largest_difference(x.values(), {0, 1, 0}), 1e-16, "swamped", 3);
}
END_TEST

// Uneven scales steer the pivots, which costs some digits, and can rightly fail the probe.
START_TEST(scaling_does_little_harm_to_an_inverse) {
  const Random random(6);
  for (const size_t n : {1, 7, 33, 130})
    for (const Scaling &scaling : scalings) {
      const Values rows = powers_of_ten(random, n, scaling.least_row, scaling.most_row);
      const Values columns = powers_of_ten(random, n, scaling.least_column, scaling.most_column);
      const bool even = rows.front() == rows.back() && columns.front() == columns.back();
      const Padded a = full(random, n);
      Padded inverse = blank(n, n);
      if (const int status = graft_invert(scaled(a, rows, columns), inverse);
          even || !is_warning(status))
        ASSERT_STATUS(status, 0, scaling.name, n);
      ASSERT_AT_MOST(inverse_error(a, scaled(inverse, columns, rows)), even ? 1e-13 : 1e-10,
                     scaling.name, n);
    }
}
END_TEST

START_TEST(a_zero_right_side_has_a_zero_solution) {
  const Random random(7);
  for (const size_t n : {1, 9, 65, 257}) {
    const Padded b = right_sides(random, n, 2);
    Padded x = blank(n, 2);
    gsl_vector_set_zero(b.vector());
    const Padded a = full(random, n);
    ASSERT_OK(graft_solve_many(a, b, x));
    ck_assert(gsl_vector_isnull(x.vector()));
    assert_solves("full", a, b, x);
  }
}
END_TEST

START_TEST(singular_patterns_and_values_leave_the_result_alone) {
  const Random random(8);
  for (const size_t n : {3, 9, 17, 33, 65, 130}) {
    const auto pattern = [&](auto has) {
      return shuffled(random, tabulate(n, n, [&](size_t i, size_t j) {
                        return has(i, j) ? signed_uniform(random) : 0;
                      }));
    };
    const size_t half = n / 2;
    assert_singular("zero row", pattern([](size_t i, size_t) { return i != 0; }));
    assert_singular("zero column", pattern([](size_t, size_t j) { return j != 0; }));
    assert_singular("oblong blocks",
                    pattern([&](size_t i, size_t j) { return (i <= half) == (j < half); }));
    assert_singular("too many rows for their columns",
                    pattern([&](size_t i, size_t j) { return i > half || j < half; }));
    assert_singular("two rows with one column", pattern([](size_t i, size_t j) {
                      return i < 2 ? j == 0 : i <= j + 2 && j <= i;
                    }));
    assert_singular("dependent rows", shuffled(random, dependent_rows(random, n)));

    const Padded block = dependent_rows(random, 3);
    assert_singular("one dependent block",
                    shuffled(random, tabulate(n, n, [&](size_t i, size_t j) {
                               return i < 3 && j < 3 ? block(i, j) : i == j ? 1 : 0;
                             })));
    assert_singular("a chain with no way out", tabulate(n, n, [&](size_t i, size_t j) {
                      return i == j ? 1 : j == (i + 1) % n ? -0.625 : j == (i + 2) % n ? -0.375 : 0;
                    }));
  }
}
END_TEST

START_TEST(messages_count_the_rows_of_the_whole_matrix) {
  const Random random(9);
  for (const size_t n : {23, 65, 257})
    for (const Kind &kind : {kinds[0], kinds[2], kinds[3], kinds[5]}) {
      Padded x = blank(n);
      for (const auto &[value, code] : {std::pair(1e-3, 2), std::pair(0.0, 3)}) {
        const Padded a = kind.make(random, n);
        const Padded b = right_sides(random, n);
        const std::string row = std::to_string(spoil_fullest_row(a, b, value));
        ASSERT_REFUSED(graft_solve_many(a, b, x), code, "residual of row " + row + " ");
        assert_solves(kind.name, a, b, x);
      }

      const Padded b = right_sides(random, n);
      const Padded regular = kind.make(random, n - 1);
      const Padded a = tabulate(n, n, [&](size_t i, size_t j) {
        return i == 19 || j == 11 ? 0 : regular(i > 19 ? i - 1 : i, j > 11 ? j - 1 : j);
      });
      ASSERT_STATUS(graft_solve_many(a, b, x), GRAFT_SINGULAR, kind.name, n);
      if (std::string(graft_last_error()).find("row 19") == std::string::npos)
        ASSERT_CONTAINS(graft_last_error(), "column 11");
    }
}
END_TEST

START_TEST(non_finite_input_is_named_and_leaves_the_result_alone) {
  const Random random(10);
  for (const size_t n : {7, 33, 257})
    for (const Kind &kind : {kinds[0], kinds[2], kinds[10]})
      for (const double bad : {NAN, -INFINITY}) {
        const Padded a = kind.make(random, n);
        const Padded b = right_sides(random, n, 2);
        Padded x = blank(n, 2);
        Padded inverse = blank(n, n);
        const std::string place = "row 5, column " + std::to_string(n - 1);
        const double good = std::exchange(a(5, n - 1), bad);
        ASSERT_REFUSED(graft_solve_many(a, b, x), GRAFT_NOT_FINITE, place);
        ASSERT_REFUSED(graft_invert(a, inverse), GRAFT_NOT_FINITE, place);
        a(5, n - 1) = good;
        b(6, 1) = bad;
        ASSERT_REFUSED(graft_solve_many(a, b, x), GRAFT_NOT_FINITE, "row 6");
        ck_assert(is_blank(x) && is_blank(inverse));
      }
}
END_TEST

START_TEST(bad_arguments_are_named) {
  constexpr auto invalid = GRAFT_INVALID_ARGUMENT;
  constexpr auto misshapen = GRAFT_SHAPE_MISMATCH;
  const Padded a(2, 2, {2, 0, 0, 2});
  const Padded b(2, 1);
  Padded x = blank(2);
  Padded wide = blank(2, 3);
  Padded tall = blank(3);
  const gsl_matrix empty{};
  ASSERT_REFUSED(graft_solve(nullptr, b.vector(), x.vector()), invalid, "a is NULL");
  ASSERT_REFUSED(graft_solve(a, nullptr, x.vector()), invalid, "b is NULL");
  ASSERT_REFUSED(graft_solve_many(a, b, nullptr), invalid, "x is NULL");
  ASSERT_REFUSED(graft_invert(a, nullptr), invalid, "inverse is NULL");
  ASSERT_REFUSED(graft_solve_many(&empty, b, x), invalid, "a is empty");
  ASSERT_REFUSED(graft_solve_many(wide, b, x), misshapen, "a is 2 x 3");
  ASSERT_REFUSED(graft_solve(a, tall.vector(), x.vector()), misshapen, "b ");
  ASSERT_REFUSED(graft_solve(a, b.vector(), tall.vector()), misshapen, "x ");
  ASSERT_REFUSED(graft_solve_many(a, b, wide), misshapen, "x is 2 x 3");
  ASSERT_REFUSED(graft_invert(a, wide), misshapen, "inverse is 2 x 3");
  if (!is_on_gpu())
    ASSERT_REFUSED(graft_solve_device(a, b, x, nullptr), GRAFT_NO_GPU, "GPU");
  ck_assert(is_blank(x) && is_blank(wide) && is_blank(tall));
}
END_TEST

START_TEST(a_hundred_thousand_calls_leave_the_heap_flat) {
  ck_assert(make_calls(1000));
  const double before = heap_bytes();
  ck_assert(make_calls(100000));
  ck_assert_double_le(heap_bytes(), before + 65536);
}
END_TEST

// The GPU's solver frees its workspace by the same code.
START_TEST(a_workspace_above_the_allowance_is_not_kept) {
  constexpr size_t n = 700; // 3.9 MB
  constexpr size_t kept_bytes = size_t{1} << 20;
  const Random random(14);
  const Padded a = full(random, n);
  const Padded b = right_sides(random, n);
  const Padded x = blank(n);
  graft::Cpu cpu;
  graft::HostSolver solver(cpu);
  solver.allow({1, kept_bytes});
  const double before = heap_bytes();
  solver.solve_alone({view(a), view(b), view(x)});
  ck_assert_double_le(heap_bytes(), before + kept_bytes);
  assert_solves("full", a, b, x);
}
END_TEST

const Registration group(
    {"dense",
     on_both,
     {every_kind_and_size_is_solved_and_inverted, several_right_sides_are_solved,
      results_may_replace_their_inputs, refinement_finds_the_exact_solution,
      scaling_does_not_harm_a_full_system, scaling_does_not_harm_a_sparse_system,
      a_pivot_that_a_large_row_wipes_out_is_found_again, scaling_does_little_harm_to_an_inverse,
      a_zero_right_side_has_a_zero_solution, singular_patterns_and_values_leave_the_result_alone,
      messages_count_the_rows_of_the_whole_matrix,
      non_finite_input_is_named_and_leaves_the_result_alone, bad_arguments_are_named}});
const Registration memory({"host-memory",
                           on_cpu,
                           {a_hundred_thousand_calls_leave_the_heap_flat,
                            a_workspace_above_the_allowance_is_not_kept}});

} // namespace
