#include <graft/fixed_point.hpp>

#include <atomic>
#include <thread>

#include "support/executor.hpp"

using namespace graft;
using namespace test;

namespace {

constexpr double tolerance = 1e-9;

// Heron's iteration for the roots of n numbers per cell, as the system m diag(2 s) x = m (s^2 + t),
// where m needs pivoting and is full in every other cell. Component j starts at j + 1, and ends at
// root(cell) times that.
struct Heron {
  GRAFT_HOST_DEVICE static double root(size_t cell) { return double(1 + cell % 11 * (cell % 11)); }

  static int iterations(size_t cell) {
    double s = 1;
    for (int count = 1;; ++count) {
      const double before = s;
      s = (s + root(cell) * root(cell) / s) / 2;
      if (std::abs(s / before - 1) < tolerance)
        return count;
    }
  }

  // With faults, some cells get a zero row in their second system, and some a NaN in their first.
  GRAFT_HOST_DEVICE bool is_singular(size_t cell) const { return faulty && cell % 55 == 17; }
  GRAFT_HOST_DEVICE bool has_nan(size_t cell) const { return faulty && cell % 55 == 31; }

  GRAFT_HOST_DEVICE void operator()(Exec::Team team, size_t cell, Matrix a, double *b) const {
    const size_t n = a.rows;
    const bool drops_row = is_singular(cell) && calls(cell, 0) == 1;
    team.for_each(int(n), [&](size_t i) {
      for (size_t j = 0; j < n && !(drops_row && i == 0); ++j) {
        const double m =
            (i == j ? 1 : 0) + ((i + 1) % n == j ? 2 : 0) + (cell % 2 == 0 ? 0.25 / double(n) : 0);
        const double s = state(cell, j);
        const double target = root(cell) * double(j + 1);
        a(i, j) += 2 * m * s;
        b[i] += has_nan(cell) ? not_a_number : m * (s * s + target * target);
      }
    });
    if (team.is_leader())
      calls(cell, 0) += 1;
  }

  GRAFT_HOST_DEVICE bool operator()(Exec::Team team, size_t cell, const double *x) const {
    const int n = int(state.columns);
    const double change = team.sum(n, [&](int j) { return std::fabs(x[j] / state(cell, j) - 1); });
    team.for_each(n, [&](int j) { state(cell, j) = x[j]; });
    if (team.is_leader())
      calls(cell, 1) += 1;
    return change < tolerance * n;
  }

  Matrix state;
  Matrix calls; // per cell, of assemble and of update
  bool faulty;
};

struct Problem {
  Problem(size_t cells, size_t n, bool faulty = false)
      : cells(cells), n(n), heron{state.matrix(cells, n), calls.matrix(cells, 2), faulty} {
    start();
  }

  void start() {
    const Matrix s = heron.state;
    exec.for_each(cells, n, [=] GRAFT_HOST_DEVICE(size_t k, size_t j) { s(k, j) = double(j + 1); });
    fill(exec, heron.calls, 0.0);
    exec.synchronize();
  }

  FixedPoints by_functors(int max_iterations) {
    return find_fixed_points(exec, cells, n, max_iterations, heron, heron);
  }

  // option is the number of threads on the CPU, and whether to pass a stream on the GPU.
  FixedPoints by_callbacks(int max_iterations, int option, graft_cells_fn first = assemble,
                           graft_cells_fn second = update) {
    FixedPoints result{GRAFT_SUCCESS, std::vector<graft_status>(cells), std::vector<int>(cells)};
    given_stream = option != 0 ? exec.stream() : nullptr;
    result.overall = Exec::is_host
                         ? graft_fixed_point(cells, n, max_iterations, first, second, this,
                                             result.status.data(), result.iterations.data(), option)
                         : graft_fixed_point_device(cells, n, max_iterations, first, second, this,
                                                    result.status.data(), result.iterations.data(),
                                                    given_stream);
    exec.activate();
    return result;
  }

  // The wrong iteration leaves a cell singular, and the wrong stream fails the call.
  static int assemble(const graft_cells *some, void *data) {
    Problem &problem = *static_cast<Problem *>(data);
    const graft_cells cells = *some;
    const Heron heron = problem.heron;
    problem.exec.activate(cells.stream);
    problem.exec.for_each_team(cells.count, [=] GRAFT_HOST_DEVICE(Exec::Team team, size_t k) {
      const size_t n = cells.n;
      if (heron.calls(cells.cell[k], 0) == cells.iteration)
        heron(team, cells.cell[k], Matrix(cells.a + k * n * n, n, n), cells.b + k * n);
    });
    const bool right_stream = problem.given_stream != nullptr
                                  ? cells.stream == problem.given_stream
                                  : (cells.stream == nullptr) == Exec::is_host;
    return right_stream ? 0 : 1;
  }

