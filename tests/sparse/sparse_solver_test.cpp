// <graft/sparse_solver.h>, in one process and over ranks, for which threads stand.
#include "sparse/direct/direct_solver.hpp"

#include "sparse/hard_systems.hpp"
#include "sparse/split_rows.hpp"

using namespace test;
using graft::io::allocate;
using graft::io::Handle;

namespace {

using Spmatrix = std::unique_ptr<gsl_spmatrix, void (*)(gsl_spmatrix *)>;

Spmatrix spmatrix_of(const Entries &a, int format = GSL_SPMATRIX_COO) {
  Spmatrix triplets(gsl_spmatrix_alloc(a.rows, a.columns), gsl_spmatrix_free);
  for (const auto &[i, j, value] : a.list)
    gsl_spmatrix_set(triplets.get(), i, j, gsl_spmatrix_get(triplets.get(), i, j) + value);
  if (format == GSL_SPMATRIX_COO)
    return triplets;
  return {gsl_spmatrix_compress(triplets.get(), format), gsl_spmatrix_free};
}

graft_status solve_once(const Spmatrix &a, Values b, Values &x) {
  gsl_vector right = vector_of(b), left = vector_of(x);
  return graft_solve_sparse(a.get(), &right, &left);
}

// Options that keep the reports, and a solver for CSR arrays.
struct Trial {
  explicit Trial(const char *method = nullptr, const char *preconditioner = nullptr) {
    const auto keep = [](const graft_sparse_attempt *attempt, void *data) {
      Trial &trial = *static_cast<Trial *>(data);
      trial.tried += graft::detail::join(attempt->method, '/', attempt->preconditioner, ' ');
      trial.text += attempt->text + std::string("\n");
      trial.reports.push_back(*attempt);
    };
    graft::io::check(graft_sparse_options_set_report(options.get(), keep, this));
    graft::io::check(graft_sparse_options_set_method(options.get(), method));
    graft::io::check(graft_sparse_options_set_preconditioner(options.get(), preconditioner));
  }

  graft_status take(const Entries &a) {
    const CsrArrays<double> csr(a);
    graft_sparse_solver *made = nullptr;
    const graft_status status = graft_sparse_solver_alloc_csr(
        &made, a.rows, csr.starts.data(), csr.indices.data(), csr.values.data(), options.get());
    solver.reset(made);
    return status;
  }

  // In place. An empty b is passed as NULL.
  graft_status solve(Values b) {
    x = std::move(b);
    gsl_vector side = vector_of(x), *given = x.empty() ? nullptr : &side;
    return graft_sparse_solver_solve(solver.get(), given, given);
  }

  graft_status solve(const Entries &a, Values b) {
    const graft_status status = take(a);
    return status != GRAFT_SUCCESS ? status : solve(std::move(b));
  }

