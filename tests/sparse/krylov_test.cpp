// <graft/krylov.h>
#include <array>
#include <numeric>

#include "sparse/products.hpp"

using namespace test;

namespace {

constexpr std::array methods{GRAFT_CG, GRAFT_GMRES};

struct Solution {
  graft_status status;
  size_t iterations;
  Values x;
};

// Whatever the status, the residual that is reported must be that of x.
template <class T = double>
Solution solve(const Solver &solver, const Entries &a, const Values &b, Values guess = {}) {
  guess.resize(b.size());
  Embedded<T> right(b, 1, 1, 1), x(guess, 1, 2, 1);
  const graft_status status = Api<T>::solve(solver.get(), right.vector(), x.vector());
  const double residual = residual_of(a, right.values(), x.values());
  ASSERT_NEAR(graft_krylov_residual(solver.get()), residual,
              1e-3 * residual + 50 * std::numeric_limits<T>::epsilon());
  return {status, graft_krylov_iterations(solver.get()), x.values()};
}

Entries diagonal(const Values &values) {
  Entries a{values.size(), values.size()};
  for (size_t i = 0; i < a.rows; ++i)
    a.list.push_back({i, i, values[i]});
  return a;
}

template <class T>
void check_preconditioners(graft_krylov_method method, double tolerance) {
  const Entries a = grid_matrix(13, 3, method == GRAFT_CG ? 0 : 0.5);
  const Values b = Random(1).normals(a.rows);
  const Operator made = sparse_operator<T>(a),
                 jacobi = make_operator(graft_operator_block_jacobi, made.get()),
                 ilu = make_operator(graft_operator_ilu0, made.get());
  size_t slower = 10000;
  for (const graft_operator *preconditioner :
       {static_cast<graft_operator *>(nullptr), jacobi.get(), ilu.get()}) {
    const Solver solver = make_solver(method, made.get(), preconditioner);
    const Solution outcome = solve<T>(solver, a, b);
    ASSERT_OK(outcome.status);
    ck_assert_double_le(graft_krylov_residual(solver.get()), tolerance);
    ck_assert_uint_lt(outcome.iterations, slower);
    slower = outcome.iterations;
    ck_assert(solve<T>(solver, a, b).x == outcome.x);
    ck_assert_uint_eq(solve<T>(solver, a, b, outcome.x).iterations, 0);
  }
}

START_TEST(a_better_preconditioner_takes_fewer_iterations) {
  for (const graft_krylov_method method : methods) {
    check_preconditioners<double>(method, 1e-8);
    check_preconditioners<float>(method, 1e-5);
  }
}
END_TEST

template <class T>
size_t count_under_multigrid(graft_krylov_method method, const Entries &a) {
  const Operator made = sparse_operator<T>(a),
                 multigrid = make_operator(graft_operator_multigrid, made.get());
  const Solver solver = make_solver(method, made.get(), multigrid.get());
  ASSERT_OK(graft_krylov_set_error_check(solver.get(), 0));
  const Solution outcome = solve<T>(solver, a, Random(1).normals(a.rows));
  ASSERT_OK(outcome.status);
  return outcome.iterations;
}

START_TEST(multigrid_takes_few_iterations_on_any_grid) {
  for (const graft_krylov_method method : methods)
    for (const size_t side : {15, 60}) {
      const double drift = method == GRAFT_CG ? 0 : 0.2;
      ck_assert_uint_le(count_under_multigrid<double>(method, grid_matrix(side, 1, drift)), 12);
      ck_assert_uint_le(count_under_multigrid<float>(method, grid_matrix(side, 1, drift)), 9);
      ck_assert_uint_le(count_under_multigrid<double>(method, grid_matrix(side, 3, drift)), 20);
    }
}
END_TEST

START_TEST(multigrid_is_a_symmetric_operator) {
  const Entries a = grid_matrix(20, 2, 0);
  const Operator multigrid = make_operator(graft_operator_multigrid, sparse_operator(a).get());
  const Values u = Random(1).normals(a.rows), v = Random(2).normals(a.rows);
  // 2 right . M left
  const auto form = [&](const Values &left, const Values &right) {
    const Padded x(a.rows, 1, left), y(a.rows, 1, right);
    ASSERT_OK(graft_operator_apply(CblasNoTrans, 2, multigrid.get(), x.vector(), -1, y.vector()));
    const Values result = y.values();
    return std::inner_product(right.begin(), right.end(), result.begin(), 0.0) +
           std::inner_product(right.begin(), right.end(), right.begin(), 0.0);
  };
  ck_assert_double_gt(form(u, u), 0);
  ASSERT_NEAR(form(u, v), form(v, u), 1e-7 * form(u, u));
}
END_TEST

START_TEST(multigrid_names_what_it_cannot_take) {
  graft_operator *none = nullptr;
  ASSERT_REFUSED(graft_operator_multigrid(sparse_operator(diagonal({1, 0, 2})).get(), &none),
                 GRAFT_SINGULAR, "row 1");
  // Every unknown depends on the last, which then joins all the aggregates.
  Entries hub = grid_matrix(60, 1, 0);
  for (size_t i = 0; i < hub.rows; ++i)
    hub.list.insert(hub.list.end(), {{i, hub.rows - 1, -1e-3}, {hub.rows - 1, i, -1}});
  ASSERT_REFUSED(graft_operator_multigrid(sparse_operator(hub).get(), &none),
                 GRAFT_NUMERICAL_FAILURE, "fills in");
  ck_assert_ptr_null(none);
}
END_TEST

START_TEST(there_are_as_many_iterations_as_eigenvalues) {
  for (const size_t distinct : {1, 2, 7}) {
    Values values(3001);
    for (size_t i = 0; i < values.size(); ++i)
      values[i] = static_cast<double>(1 + i % distinct);
    const Entries a = diagonal(values);
    for (const graft_krylov_method method : methods) {
      const Solution outcome = solve(make_solver(method, sparse_operator(a).get()), a, values);
      ASSERT_OK(outcome.status);
      ck_assert_uint_eq(outcome.iterations, distinct);
      ASSERT_NEAR(largest_difference(outcome.x, Values(a.rows, 1)), 0, 1e-12);
    }
  }
}
END_TEST

START_TEST(any_scale_of_b_works_and_zero_gives_zero) {
  const Entries a = grid_matrix(5, 1, 0);
  for (const graft_krylov_method method : methods) {
    const Solver solver = make_solver(method, sparse_operator(a).get());
    for (const double scale : {1e-200, 1e200})
      ASSERT_OK(solve(solver, a, Values(a.rows, scale)).status);
    ASSERT_OK(
        solve<float>(make_solver(method, sparse_operator<float>(a).get()), a, Values(a.rows, 1e-30))
            .status);
    const Padded zero(a.rows, 1), x(a.rows, 1, Values(a.rows, 5));
    ASSERT_OK(graft_krylov_solve(solver.get(), zero.vector(), x.vector()));
    ck_assert(x.values() == zero.values() && graft_krylov_residual(solver.get()) == 0);
  }
}
END_TEST

START_TEST(the_limits_stop_a_solve) {
  const Entries a = grid_matrix(20, 1, 0);
  const Values b = Random(2).normals(a.rows);
  for (const graft_krylov_method method : methods) {
    const Solver solver = make_solver(method, sparse_operator(a).get());
    ASSERT_OK(graft_krylov_set_max_iterations(solver.get(), 37));
    ASSERT_REFUSED(solve(solver, a, b).status, GRAFT_NOT_CONVERGED, "limit after 37 iterations");
    ASSERT_OK(graft_krylov_set_max_iterations(solver.get(), 10000));
    ASSERT_OK(graft_krylov_set_tolerance(solver.get(), 1e-25));
    ASSERT_REFUSED(solve(solver, a, b).status, GRAFT_STAGNATION, "stagnated");
    ck_assert_double_lt(graft_krylov_residual(solver.get()), 1e-14);
  }
}
END_TEST

// A cyclic shift gains nothing until the last of its n iterations.
START_TEST(a_short_restart_stagnates_where_a_full_one_converges) {
  constexpr size_t n = 70;
  Entries a{n, n};
  for (size_t i = 0; i < n; ++i)
    a.list.push_back({(i + 1) % n, i, 1});
  Values b(n);
  b[0] = 1;
  const Solver solver = make_solver(GRAFT_GMRES, sparse_operator(a).get());
  ASSERT_REFUSED(solve(solver, a, b).status, GRAFT_STAGNATION,
                 "after 90 iterations, at a relative residual of 1");
  ASSERT_OK(graft_krylov_set_restart(solver.get(), 1000));
  const Solution outcome = solve(solver, a, b);
  ck_assert(outcome.status == GRAFT_SUCCESS && outcome.iterations == n);

  const Entries drifting = grid_matrix(30, 1, 0.3);
  for (const size_t length : {1, 100}) {
    const Solver other = make_solver(GRAFT_GMRES, sparse_operator(drifting).get());
    ASSERT_OK(graft_krylov_set_restart(other.get(), length));
    ASSERT_OK(solve(other, drifting, Random(3).normals(drifting.rows)).status);
  }
}
END_TEST

START_TEST(indefinite_and_singular_matrices_have_statuses) {
  const Entries indefinite = diagonal({1, 2, -3, 4}), singular = diagonal({1, 2, 0, 4}),
                sound = diagonal({1, 2, 3, 4});
  const Values b(4, 1);
  const Operator made = sparse_operator(indefinite);
  ASSERT_REFUSED(solve(make_solver(GRAFT_CG, made.get()), indefinite, b).status,
                 GRAFT_NOT_POSITIVE_DEFINITE, "CG found");
  ASSERT_REFUSED(
      solve(make_solver(GRAFT_CG, sparse_operator(sound).get(), made.get()), sound, b).status,
      GRAFT_NOT_POSITIVE_DEFINITE, "preconditioner");
  ASSERT_OK(solve(make_solver(GRAFT_GMRES, made.get()), indefinite, b).status);
  const Solver solver = make_solver(GRAFT_GMRES, sparse_operator(singular).get());
  ASSERT_REFUSED(solve(solver, singular, b).status, GRAFT_BREAKDOWN, "GMRES broke down");
  ASSERT_NEAR(graft_krylov_residual(solver.get()), 0.5, 1e-12);
}
END_TEST

// Its eigenvalues are as far apart as single precision can tell, but each cycle gains.
START_TEST(a_badly_scaled_matrix_is_no_breakdown) {
  Values values(50);
  for (size_t i = 0; i < values.size(); ++i)
    values[i] = i == 0 ? 1e7 : 1 + static_cast<double>(i) / 128;
  const Entries a = diagonal(values);
  ASSERT_OK(
      solve<float>(make_solver(GRAFT_GMRES, sparse_operator<float>(a).get()), a, Values(a.rows, 1))
          .status);
}
END_TEST

// With insulated ends there is a solution only if b adds up to zero, and it misses that a little.
START_TEST(a_diverging_solve_stops_with_its_best_iterate) {
  constexpr size_t n = 100;
  Entries a{n, n};
  for (size_t i = 1; i < n; ++i)
    a.list.insert(a.list.end(), {{i, i, 1}, {i - 1, i - 1, 1}, {i, i - 1, -1}, {i - 1, i, -1}});
  Values b = a.times(Random(5).normals(n));
  b[0] += 1e-4;
  const Solver solver = make_solver(GRAFT_CG, sparse_operator(a).get());
  const Solution outcome = solve(solver, a, b);
  ck_assert(outcome.status == GRAFT_STAGNATION || outcome.status == GRAFT_NOT_POSITIVE_DEFINITE);
  ck_assert_double_le(graft_krylov_residual(solver.get()), 1);
}
END_TEST

// -u'' on a line, which goes wrong at one of its calls.
struct Line {
  static constexpr size_t n = 40;
  int calls_left = -1, code = 0;

