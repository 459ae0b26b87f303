// The sparse direct solver, against known solutions.
#include "sparse/direct/direct_solver.hpp"
#include "support/harness.hpp"
#include "support/throws.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <random>

using namespace test;
using graft::sparse::DirectReport;
using graft::sparse::DirectSolver;

namespace {

using Numbers = std::vector<double>;
using Field = std::function<double(int row, int column)>;

struct Equations {
  explicit Equations(int size) : rows(size) {}

  Equations(int size, const Field &entry) : rows(size) {
    for (int i = 0; i < size; ++i)
      for (int j = 0; j < size; ++j)
        if (const double value = entry(i, j); value != 0)
          rows[i][j] = value;
  }

  void link(int i, int j, double strength) {
    rows[i][i] += strength;
    rows[j][j] += strength;
    rows[i][j] -= strength;
    rows[j][i] -= strength;
  }

  graft::Csr<double> csr() const {
    return graft::gather_rows<double>(rows.size(), rows.size(), [&](auto visit) {
      for (size_t i = 0; i < rows.size(); ++i)
        for (const auto &[j, value] : rows[i])
          visit(i, j, value);
    });
  }

  Numbers times(const Numbers &x) const {
    Numbers b(x.size());
    for (size_t i = 0; i < rows.size(); ++i)
      for (const auto &[j, value] : rows[i])
        b[i] += value * x[j];
    return b;
  }

  std::vector<std::map<int, double>> rows;
};

// Insulated cells with those conductivities. A link has the lesser of two.
Equations cells(
    int side, const Field &conductivity = [](int, int) { return 1; }) {
  Equations a(side * side);
  for (int i = 0; i < side; ++i)
    for (int j = 0; j < side; ++j)
      for (const auto &[k, l] : {std::pair(i + 1, j), std::pair(i, j + 1)})
        if (k < side && l < side)
          a.link(i * side + j, k * side + l, std::min(conductivity(i, j), conductivity(k, l)));
  return a;
}

Equations with_diagonal(Equations a, double added) {
  for (size_t i = 0; i < a.rows.size(); ++i)
    a.rows[i][static_cast<int>(i)] += added;
  return a;
}

double uneven(int i, int j) { return 1.1 + std::sin(3 * i + 7 * j); }

// Their products with short binary fractions are exact.
Numbers small_integers(size_t size) {
  std::mt19937 random(1);
  Numbers x(size);
  std::generate(x.begin(), x.end(), [&] { return 1 + static_cast<double>(random() % 8); });
  return x;
}

double distance(const Numbers &x, const Numbers &exact) {
  double error = 0, size = 0;
  for (size_t i = 0; i < x.size(); ++i) {
    ck_assert(std::isfinite(x[i]));
    error = std::max(error, std::fabs(x[i] - exact[i]));
    size = std::max(size, std::fabs(exact[i]));
  }
  return error / size;
}

struct Solved : DirectReport {
  Solved(const Equations &a, Numbers b, bool may_be_definite) : DirectReport{}, x(std::move(b)) {
    const graft::Csr<double> csr = a.csr();
    DirectSolver solver(csr.view(), may_be_definite);
    solver.factor(may_be_definite);
    static_cast<DirectReport &>(*this) = solver.solve(x.data(), x.data(), 1e-10);
    name = solver.name();
  }

