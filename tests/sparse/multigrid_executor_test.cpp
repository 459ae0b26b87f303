// <graft/sparse.hpp>, <graft/multigrid.hpp> and <graft/sparse_factors.hpp>
#include <graft/ensemble.hpp>
#include <graft/krylov.hpp>
#include <graft/multigrid.hpp>
#include <graft/sparse_factors.hpp>

#include "sparse/grid_problems.hpp"

#include "support/executor.hpp"

using namespace graft;
using namespace test;

namespace {

using Values = std::vector<double>;
using Narrow = Ensemble<double, 5>;
using Wide = Ensemble<float, 35>; // more than a warp

template <template <class, class> class Method, class Scalar>
KrylovReports<Scalar> solve(GridSystem<Exec, Scalar> &system, const MultigridOptions &options = {},
                            double tolerance = 1e-8) {
  Multigrid multigrid(system.exec, system.a, options);
  return Method<Exec, Scalar>(system.exec, system.size)
      .solve(system.start(multigrid), {tolerance, 100, false});
}

// Of a solve to a residual, which is checked on the host.
template <template <class, class> class Method = Cg>
int count_iterations(const Grid &grid, const Values &a, const Values &b,
                     const MultigridOptions &options = {}) {
  Exec exec;
  GridSystem<Exec, double> system(exec, grid, b, [&](int /*lane*/) { return a; });
  const KrylovReport report = solve<Method>(system, options)[0];
  ck_assert_int_eq(report.status, GRAFT_SUCCESS);
  ck_assert_double_le(grid.residual(a, b, system.solution(0)), 1.01e-8);
  return report.iterations;
}

template <template <class, class> class Method = Cg>
int count_iterations(const Grid &grid, const Medium &medium) {
  return count_iterations<Method>(grid, grid.values(medium), grid.load());
}

template <class Call>
void assert_throws(graft_status status, const char *part, Call call) {
  try {
    call();
  } catch (const Error &error) {
    ck_assert_int_eq(error.status(), status);
    ASSERT_CONTAINS(error.what(), part);
    return;
  }
  ck_abort_msg("no error about \"%s\"", part);
}

// Row i has its first i % 41 columns, with whole numbers whose sums are exact.
template <class Scalar>
void check_product() {
  constexpr int rows = 203, columns = 40, lanes = LanesOf<Scalar>::count;
  std::vector<int> starts{0}, indices;
  std::vector<Scalar> values, x(columns);
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < i % 41; ++j) {
      indices.push_back(j);
      values.push_back(Scalar(i));
    }
    starts.push_back(static_cast<int>(indices.size()));
  }
  for (int k = 0; k < columns * lanes; ++k)
    detail::lanes_of(x.data()).data[k] = k;
  Exec exec;
  SparseMatrix<Exec, Scalar> a(exec, columns, starts, indices);
  exec.copy(as_row(values.data(), values.size()), as_row(a.view().values, values.size()));
  Buffer<Exec, Scalar> in, out;
  a.multiply(load(exec, in, x), load(exec, out, std::vector<Scalar>(rows, Scalar(NAN))));
  const std::vector<Scalar> y = detail::download(exec, out.data(), rows);
  for (int i = 0; i < rows; ++i)
    for (int lane = 0, n = i % 41; lane < lanes; ++lane) {
      const int expected = i * (lanes * n * (n - 1) / 2 + n * lane);
      ASSERT_NEAR(detail::lane_of(y[i], lane), expected, 0);
    }
}

START_TEST(the_product_takes_rows_of_any_length) {
  check_product<double>();
  check_product<Narrow>();
  check_product<Wide>();
}
END_TEST

START_TEST(the_count_of_iterations_is_nearly_flat) {
  for (const Grid::Stencil stencil : {Grid::seven_point, Grid::trilinear}) {
    const int coarse = count_iterations(Grid(10, stencil), {}),
              fine = count_iterations(Grid(30, stencil), {});
    ck_assert_int_le(fine, 10);
    ck_assert_int_le(fine, coarse + 2);
  }
}
END_TEST