  static int update(const graft_cells *some, void *data) {
    Problem &problem = *static_cast<Problem *>(data);
    const graft_cells cells = *some;
    const Heron heron = problem.heron;
    problem.exec.for_each_team(cells.count, [=] GRAFT_HOST_DEVICE(Exec::Team team, size_t k) {
      if (cells.solved[k] != 0 && heron(team, cells.cell[k], cells.x + k * cells.n))
        cells.converged[k] = 1;
    });
    return 0;
  }

  // A cell is assembled once per iteration that it needs, and updated after each good solve.
  void assert_ended_right(const FixedPoints &result, int max_iterations) {
    const std::vector<double> states = to_host(exec, heron.state);
    const std::vector<double> counts = to_host(exec, heron.calls);
    for (size_t cell = 0; cell < cells; ++cell) {
      const int needed = Heron::iterations(cell);
      const bool fails = heron.is_singular(cell) || heron.has_nan(cell);
      const int solves = heron.is_singular(cell) ? 2 : fails ? 1 : std::min(needed, max_iterations);
      const graft_status status = heron.is_singular(cell) ? GRAFT_SINGULAR
                                  : fails                 ? GRAFT_NOT_FINITE
                                  : solves < needed       ? GRAFT_NOT_CONVERGED
                                                          : GRAFT_SUCCESS;
      bool right = result.status[cell] == status && result.iterations[cell] == solves &&
                   counts[2 * cell] == solves && counts[2 * cell + 1] == solves - (fails ? 1 : 0);
      for (size_t j = 0; j < n && status == GRAFT_SUCCESS; ++j)
        right = right &&
                std::abs(states[cell * n + j] / double(j + 1) / Heron::root(cell) - 1) < tolerance;
      if (!right)
        ck_abort_msg("cell %zu, n = %zu: status %d for %d; %d iterations, %g assemblies and %g "
                     "updates for %d solves; state %.17g for %g",
                     cell, n, result.status[cell], status, result.iterations[cell],
                     counts[2 * cell], counts[2 * cell + 1], solves, states[cell * n],
                     Heron::root(cell));
    }
  }