  Handle<graft_sparse_options> options = allocate(graft_sparse_options_alloc);
  Handle<graft_sparse_solver> solver;
  std::vector<graft_sparse_attempt> reports; // whose strings have gone
  std::string tried, text;
  Values x;
};

// Pairs of unknowns that are swapped, so that no diagonal entry can be a pivot.
Entries swaps(size_t n) {
  Entries a{n, n};
  for (size_t i = 0; i < n; ++i)
    a.list.push_back({i, i ^ 1, 1});
  return a;
}

START_TEST(every_format_gives_the_same_x) {
  for (const Entries &a : {grid_matrix(6, 2, 0.4), grid_matrix(64, 1, 0)}) {
    const Values expected = whole_numbers(Random(1), a.rows), b = a.times(expected);
    Trial trial;
    ASSERT_OK(trial.solve(a, b));
    ASSERT_NEAR(largest_difference(trial.x, expected), 0, 1e-4);
    for (const int format : {GSL_SPMATRIX_COO, GSL_SPMATRIX_CSC, GSL_SPMATRIX_CSR}) {
      const Spmatrix matrix = spmatrix_of(a, format);
      Values x(a.rows, NAN);
      ASSERT_OK(solve_once(matrix, b, x));
      ck_assert(x == trial.x);
      Trial kept;
      kept.solver = allocate(graft_sparse_solver_alloc, matrix.get(), nullptr);
      ASSERT_OK(kept.solve(b));
      ck_assert(kept.x == trial.x);
    }
  }
}
END_TEST

Entries shifted(Entries a, double shift) {
  for (size_t i = 0; i < a.rows; ++i)
    a.list.push_back({i, i, shift});
  return a;
}

START_TEST(the_attempts_suit_the_matrix) {
  const bool has_factors = graft::sparse::has_direct_solver();
  const size_t side = has_factors ? 44 : 20; // small enough for the dense solver to stand in
  for (const auto &[a, attempts] : {std::pair{grid_matrix(10, 1, 0), "lu/none "},
                                    {grid_matrix(64, 1, 0), "cg/multigrid "},
                                    {shifted(grid_matrix(64, 1, 0), 4), "cg/jacobi "},
                                    {grid_matrix(side, 1, 0.9), "lu/none "},
                                    {shifted(grid_matrix(side, 1, 0), -0.3), "lu/none "},
                                    {swaps(has_factors ? 30000 : 300), "lu/none "}}) {
    const Values b = Random(2).normals(a.rows);
    Trial trial;
    ASSERT_OK(trial.solve(a, b));
    ck_assert_str_eq(trial.tried.c_str(), attempts);
    const double residual = graft_sparse_solver_residual(trial.solver.get());
    ASSERT_NEAR(residual, residual_of(a, b, trial.x), 1e-13);
    ck_assert(residual <= 1e-8 && residual == trial.reports[0].residual);
    ck_assert_int_eq(trial.reports[0].status, GRAFT_SUCCESS);
    ck_assert_uint_eq(graft_sparse_solver_iterations(trial.solver.get()),
                      trial.reports[0].iterations);
  }
}
END_TEST

START_TEST(an_attempt_that_fails_gives_way_to_the_next) {
  Trial trial("gmres");
  ASSERT_OK(graft_sparse_options_set_block_size(trial.options.get(), 1));
  ASSERT_OK(trial.solve(swaps(4), {1, 2, 3, 4}));
  ck_assert_str_eq(trial.tried.c_str(), "gmres/ilu0 gmres/multigrid gmres/jacobi gmres/none ");
  ck_assert(trial.reports[0].status == GRAFT_SINGULAR && std::isnan(trial.reports[0].residual));
  ASSERT_CONTAINS(trial.text, "\ngmres: converged, 2 iterations, relative residual ");
  ASSERT_NEAR(largest_difference(trial.x, {2, 1, 4, 3}), 0, 1e-12);

  ASSERT_OK(graft_sparse_options_set_preconditioner(trial.options.get(), "ilu0"));
  ASSERT_REFUSED(trial.solve(swaps(4), {1, 2, 3, 4}), GRAFT_SINGULAR, "row 0");
  ck_assert(trial.x == Values({1, 2, 3, 4}));
  ck_assert(std::isnan(graft_sparse_solver_residual(trial.solver.get())));
}
END_TEST

START_TEST(the_best_x_comes_with_the_reason_that_it_falls_short) {
  const Entries a = grid_matrix(20, 1, 0.4);
  const Values b = Random(3).normals(a.rows);
  Trial trial("gmres", "jacobi");
  ASSERT_OK(graft_sparse_options_set_max_iterations(trial.options.get(), 5));
  ASSERT_OK(graft_sparse_options_set_restart(trial.options.get(), 2));
  ASSERT_OK(graft_sparse_options_set_tolerance(trial.options.get(), 1e-6));
  ASSERT_REFUSED(trial.solve(a, b), GRAFT_NOT_CONVERGED, "The tolerance is 1e-06; a larger");
  ASSERT_CONTAINS(trial.text, "gmres with jacobi: iteration limit, 5 iterations");
  ck_assert_double_lt(residual_of(a, b, trial.x), 1);
  ASSERT_NEAR(graft_sparse_solver_residual(trial.solver.get()), residual_of(a, b, trial.x), 1e-12);

  const Spmatrix ones = spmatrix_of({2, 2, {{0, 0, 1}, {0, 1, 1}, {1, 0, 1}, {1, 1, 1}}});
  Values x(2, NAN);
  ASSERT_REFUSED(solve_once(ones, {1, 2}, x), GRAFT_NOT_CONVERGED, "singular");
  ck_assert_double_le(largest_difference(x, {0, 0}), 10);
  ASSERT_OK(solve_once(ones, {2, 2}, x));
  ASSERT_NEAR(x[0] + x[1], 2, 1e-12);
  ck_assert_int_ne(Trial().solve({1, 1, {{0, 0, 1e300}}}, {1e-300}), GRAFT_SUCCESS);
}
END_TEST

// The penalties are repeated entries, and make up all of |b|.
START_TEST(huge_rows_do_not_hide_the_others) {
  Entries a = grid_matrix(12, 1, 0);
  for (size_t i = 0; i < 12; ++i)
    a.list.push_back({i, i, 1e30});
  const Values expected = Random(4).normals(a.rows);
  for (const char *method : {"lu", "cg", "gmres"}) {
    Trial trial(method);
    ASSERT_OK(trial.solve(a, a.times(expected)));
    ASSERT_NEAR(largest_difference(trial.x, expected), 0, 4e-6);
    ck_assert_double_le(trial.reports.back().error, 1e-6);
  }
}
END_TEST

// The last of them needs residuals in twice the precision.
START_TEST(contrasts_and_penalties_leave_x_right) {
  for (const KnownSystem &system :
       {penalty_wall(48, 1e30), lens_in_clay(48, 0x1p-24), lens_in_clay(48, 0x1p-34)})
    for (const char *method : {static_cast<const char *>(nullptr), "cg"}) {
      Trial trial(method);
      ASSERT_OK(trial.solve(system.a, system.b));
      ck_assert_str_eq(trial.tried.c_str(), "cg/multigrid ");
      ck_assert(system.error(trial.x) <= 1e-6 &&
                graft_sparse_solver_error(trial.solver.get()) <= 1e-6);
    }
}
END_TEST

START_TEST(a_singular_matrix_is_noted) {
  for (const size_t side : {10, 42}) {
    KnownSystem system = with_solution(uniform_cells(side), 7);
    Trial trial;
    ASSERT_OK(trial.solve(system.a, system.b));
    ck_assert(system.error(trial.x, true) <= 1e-6 &&
              graft_sparse_solver_is_singular(trial.solver.get()));
    ASSERT_CONTAINS(trial.text, "; the matrix is singular");
    system.b[0] += 1;
    ASSERT_REFUSED(trial.solve(system.b), GRAFT_NOT_CONVERGED, "singular");
  }
}
END_TEST

START_TEST(a_hopeless_iteration_is_given_up_early) {
  const KnownSystem waves = with_solution(shifted(grid_matrix(44, 1, 0), -1.3), 8);
  Trial trial(nullptr, "jacobi");
  ASSERT_OK(graft_sparse_options_set_max_iterations(trial.options.get(), 1000));
  ASSERT_OK(trial.solve(waves.a, waves.b));
  ASSERT_CONTAINS(trial.text, "gmres with jacobi: too slow");
  ck_assert_double_le(waves.error(trial.x), 1e-6);
  for (const graft_sparse_attempt &report : trial.reports)
    ck_assert_uint_lt(report.iterations, 1000);
}
END_TEST

// The arrays have repeats. The third values are negative definite, and the last move the jumps.
START_TEST(new_values_keep_the_pattern) {
  for (const auto &[method, preconditioner] :
       {std::pair<const char *, const char *>{}, {"lu", nullptr}, {nullptr, "ilu0"}}) {
    Trial trial(method, preconditioner);
    ASSERT_OK(trial.take(lens_in_clay(40, 1).a));
    KnownSystem negated = lens_in_clay(40, 0.5);
    for (auto &entry : negated.a.list)
      entry.value = -entry.value;
    negated.b = negated.a.times(negated.x);
    for (const KnownSystem &system :
         {lens_in_clay(40, 1), lens_in_clay(40, 0.25), negated, lens_in_clay(40, 0x1p-24)}) {
      Values values = CsrArrays<double>(system.a).values;
      ASSERT_OK(graft_sparse_solver_set_values(trial.solver.get(), values.data()));
      values[9] = NAN;
      ASSERT_REFUSED(graft_sparse_solver_set_values(trial.solver.get(), values.data()),
                     GRAFT_NOT_FINITE, "the matrix is NaN in row");
      ASSERT_OK(trial.solve(system.b));
      ck_assert_double_le(system.error(trial.x), 1e-6);
    }
  }
}
END_TEST

START_TEST(a_badly_ordered_matrix_is_solved_in_the_callers_order) {
  constexpr size_t n = size_t{256} * 256;
  const auto scattered = [](double shift) {
    Entries a = shifted(grid_matrix(256, 1, 0), shift);
    const auto place = [](size_t i) { return (i * (2 * i + 1) * 40503 + 77) % n; }; // one to one
    for (auto &entry : a.list)
      entry = {place(entry.row), place(entry.column), entry.value};
    return with_solution(a, 10);
  };
  Trial trial;
  ASSERT_OK(trial.take(scattered(0).a));
  for (const double shift : {0.0, 0.125}) {
    const KnownSystem system = scattered(shift);
    ASSERT_OK(graft_sparse_solver_set_values(trial.solver.get(),
                                             CsrArrays<double>(system.a).values.data()));
    ASSERT_OK(trial.solve(system.b));
    ck_assert_double_le(system.error(trial.x), 1e-6);
  }
  ck_assert_str_eq(trial.tried.c_str(), "cg/multigrid cg/multigrid ");

  const KnownSystem system = scattered(0);
  const auto results = on_ranks(4, [&](const std::shared_ptr<ThreadRank> &rank) {
    Trial shared;
    graft::Ranks(rank).attach_to(shared.options.get());
    graft::io::check(shared.solve(rank->is_root() ? system.a : Entries{}, system.b));
    return std::pair(graft_sparse_solver_iterations(shared.solver.get()), shared.x);
  });
  ck_assert(results[0].first <= 18 && system.error(results[0].second) <= 1e-6);
}
END_TEST

START_TEST(new_values_follow_the_order_of_each_format) {
  const KnownSystem system = with_solution(grid_matrix(6, 2, 0.4), 9);
  for (const int format : {GSL_SPMATRIX_COO, GSL_SPMATRIX_CSC, GSL_SPMATRIX_CSR}) {
    Trial trial;
    trial.solver = allocate(graft_sparse_solver_alloc,
                            spmatrix_of(grid_matrix(6, 2, 0.1), format).get(), nullptr);
    ASSERT_OK(trial.solve(system.b));
    ASSERT_OK(
        graft_sparse_solver_set_values(trial.solver.get(), spmatrix_of(system.a, format)->data));
    ASSERT_OK(trial.solve(system.b));
    ck_assert_double_le(system.error(trial.x), 1e-12);
    ASSERT_REFUSED(graft_sparse_solver_set_values(trial.solver.get(), nullptr),
                   GRAFT_INVALID_ARGUMENT, "values is NULL");
  }
}
END_TEST

START_TEST(coordinates_reach_multigrid_on_any_number_of_ranks) {
  Truss truss(48, 5);
  const KnownSystem system = truss.bent();
  for (const size_t ranks : {1, 3}) {
    const auto results = on_ranks(ranks, [&](const std::shared_ptr<ThreadRank> &rank) {
      Trial trial("cg");
      graft::Ranks(rank).attach_to(trial.options.get());
      const gsl_matrix coordinates = truss.view(0, system.a.rows / 3);
      graft::io::check(graft_sparse_options_set_coordinates(
          trial.options.get(), rank->is_root() ? &coordinates : nullptr));
      graft::io::check(trial.solve(system.a, system.b));
      graft::io::check(graft_sparse_solver_set_values(trial.solver.get(),
                                                      CsrArrays<double>(system.a).values.data()));
      graft::io::check(trial.solve(system.b));
      return std::pair(graft_sparse_solver_iterations(trial.solver.get()), trial.x);
    });
    ck_assert(results[0].first <= 25 && system.error(results[0].second) <= 1e-6);
  }
  Trial trial;
  const gsl_matrix few = truss.view(0, 5);
  ASSERT_OK(graft_sparse_options_set_coordinates(trial.options.get(), &few));
  ASSERT_REFUSED(trial.take(system.a), GRAFT_SHAPE_MISMATCH, "are for 15 unknowns");
}
END_TEST

START_TEST(a_solver_serves_several_sides_and_calls) {
  const std::vector<std::int64_t> starts{0, 3, 4};
  const std::vector<int> indices{1, 0, 1, 1};
  const Values values{1, 2, -1, 4};
  for (const char *method : {"lu", "cg"}) {
    Trial trial(method);
    trial.solver = allocate(graft_sparse_solver_alloc_csr64, 2, starts.data(), indices.data(),
                            values.data(), trial.options.get());
    Embedded<double> b({2, 0, 6, 4, 0, -4}, 3, 2, 1), x(Values(6, 7), 3, 1, 2);
    ASSERT_OK(graft_sparse_solver_solve_many(trial.solver.get(), b.matrix(), x.matrix()));
    ASSERT_NEAR(largest_difference(x.values(), {1, 0, 3, 1, 0, -1}), 0, 1e-14);
    ASSERT_OK(trial.solve({8, 8}));
    ASSERT_NEAR(largest_difference(trial.x, {4, 2}), 0, 1e-14);
  }
}
END_TEST

START_TEST(bad_systems_are_refused) {
  const Entries a{2, 2, {{0, 0, 1}, {0, 1, 2}, {1, 1, 3}}};
  Values x(2, 7);
  ASSERT_REFUSED(graft_solve_sparse(nullptr, nullptr, nullptr), GRAFT_INVALID_ARGUMENT,
                 "a is NULL");
  ASSERT_REFUSED(solve_once(spmatrix_of({2, 3}), {1, 2}, x), GRAFT_SHAPE_MISMATCH, "a is 2 x 3");
  ASSERT_REFUSED(solve_once(spmatrix_of(a), {1, 2, 3}, x), GRAFT_SHAPE_MISMATCH, "b has 3 entries");
  ASSERT_REFUSED(solve_once(spmatrix_of(a), {1, NAN}, x), GRAFT_NOT_FINITE, "b is NaN in row 1");
  ck_assert(x == Values(2, 7));

  Trial trial;
  ASSERT_REFUSED(trial.take({0, 0}), GRAFT_INVALID_ARGUMENT, "the number of rows is 0");
  ASSERT_REFUSED(trial.take({2, 2, {{0, 2, 1}}}), GRAFT_INVALID_ARGUMENT, "entry 0 is 2");
  ASSERT_REFUSED(trial.take({2, 2, {{1, 0, 1e308}, {1, 0, 1e308}}}), GRAFT_NOT_FINITE,
                 "infinite in row 1, column 0");
  ASSERT_REFUSED(trial.solve({1, 2}), GRAFT_INVALID_ARGUMENT, "solver is NULL");
  ASSERT_REFUSED(trial.solve(a, {}), GRAFT_INVALID_ARGUMENT, "b is NULL");
  ASSERT_REFUSED(Trial("cg").take(a), GRAFT_NOT_POSITIVE_DEFINITE, "CG needs a symmetric matrix");
}
END_TEST

START_TEST(bad_options_are_refused) {
  Trial trial;
  graft_sparse_options *options = trial.options.get();
  constexpr graft_status invalid = GRAFT_INVALID_ARGUMENT;
  ASSERT_REFUSED(graft_sparse_options_set_method(options, "qr"), invalid,
                 "the method is \"qr\", expected lu, cg or gmres");
  ASSERT_REFUSED(graft_sparse_options_set_preconditioner(options, ""), invalid,
                 "expected multigrid, ilu0, jacobi or none");
  for (const double tolerance : {0.0, 1.0, double{NAN}})
    ASSERT_REFUSED(graft_sparse_options_set_tolerance(options, tolerance), invalid, "tolerance");
  ASSERT_REFUSED(graft_sparse_options_set_max_iterations(options, 0), invalid, "limit is 0");
  ASSERT_REFUSED(graft_sparse_options_set_restart(options, 4097), invalid, "length is 4097");
  ASSERT_REFUSED(graft_sparse_options_set_block_size(options, 257), invalid, "size is 257");
  ASSERT_REFUSED(graft_sparse_options_set_schedule(options, ""), invalid, "empty");
  ASSERT_REFUSED(graft_sparse_options_set_restart(nullptr, 5), invalid, "options is NULL");

  ASSERT_OK(graft_sparse_options_set_schedule(options, "no such folder/schedule"));
  ASSERT_REFUSED(trial.take(swaps(2)), invalid, "no such folder/schedule: ");
  ASSERT_OK(graft_sparse_options_set_method(options, "lu"));
  ASSERT_REFUSED(trial.take(swaps(2)), invalid, "not for LU");
  ASSERT_OK(graft_sparse_options_set_schedule(options, nullptr));
  ASSERT_OK(trial.take(swaps(2)));
}
END_TEST

START_TEST(every_preconditioner_in_the_table_serves) {
  const Entries a = grid_matrix(12, 2, 0);
  const Values b = Random(5).normals(a.rows);
  for (size_t k = 0; const char *name = graft_sparse_preconditioner_name(k); ++k) {
    Trial trial(nullptr, name);
    ASSERT_OK(trial.solve(a, b));
    ck_assert(trial.tried == graft::detail::join("cg/", name, ' '));
  }
}
END_TEST

struct RankResult {
  std::string outcome, tried;
  Values x;
};

// Only the root has the system and the settings.
std::vector<RankResult> solve_on_ranks(const char *method, const Entries &a, const Values &b) {
  return on_ranks(3, [&](const std::shared_ptr<ThreadRank> &rank) {
    const bool is_root = rank->is_root();
    Trial trial(is_root ? method : nullptr);
    graft::Ranks(rank).attach_to(trial.options.get());
    graft_sparse_options_set_block_size(trial.options.get(), is_root ? 1 : 0);
    const graft_status status = is_root ? trial.solve(a, b) : trial.solve({0, 0}, {});
    return RankResult{graft::detail::join(status, ' ', graft_last_error()), trial.tried, trial.x};
  });
}

void assert_all_say(const std::vector<RankResult> &results, const std::string &start) {
  for (const RankResult &result : results)
    ck_assert_msg(result.outcome.rfind(start, 0) == 0, "%s", result.outcome.c_str());
  ck_assert(results[1].tried.empty() && results[2].tried.empty());
}

START_TEST(ranks_solve_the_system_of_the_root) {
  const Entries grid = grid_matrix(20, 1, 0);
  Entries half_swapped = swaps(6);
  half_swapped.list.insert(half_swapped.list.end(), {{0, 0, 2}, {1, 1, 2}});
  for (const auto &[method, a, attempts] :
       {std::tuple{"cg", grid, "cg/ilu0 "},
        {nullptr, grid, "lu/none "},
        {"gmres", half_swapped, "gmres/ilu0 gmres/multigrid gmres/jacobi gmres/none "}}) {
    const Values expected = whole_numbers(Random(6), a.rows);
    const std::vector<RankResult> results = solve_on_ranks(method, a, a.times(expected));
    assert_all_say(results, "0 ");
    ck_assert_str_eq(results[0].tried.c_str(), attempts);
    ASSERT_NEAR(largest_difference(results[0].x, expected), 0, 1e-5);
  }
}
END_TEST

START_TEST(all_ranks_get_the_status_of_the_root) {
  const Entries singular{2, 2, {{0, 0, 2}}};
  assert_all_say(solve_on_ranks(nullptr, singular, {3, 4}), "13 relative residual 0.8");
  assert_all_say(solve_on_ranks("lu", singular, {3, 4}), "4 ");
  assert_all_say(solve_on_ranks("cg", singular, {3}), "5 b has 1 entries");
  assert_all_say(solve_on_ranks("cg", {2, 2, {{0, 1, 1}}}, {3, 4}), "7 CG needs");
}
END_TEST

const Registration group(
    {"sparse-solver",
     on_both,
     {every_format_gives_the_same_x, the_attempts_suit_the_matrix,
      an_attempt_that_fails_gives_way_to_the_next,
      the_best_x_comes_with_the_reason_that_it_falls_short, huge_rows_do_not_hide_the_others,
      contrasts_and_penalties_leave_x_right, a_singular_matrix_is_noted,
      a_hopeless_iteration_is_given_up_early, new_values_keep_the_pattern,
      a_badly_ordered_matrix_is_solved_in_the_callers_order,
      new_values_follow_the_order_of_each_format,
      coordinates_reach_multigrid_on_any_number_of_ranks, a_solver_serves_several_sides_and_calls,
      bad_systems_are_refused, bad_options_are_refused, every_preconditioner_in_the_table_serves,
      ranks_solve_the_system_of_the_root, all_ranks_get_the_status_of_the_root}});

} // namespace