START_TEST(harder_media_take_few_more) {
  const auto jumps = [](Point x) {
    return static_cast<int>(5 * x[0] + 3 * x[1] * x[2]) % 2 != 0 ? 1e5 : 1;
  };
  for (const Grid::Stencil stencil : {Grid::seven_point, Grid::trilinear}) {
    const Grid grid(16, stencil);
    ck_assert_int_le(count_iterations(grid, {smooth_field(1), {1e-3, 1e-3, 1}}), 18);
    ck_assert_int_le(count_iterations(grid, {smooth_field(1), {1, 1, 1e-3}}), 12);
    ck_assert_int_le(count_iterations(grid, {jumps}), 12);
    ck_assert_int_le(count_iterations<Gmres>(grid, {smooth_field(1), {1, 1, 1}, 15}), 12);
    ck_assert_int_le(count_iterations<Gmres>(grid, {[](Point) { return -1e100; }}), 10);
  }
}
END_TEST

START_TEST(boundaries_may_be_insulated_penalised_or_keep_their_columns) {
  const Grid insulated(14, Grid::trilinear, true), fixed(14, Grid::trilinear);
  Values a = insulated.values({}), b(insulated.size());
  b.front() = 1;
  b.back() = -1;
  ck_assert_int_le(count_iterations(insulated, a, b), 10);

  const detail::Pattern &pattern = fixed.pattern;
  for (int i = 0; i < static_cast<int>(fixed.size()); ++i)
    a[pattern.view().find(i, i)] += fixed.is_fixed(i) ? 1e30 : 0;
  ck_assert_int_le(count_iterations(fixed, a, fixed.load()), 10);

  for (int i = 0; i < static_cast<int>(fixed.size()); ++i)
    for (int k = pattern.starts[i]; k < pattern.starts[i + 1] && fixed.is_fixed(i); ++k)
      a[k] = pattern.indices[k] == i ? 1 : 0;
  ck_assert_int_le(count_iterations(fixed, a, fixed.load()), 10);
}
END_TEST

START_TEST(more_smoothing_takes_fewer_iterations) {
  const Grid grid(12, Grid::seven_point);
  int slower = 100;
  for (const int steps : {1, 3, 8}) {
    const int count = count_iterations(grid, grid.values({}), grid.load(), {1, steps});
    ck_assert_int_lt(count, slower);
    slower = count;
  }
}
END_TEST

START_TEST(a_small_matrix_is_inverted) {
  for (const int side : {2, 3}) {
    const Grid grid(side, Grid::trilinear);
    ck_assert_int_eq(count_iterations<Gmres>(grid, {smooth_field(2), {1, 2, 3}, 4}), 1);
  }
}
END_TEST

// Lane 1 has a NaN, lane 3 a row of zeros, and lanes 5 to 30 need no coarse level.
Values spoiled(const Grid &grid, int lane, int sample) {
  Values a = grid.values({smooth_field(sample)});
  const int row = static_cast<int>(grid.size() / 2);
  if (lane == 1)
    a[grid.pattern.starts[row]] = NAN;
  if (lane == 3)
    std::fill(&a[grid.pattern.starts[row]], &a[grid.pattern.starts[row + 1]], 0);
  for (int i = 0; i < static_cast<int>(grid.size()) && lane >= 5 && lane <= 30; ++i)
    a[grid.pattern.view().find(i, i)] += 100;
  return a;
}

template <template <class, class> class Method, class Scalar>
void check_lanes(double tolerance) {
  const Grid grid(12, Grid::trilinear);
  Exec exec;
  GridSystem<Exec, Scalar> all(exec, grid, grid.load(),
                               [&](int lane) { return spoiled(grid, lane, lane + 50); });
  Multigrid multigrid(exec, all.a);
  all.assign([&](int lane) { return spoiled(grid, lane, lane); });
  const auto statuses = multigrid.update();
  const auto reports =
      Method<Exec, Scalar>(exec, grid.size()).solve(all.start(multigrid), {tolerance, 20, false});
  ck_assert(statuses[1] == GRAFT_NOT_FINITE && reports[1].status == GRAFT_NOT_FINITE);
  ck_assert(statuses[3] == GRAFT_SINGULAR && reports[3].status != GRAFT_SUCCESS);
  for (const int lane : {0, 2, Scalar::size() - 1}) {
    GridSystem<Exec, double> alone(exec, grid, grid.load(),
                                   [&](int) { return spoiled(grid, lane, lane); });
    const int count = solve<Method>(alone, {}, tolerance)[0].iterations;
    ck_assert(statuses[lane] == GRAFT_SUCCESS && reports[lane].status == GRAFT_SUCCESS);
    ASSERT_NEAR(reports[lane].iterations, count, 1);
    ck_assert_double_le(relative_difference(all.solution(lane), alone.solution(0)), tolerance);
  }
}

