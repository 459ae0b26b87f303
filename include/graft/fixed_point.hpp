// The driver of <graft/fixed_point.h> for functors that see one cell, on either executor.
#pragma once

#include <graft/error.hpp>
#include <graft/fixed_point.h>
#include <graft/view.hpp>

#include <cstddef>
#include <vector>

namespace graft {

struct FixedPoints {
  graft_status overall; // success if every cell has it; graft_last_error() names one that has not
  std::vector<graft_status> status;
  std::vector<int> iterations;
};

namespace detail {

template <class Exec, class Assemble, class Update>
struct CellFunctors {
  using Team = typename Exec::Team;

  static int assemble_all(const graft_cells *some, void *self) {
    const auto &[exec, functor, unused] = *static_cast<CellFunctors *>(self);
    const Assemble assemble = functor;
    const graft_cells cells = *some;
    exec.for_each_team(cells.count, [=] GRAFT_HOST_DEVICE(Team team, std::size_t k) {
      const std::size_t n = cells.n;
      assemble(team, cells.cell[k], Matrix(cells.a + k * n * n, n, n), cells.b + k * n);
    });
    return 0;
  }

  static int update_all(const graft_cells *some, void *self) {
    const auto &[exec, unused, functor] = *static_cast<CellFunctors *>(self);
    const Update update = functor;
    const graft_cells cells = *some;
    exec.for_each_team(cells.count, [=] GRAFT_HOST_DEVICE(Team team, std::size_t k) {
      if (cells.solved[k] != 0 && update(team, cells.cell[k], cells.x + k * cells.n) &&
          team.is_leader())
        cells.converged[k] = 1;
    });
    return 0;
  }

  Exec &exec;
  const Assemble &assemble_one;
  const Update &update_one;
};

} // namespace detail

// All workers of a team call
//
//   void assemble(Exec::Team team, size_t cell, Matrix a, double *b); // a and b hold zeros
//   bool update(Exec::Team team, size_t cell, const double *x);       // whether it has converged
//
// for their cell, and many cells run at once: on Cpu, in the rank's share of the cores. A cell's
// failure is its status. Any other failure throws Error.
template <class Exec, class Assemble, class Update>
FixedPoints find_fixed_points(Exec &exec, std::size_t cells, std::size_t n, int max_iterations,
                              Assemble assemble, Update update) {
  using Functors = detail::CellFunctors<Exec, Assemble, Update>;
  Functors functors{exec, assemble, update};
  FixedPoints result{GRAFT_SUCCESS, std::vector<graft_status>(cells), std::vector<int>(cells)};
  const auto run = [&](auto driver, auto last) {
    return driver(cells, n, max_iterations, Functors::assemble_all, Functors::update_all, &functors,
                  result.status.data(), result.iterations.data(), last);
  };
  if constexpr (Exec::is_host)
    result.overall = run(graft_fixed_point, 0);
  else
    result.overall = run(graft_fixed_point_device, exec.stream());

  switch (result.overall) {
  case GRAFT_SUCCESS:
  case GRAFT_RELATIVE_RESIDUAL:
  case GRAFT_ABSOLUTE_RESIDUAL:
  case GRAFT_INACCURATE:
  case GRAFT_SINGULAR:
  case GRAFT_NOT_FINITE:
  case GRAFT_NOT_CONVERGED:
    return result;
  default:
    throw Error(result.overall, graft_last_error());
  }
}

} // namespace graft