  static int apply(const double *x, double *y, void *data, void *stream) {
    Line &line = *static_cast<Line *>(data);
    for (size_t i = 0; i < n; ++i)
      y[i] = 2 * x[i] - (i > 0 ? x[i - 1] : 0) - (i + 1 < n ? x[i + 1] : 0);
    if (line.calls_left-- != 0)
      return stream == nullptr ? 0 : 1;
    y[3] = NAN;
    return line.code;
  }
};

START_TEST(a_callback_serves_as_operator_or_preconditioner) {
  for (const graft_krylov_method method : methods) {
    Line line;
    const Operator a = make_operator(graft_operator_from_callback, Line::n, Line::apply, &line);
    const Operator identity = sparse_operator(diagonal(Values(Line::n, 1)));
    const Padded b(Line::n, 1, Values(Line::n, 2));
    const auto run = [&](const graft_operator *matrix, const graft_operator *preconditioner) {
      const Padded x(Line::n, 1);
      const graft_status status = graft_krylov_solve(
          make_solver(method, matrix, preconditioner).get(), b.vector(), x.vector());
      ck_assert(std::isfinite(x(3)));
      return std::pair(status, x(3));
    };
    ASSERT_NEAR(run(a.get(), identity.get()).second, 4 * (Line::n - 3), 1e-6);
    ASSERT_NEAR(run(identity.get(), a.get()).second, 2, 1e-6);
    line = {5, 0};
    ASSERT_REFUSED(run(a.get(), nullptr).first, GRAFT_BREAKDOWN, "after 4 iterations");
    line = {5, 9};
    ASSERT_REFUSED(run(a.get(), nullptr).first, GRAFT_MODEL_FAILURE, "callback returned 9");
  }
}
END_TEST

START_TEST(a_callback_may_have_single_precision) {
  const graft_apply_float_fn scale_by_position = [](const float *x, float *y, void *, void *) {
    for (size_t i = 0; i < 3; ++i)
      y[i] = static_cast<float>(i + 1) * x[i];
    return 0;
  };
  const Operator a =
      make_operator(graft_operator_from_callback_float, 3, scale_by_position, nullptr);
  for (const graft_krylov_method method : methods) {
    const Solution outcome =
        solve<float>(make_solver(method, a.get()), diagonal({1, 2, 3}), {6, 6, 6});
    ASSERT_OK(outcome.status);
    ASSERT_NEAR(outcome.x[2], 2, 1e-4);
  }
}
END_TEST

START_TEST(dense_and_shared_operators_solve) {
  const Entries a = grid_matrix(is_on_gpu() ? 24 : 6, 2, 0);
  const Values b = Random(4).normals(a.rows);
  const Operator shared = sparse_operator(a, Options(0, 3));
  ASSERT_OK(solve(make_solver(GRAFT_GMRES, shared.get(),
                              make_operator(graft_operator_ilu0, shared.get()).get()),
                  a, b)
                .status);
  const Operator dense =
      make_operator(graft_operator_from_symmetric, CblasLower,
                    triangle_of<double>(a, CblasLower, 0, 0).matrix(), Options(0, 2));
  ASSERT_OK(solve(make_solver(GRAFT_CG, dense.get()), a, b).status);
}
END_TEST

START_TEST(bad_solves_are_refused) {
  const Operator a = sparse_operator(diagonal({1, 2}));
  graft_krylov *none = nullptr;
  ASSERT_REFUSED(graft_krylov_alloc(&none, GRAFT_CG, sparse_operator({2, 3}).get(), nullptr),
                 GRAFT_SHAPE_MISMATCH, "2 x 3");
  ASSERT_REFUSED(graft_krylov_alloc(&none, GRAFT_CG, a.get(), sparse_operator({3, 3}).get()),
                 GRAFT_SHAPE_MISMATCH, "the preconditioner is 3 x 3");
  ASSERT_REFUSED(graft_krylov_alloc(&none, GRAFT_CG, a.get(), sparse_operator<float>({2, 2}).get()),
                 GRAFT_INVALID_ARGUMENT, "single precision");
  // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): a C caller can pass any number
  const auto unknown = static_cast<graft_krylov_method>(3);
  ASSERT_REFUSED(graft_krylov_alloc(&none, unknown, a.get(), nullptr), GRAFT_INVALID_ARGUMENT,
                 "the method is 3");
  const Solver solver = make_solver(GRAFT_GMRES, a.get());
  ASSERT_REFUSED(graft_krylov_set_tolerance(solver.get(), NAN), GRAFT_INVALID_ARGUMENT,
                 "the tolerance is nan");
  ASSERT_REFUSED(graft_krylov_set_restart(solver.get(), 0), GRAFT_INVALID_ARGUMENT, "restart");
  const Padded x(2, 1, {3, 4});
  for (const double bad : {NAN, INFINITY}) {
    ASSERT_REFUSED(graft_krylov_solve(solver.get(), Padded(2, 1, {1, bad}).vector(), x.vector()),
                   GRAFT_NOT_FINITE, "NaN or infinity");
    ASSERT_REFUSED(graft_krylov_solve(solver.get(), x.vector(), Padded(2, 1, {1, bad}).vector()),
                   GRAFT_NOT_FINITE, "first guess");
  }
  ASSERT_REFUSED(graft_krylov_solve(solver.get(), x.vector(), x.vector()), GRAFT_INVALID_ARGUMENT,
                 "x overlaps b");
  ck_assert(x.values() == Values({3, 4}));
}
END_TEST

const Registration krylov(
    {"krylov",
     on_both,
     {a_better_preconditioner_takes_fewer_iterations, multigrid_takes_few_iterations_on_any_grid,
      multigrid_is_a_symmetric_operator, multigrid_names_what_it_cannot_take,
      there_are_as_many_iterations_as_eigenvalues, any_scale_of_b_works_and_zero_gives_zero,
      the_limits_stop_a_solve, a_short_restart_stagnates_where_a_full_one_converges,
      indefinite_and_singular_matrices_have_statuses, a_badly_scaled_matrix_is_no_breakdown,
      a_diverging_solve_stops_with_its_best_iterate,
      a_callback_serves_as_operator_or_preconditioner, a_callback_may_have_single_precision,
      dense_and_shared_operators_solve, bad_solves_are_refused}});

} // namespace