  Numbers x;
  std::string name;
};

// Returns the solver's name.
std::string assert_solves(const Equations &a, const Numbers &exact, bool may_be_definite) {
  const Solved solved(a, a.times(exact), may_be_definite);
  ck_assert_msg(solved.status == GRAFT_SUCCESS, "%s", solved.cause.c_str());
  ck_assert(!solved.is_singular);
  ASSERT_NEAR(distance(solved.x, exact), 0, 1e-8);
  return solved.name;
}

void assert_chooses(const Equations &a, bool may_be_definite, const char *name) {
  ASSERT_CONTAINS(assert_solves(a, small_integers(a.rows.size()), may_be_definite), name);
}

START_TEST(the_library_suits_the_matrix) {
  assert_chooses(with_diagonal(cells(1), 3), true, "cholmod");
  assert_chooses(with_diagonal(cells(20), 0.25), true, "cholmod");
  assert_chooses(with_diagonal(cells(20), 0.25), false, "klu");
  assert_chooses(with_diagonal(cells(150), -0.125), true, "umfpack");
  const auto band = [](int i, int j) { return i == j ? 2 : std::abs(i - j) == 1 ? -1 : 0; };
  assert_chooses({50, band}, true, "cholmod");
  assert_chooses({50, band}, false, "klu");
  assert_chooses({50, [](int i, int j) { return (i + 7) % 50 == j; }}, false, "klu");
}
END_TEST

// The signs hide it from the tests that come before Cholesky.
START_TEST(an_indefinite_matrix_falls_back_to_lu) {
  for (const int side : {10, 200}) {
    Equations a = with_diagonal(cells(side), -0x1p-10);
    for (auto &row : a.rows)
      for (auto &entry : row)
        entry.second = std::fabs(entry.second);
    assert_chooses(a, true, side == 10 ? "klu" : "umfpack");
  }
}
END_TEST

START_TEST(a_dense_row_is_solved) {
  Equations a = cells(150);
  for (int j = 0; j < 150 * 150; ++j)
    a.rows.back()[j] = 1;
  assert_chooses(a, false, "umfpack");
}
END_TEST

START_TEST(new_values_are_factored_and_old_factors_stay_fixed) {
  for (const int side : {8, 200}) {
    graft::Csr<double> csr = with_diagonal(cells(side), 1).csr();
    DirectSolver solver(csr.view(), true);
    ck_assert(solver.cost().flops > 0 && solver.cost().bytes > 0 && solver.cost().seconds > 0);
    const Numbers exact = small_integers(csr.rows);
    Numbers x(csr.rows), before(csr.rows);
    ASSERT_THROWS(solver.apply(exact.data(), x.data()), "no factors");
    for (const double added : {2.0, -0.125, 0.0, 0.5}) {
      const Equations a = with_diagonal(cells(side), added);
      const Numbers values = a.csr().values;
      std::copy(values.begin(), values.end(), csr.values.begin());
      solver.factor(true);
      ck_assert(solver.is_singular() == (added == 0));
      ck_assert((solver.name() == std::string("cholmod")) == (added >= 0));
      ck_assert_int_eq(solver.solve(a.times(exact).data(), x.data(), 1e-10).status, GRAFT_SUCCESS);
      ck_assert(added == 0 || distance(x, exact) < 1e-8);
    }
    solver.apply(exact.data(), before.data());
    std::fill(csr.values.begin(), csr.values.end(), NAN);
    solver.apply(exact.data(), x.data());
    ck_assert(x == before);
  }
}
END_TEST

START_TEST(penalties_and_scales_do_no_harm) {
  Equations held = cells(20);
  for (int i = 0; i < 20; ++i)
    held.rows[i][i] += 1e30;
  assert_chooses(held, true, "cholmod");
  std::mt19937 random(2);
  const auto power = [&] { return std::ldexp(1, static_cast<int>(random() % 200) - 100); };
  for (int trial = 0; trial < 20; ++trial) {
    Equations a = with_diagonal(cells(5), -0.375);
    Numbers columns(25), exact = small_integers(25);
    std::generate(columns.begin(), columns.end(), power);
    for (int i = 0; i < 25; ++i) {
      const double scale = power();
      for (auto &[j, value] : a.rows[i])
        value *= scale * columns[j];
      exact[i] /= columns[i];
    }
    assert_solves(a, exact, false);
  }
}
END_TEST

// A lens of sand in clay. Beyond a contrast of 2^48, rounding loses what holds it.
START_TEST(a_high_contrast_is_not_taken_for_singular) {
  for (int bits = 24; bits <= 60; bits += 4) {
    Equations a = cells(20, [&](int i, int j) {
      return i < 4 || (i > 9 && i < 15 && j > 3 && j < 12) ? 1 : std::ldexp(1, -bits);
    });
    a.rows[0][0] += 1;
    const Numbers exact = small_integers(400);
    const Solved solved(a, a.times(exact), true);
    ck_assert(!solved.is_singular);
    if (bits <= 44)
      assert_solves(a, exact, true);
  }
}
END_TEST

// Times lcm(1, ..., 31), Hilbert matrices of up to 16 rows are exact, and so are these products.
START_TEST(a_hilbert_matrix_is_right_or_inaccurate) {
  for (int n = 2; n <= 16; ++n)
    for (const bool may_be_definite : {false, true}) {
      const Equations a(n, [](int i, int j) { return 72201776446800.0 / (i + j + 1); });
      const Numbers exact = small_integers(n);
      const Solved solved(a, a.times(exact), may_be_definite);
      ck_assert(!solved.is_singular);
      if (n <= 11 || solved.status == GRAFT_SUCCESS)
        assert_solves(a, exact, may_be_definite);
      else
        ck_assert(solved.status == GRAFT_INACCURATE && !solved.cause.empty());
    }
}
END_TEST

// Partial pivoting can double Wilkinson's last column at every step.
START_TEST(growth_in_the_factors_is_overcome) {
  const Equations a(90, [](int i, int j) { return i == j || j == 89 ? 1 : j < i ? -1 : 0; });
  assert_solves(a, small_integers(90), false);
}
END_TEST

// Two groups of states, which exchange almost nothing. The first row adds the populations.
START_TEST(a_bottleneck_is_not_taken_for_singular) {
  Equations a(4);
  a.rows = {{{0, 1}, {1, 1}, {2, 1}, {3, 1}},
            {{0, 0.3}, {1, -0.7}, {2, 3e-30}},
            {{1, 1e-30}, {2, -0.1}, {3, 0.9}},
            {{2, 0.1}, {3, -0.9}}};
  ck_assert(!Solved(a, {1, 0, 0, 0}, false).is_singular);
}
END_TEST

void assert_singular(const Equations &a, bool may_be_definite) {
  Numbers b = a.times(small_integers(a.rows.size()));
  const Solved consistent(a, b, may_be_definite);
  ck_assert_msg(consistent.status == GRAFT_SUCCESS, "%s", consistent.cause.c_str());
  ck_assert(consistent.is_singular);
  ASSERT_NEAR(distance(a.times(consistent.x), b), 0, 1e-10);
  ck_assert(distance(consistent.x, Numbers(b.size(), 1)) < 100);
  for (const double excess : {1e-5, 1.0}) {
    b.back() += excess;
    const Solved inconsistent(a, b, may_be_definite);
    ck_assert_int_eq(inconsistent.status, GRAFT_SINGULAR);
    ASSERT_CONTAINS(inconsistent.cause, "no solution");
    ck_assert(distance(inconsistent.x, Numbers(b.size(), 1)) < 1000);
  }
}

START_TEST(a_singular_system_succeeds_only_if_it_has_a_solution) {
  for (const bool may_be_definite : {false, true}) {
    assert_singular({2, [](int, int) { return 1; }}, may_be_definite);
    assert_singular(cells(30), may_be_definite);
    assert_singular(cells(30, uneven), may_be_definite);
    Equations parts(300);
    for (int i = 0; i < 300; ++i)
      if (i % 3 != 0)
        parts.link(i - 1, i, uneven(i, 0));
    assert_singular(parts, may_be_definite);
  }
  assert_singular({3, [](int i, int j) { return 3 * i + j + 1; }}, false);
  assert_singular({3, [](int i, int j) { return i == j && i < 2; }}, false);
  // Flows along a chain of 21 pressures, of which none is given.
  Equations saddle(41);
  for (int i = 0; i < 20; ++i) {
    saddle.rows[i][i] = uneven(i, 0);
    saddle.rows[i][20 + i] = saddle.rows[20 + i][i] = 0.3;
    saddle.rows[i][21 + i] = saddle.rows[21 + i][i] = -0.3;
  }
  assert_singular(saddle, false);
}
END_TEST

START_TEST(huge_rows_do_not_hide_an_inconsistent_part) {
  Equations a(3);
  a.rows[0][0] = 1e30;
  a.link(1, 2, 0.3);
  ck_assert_int_eq(Solved(a, {1e30, 1, -1}, true).status, GRAFT_SUCCESS);
  ck_assert_int_eq(Solved(a, {1e30, 1, 0}, true).status, GRAFT_SINGULAR);
}
END_TEST

START_TEST(a_zero_b_gives_zero_and_a_nan_is_refused) {
  for (const Equations &a : {cells(3), with_diagonal(cells(3), 1), Equations(9)}) {
    const Solved solved(a, Numbers(9), false);
    ck_assert(solved.status == GRAFT_SUCCESS && solved.x == Numbers(9));
    ASSERT_THROWS(Solved(a, Numbers(9, NAN), false), "not finite");
  }
}
END_TEST

const char *needs_suitesparse() {
  return graft::sparse::has_direct_solver() ? nullptr : "built without SuiteSparse";
}

const Registration group(
    {"direct",
     on_cpu,
     {the_library_suits_the_matrix, an_indefinite_matrix_falls_back_to_lu, a_dense_row_is_solved,
      new_values_are_factored_and_old_factors_stay_fixed, penalties_and_scales_do_no_harm,
      a_high_contrast_is_not_taken_for_singular, a_hilbert_matrix_is_right_or_inaccurate,
      growth_in_the_factors_is_overcome, a_bottleneck_is_not_taken_for_singular,
      a_singular_system_succeeds_only_if_it_has_a_solution,
      huge_rows_do_not_hide_an_inconsistent_part, a_zero_b_gives_zero_and_a_nan_is_refused},
     needs_suitesparse});

} // namespace