START_TEST(each_lane_matches_its_solo_solve_beside_bad_ones) {
  check_lanes<Cg, Narrow>(1e-10);
  check_lanes<Gmres, Wide>(1e-4);
}
END_TEST

// Lane k has an inclusion that is 2^(6 k) times as stiff, and penalties on its walls.
START_TEST(each_lane_has_its_own_estimate_of_the_error) {
  const Grid grid(10, Grid::seven_point, true);
  const auto values_of = [&](int lane) {
    Values a = grid.values({[=](Point x) {
      return std::ldexp(1, x[2] > 0.5 && x[2] < 0.8 && x[0] > 0.2 && x[0] < 0.7 ? 6 * lane : 0);
    }});
    for (int i = 0; i < 121; ++i)
      a[grid.pattern.view().find(i, i)] += 1e25;
    return a;
  };
  Values b(grid.size());
  std::fill_n(b.begin(), 121, 1e25);
  Exec exec;
  GridSystem<Exec, Narrow> system(exec, grid, b, values_of);
  Multigrid multigrid(exec, system.a);
  const auto reports = Cg<Exec, Narrow>(exec, grid.size()).solve(system.start(multigrid));
  for (int lane = 0; lane < Narrow::size(); ++lane) {
    ck_assert(reports[lane].status == GRAFT_SUCCESS && reports[lane].error <= 1e-6);
    for (const double value : system.solution(lane))
      ASSERT_NEAR(value, 1, 1e-6);
  }
}
END_TEST

START_TEST(the_cycle_is_near_the_inverse_only_while_its_aggregates_fit) {
  const Grid grid(12, Grid::seven_point);
  Exec exec;
  GridSystem<Exec, double> system(exec, grid, grid.load(), [&](int) { return grid.values({}); });
  Multigrid multigrid(exec, system.a);
  ck_assert(multigrid.is_near_inverse());
  for (const auto &[medium, is_near] :
       {std::pair{Medium{smooth_field(1)}, true},
        {Medium{[](Point x) { return std::fabs(x[0] - 0.45) < 0.05 ? 1e-7 : 1; }}, false},
        {Medium{smooth_field(1), {1, 1, 1}, 10}, false}}) {
    system.assign([&, &now = medium](int) { return grid.values(now); });
    multigrid.update();
    ck_assert(multigrid.is_near_inverse() == is_near && multigrid.fits_values() == is_near);
  }
}
END_TEST

// Each lane has another drift, beyond what multigrid can take.
START_TEST(an_ensemble_has_incomplete_factors) {
  const Grid grid(8, Grid::seven_point);
  const auto values_of = [&](int lane) {
    return grid.values({smooth_field(lane), {1, 1, 1}, 20.0 * lane});
  };
  Exec exec;
  GridSystem<Exec, Narrow> system(exec, grid, grid.load(), [&](int) { return values_of(0); });
  SparseFactors factors(exec, system.a);
  system.assign(values_of);
  factors.update();
  system.clear_guess();
  const auto reports =
      Gmres<Exec, Narrow>(exec, grid.size())
          .solve({[&](const Narrow *in, Narrow *out) { system.a.multiply(in, out); },
                  system.b.data(), system.x.data(),
                  [&](const Narrow *in, Narrow *out) { factors.apply(in, out); }});
  for (int lane = 0; lane < Narrow::size(); ++lane) {
    ck_assert(reports[lane].status == GRAFT_SUCCESS && reports[lane].iterations <= 20);
    ck_assert_double_le(grid.residual(values_of(lane), grid.load(), system.solution(lane)), 1e-8);
  }
}
END_TEST