  Exec exec;
  Buffer<Exec> state, calls;
  size_t cells, n;
  Heron heron;
  void *given_stream = nullptr;
};

START_TEST(functors_find_the_fixed_points) {
  for (const size_t n : {1, 2, 7, 9, 17, 25, 32, 33, 65, 130, 257}) {
    Problem problem(n <= 33 ? 45 : n <= 65 ? 13 : 3, n);
    const FixedPoints result = problem.by_functors(50);
    ASSERT_OK(result.overall);
    problem.assert_ended_right(result, 50);
  }
}
END_TEST

START_TEST(callbacks_find_the_fixed_points) {
  for (const size_t n : {1, 9, 33})
    for (const int option : {0, 1, 3}) {
      Problem problem(101, n);
      const FixedPoints result = problem.by_callbacks(50, option);
      ASSERT_OK(result.overall);
      problem.assert_ended_right(result, 50);
    }
}
END_TEST

// The driver takes so many cells in several pieces.
START_TEST(cells_fail_alone_among_many) {
  for (const auto &[cells, n] : {std::pair<size_t, size_t>(10001, 3), {1001, 33}}) {
    Problem problem(Exec::is_host ? cells : 150 * cells, n, true);
    const FixedPoints result = problem.by_functors(50);
    ASSERT_FAILS(result.overall, GRAFT_SINGULAR, GRAFT_SINGULAR, "cell 17");
    problem.assert_ended_right(result, 50);
  }
}
END_TEST

// Cell 1 converges with its last allowed solve.
START_TEST(slow_cells_do_not_converge) {
  Problem problem(30, 5);
  const int limit = Heron::iterations(1);
  const FixedPoints result = problem.by_functors(limit);
  ASSERT_FAILS(result.overall, GRAFT_NOT_CONVERGED, GRAFT_NOT_CONVERGED, "cell 2");
  problem.assert_ended_right(result, limit);
}
END_TEST

// In cell 1, 3 x = 1 and 1e15 (x - 11 y) = 0, which no doubles fulfil.
START_TEST(a_cell_with_a_warning_goes_on) {
  Problem problem(3, 2);
  const Matrix updates = problem.heron.calls;
  const FixedPoints result = find_fixed_points(
      problem.exec, 3, 2, 10,
      [] GRAFT_HOST_DEVICE(Exec::Team, size_t cell, Matrix a, double *b) {
        const double scale = cell == 1 ? 1e15 : 1;
        a(0, 0) = 3;
        a(1, 0) = scale;
        a(1, 1) = -11 * scale;
        b[0] = 1;
      },
      [=] GRAFT_HOST_DEVICE(Exec::Team team, size_t cell, const double *) {
        return team.sum(1, [&](int) { return updates(cell, 0) += 1; }) == 4;
      });
  ASSERT_FAILS(result.overall, GRAFT_ABSOLUTE_RESIDUAL, GRAFT_ABSOLUTE_RESIDUAL, "cell 1");
  ck_assert(result.status == (std::vector{GRAFT_SUCCESS, GRAFT_ABSOLUTE_RESIDUAL, GRAFT_SUCCESS}));
  ck_assert(result.iterations == std::vector<int>(3, 4));
}
END_TEST

template <graft_cells_fn callback>
int failing(const graft_cells *cells, void *data) {
  return cells->iteration == 2 ? 7 : callback(cells, data);
}

// Only every eleventh cell can have finished by then.
START_TEST(a_failing_callback_ends_the_call) {
  Problem problem(500, 4);
  for (const bool in_update : {false, true})
    for (const int option : {0, 1}) {
      const FixedPoints result =
          in_update ? problem.by_callbacks(50, option, Problem::assemble, failing<Problem::update>)
                    : problem.by_callbacks(50, option, failing<Problem::assemble>);
      ASSERT_FAILS(result.overall, GRAFT_MODEL_FAILURE, GRAFT_MODEL_FAILURE,
                   in_update ? "update" : "assemble");
      for (size_t cell = 0; cell < problem.cells; ++cell)
        ck_assert(result.status[cell] == GRAFT_MODEL_FAILURE ||
                  (cell % 11 == 0 && result.status[cell] == GRAFT_SUCCESS));
      problem.start();
    }
  problem.assert_ended_right(problem.by_callbacks(50, 0), 50);
}
END_TEST

START_TEST(bad_arguments_are_named) {
  constexpr auto invalid = GRAFT_INVALID_ARGUMENT;
  Problem problem(2, 3);
  ASSERT_FAILS(problem.by_callbacks(5, 0, nullptr).overall, invalid, invalid, "assemble is NULL");
  ASSERT_FAILS(problem.by_callbacks(5, 0, Problem::assemble, nullptr).overall, invalid, invalid,
               "update is NULL");
  ASSERT_FAILS(problem.by_callbacks(-1, 0).overall, invalid, invalid, "max_iterations");
  problem.n = 0;
  try {
    problem.by_functors(5);
    ck_abort_msg("nothing was thrown");
  } catch (const Error &error) {
    ck_assert_int_eq(error.status(), invalid);
    ASSERT_CONTAINS(error.what(), "n is 0");
  }
  problem.n = 3;
  problem.cells = 0;
  ASSERT_OK(problem.by_functors(5).overall);
}
END_TEST

const Registration group({"fixed-point",
                          on_this_executor,
                          {functors_find_the_fixed_points, callbacks_find_the_fixed_points,
                           cells_fail_alone_among_many, slow_cells_do_not_converge,
                           a_cell_with_a_warning_goes_on, a_failing_callback_ends_the_call,
                           bad_arguments_are_named}});

#ifndef __CUDACC__
struct Watched : Problem {
  using Problem::Problem;

  template <graft_cells_fn callback>
  static int watch(const graft_cells *cells, void *data) {
    auto &self = static_cast<Watched &>(*static_cast<Problem *>(data));
    if (++self.running > self.threads ||
        (self.threads == 1 && std::this_thread::get_id() != self.caller))
      self.trespassed = true;
    const int result = callback(cells, data);
    --self.running;
    return result;
  }

  int threads = 1;
  std::thread::id caller = std::this_thread::get_id();
  std::atomic<int> running{0};
  std::atomic<bool> trespassed{false};
};

START_TEST(host_callbacks_keep_to_their_threads) {
  for (const int threads : {1, 2}) {
    Watched problem(2001, 9, true);
    problem.threads = threads;
    const FixedPoints result = problem.by_callbacks(50, threads, Watched::watch<Problem::assemble>,
                                                    Watched::watch<Problem::update>);
    problem.assert_ended_right(result, 50);
    ck_assert(!problem.trespassed);
  }
}
END_TEST

// Host callbacks work whichever device is chosen.
const Registration host({"fixed-point", on_both, {host_callbacks_keep_to_their_threads}});
#endif

} // namespace