// A GPU plants this many aggregates in rounds.
START_TEST(a_large_grid_takes_as_few_iterations) {
  ck_assert_int_le(count_iterations(Grid(36, Grid::seven_point), {smooth_field(1)}), 13);
}
END_TEST

START_TEST(threads_change_no_bit_of_a_cycle) {
  const Grid grid(18, Grid::trilinear);
  const auto solution = [&](int threads) {
    Exec exec;
    exec.use_threads(threads);
    GridSystem<Exec, Narrow> system(exec, grid, grid.load(),
                                    [&](int lane) { return grid.values({smooth_field(lane)}); });
    ck_assert_int_eq(solve<Cg>(system)[4].status, GRAFT_SUCCESS);
    return system.solution(4);
  };
  ck_assert(solution(1) == solution(3));
}
END_TEST

START_TEST(bad_patterns_are_refused) {
  Exec exec;
  const auto refuses = [&](const char *part, std::vector<int> starts, std::vector<int> indices) {
    assert_throws(GRAFT_INVALID_ARGUMENT, part,
                  [&] { SparseMatrix<Exec, double>(exec, 2, starts, indices); });
  };
  refuses("must rise from 0 to 0", {}, {});
  refuses("must rise from 0 to 2", {0, 3, 2}, {0, 1});
  refuses("row 1 has column 2, but there are 2", {0, 1, 2}, {0, 2});
  refuses("row 0 has column 1 after column 1", {0, 2}, {1, 1});

  SparseMatrix<Exec, double> wide(exec, 2, {0, 1}, {0}), crossed(exec, 2, {0, 1, 2}, {1, 0}),
      empty(exec, 0, {0}, {});
  assert_throws(GRAFT_SHAPE_MISMATCH, "1 x 2", [&] { Multigrid(exec, wide); });
  assert_throws(GRAFT_SINGULAR, "row 0, counting from 0, has none",
                [&] { Multigrid(exec, crossed); });
  ck_assert_int_eq(Multigrid(exec, empty).update()[0], GRAFT_SUCCESS);
}
END_TEST

START_TEST(bad_values_and_options_are_refused) {
  const Grid grid(6, Grid::trilinear);
  const auto refuses = [&](graft_status status, const char *part, const Values &a,
                           MultigridOptions options = {}) {
    assert_throws(status, part, [&] { count_iterations(grid, a, grid.load(), options); });
  };
  refuses(GRAFT_NOT_FINITE, "NaN or infinity in row 171", spoiled(grid, 1, 0));
  refuses(GRAFT_SINGULAR, "zero diagonal in row 171", spoiled(grid, 3, 0));
  const Values a = grid.values({});
  refuses(GRAFT_INVALID_ARGUMENT, "fields is 0", a, {0});
  refuses(GRAFT_INVALID_ARGUMENT, "smoothing_steps is 9", a, {1, 9});
  refuses(GRAFT_INVALID_ARGUMENT, "strength_threshold is nan", a, {1, 2, NAN});
  refuses(GRAFT_NUMERICAL_FAILURE, "no coarse level", Values(a.size(), 1));

  ck_assert_int_le(count_iterations(grid, spoiled(grid, 5, 0), grid.load()), 4);
}
END_TEST

const Registration multigrid(
    {"multigrid",
     on_this_executor,
     {the_product_takes_rows_of_any_length, the_count_of_iterations_is_nearly_flat,
      harder_media_take_few_more, boundaries_may_be_insulated_penalised_or_keep_their_columns,
      more_smoothing_takes_fewer_iterations, a_small_matrix_is_inverted,
      each_lane_matches_its_solo_solve_beside_bad_ones, each_lane_has_its_own_estimate_of_the_error,
      the_cycle_is_near_the_inverse_only_while_its_aggregates_fit,
      an_ensemble_has_incomplete_factors, a_large_grid_takes_as_few_iterations,
      threads_change_no_bit_of_a_cycle, bad_patterns_are_refused,
      bad_values_and_options_are_refused}});

} // namespace
