// The iteration of physics.h as two functors, so that it stays on the executor from the first guess
// to convergence. The workers of a team share the ions of one cell.
#pragma once

#include "physics.h"

#include <graft/buffer.hpp>
#include <graft/fixed_point.hpp>

struct Assemble {
  gas g;

  template <class Team>
  GRAFT_HOST_DEVICE void operator()(Team team, size_t k, graft::Matrix a, double *b) const {
    const plasma cell = g.cells[k];
    team.for_each(static_cast<int>(g.nions),
                  [&](int i) { populate_row(&g, &cell, i, a.row(i), b); });
  }
};

struct Update {
  gas g;

  template <class Team>
  GRAFT_HOST_DEVICE bool operator()(Team team, size_t k, const double *x) const {
    const int n = static_cast<int>(g.nions);
    plasma cell = g.cells[k]; // every worker has its copy before the leader writes
    const bool converged =
        relax(&cell, team.sum(n, [&](int i) { return electrons_from(&g.ions[i], x[i]); }));
    if (converged)
      team.for_each(n, [&](int i) { g.fractions[k * n + i] = x[i]; });
    else if (team.is_leader())
      g.cells[k].ne = cell.ne;
    return converged;
  }
};

// The arrays of g are in the executor's memory.
template <class Exec>
graft::FixedPoints iterate_resident(Exec &exec, const gas &g) {
  return graft::find_fixed_points(exec, g.ncells, g.nions, MAXITERATIONS, Assemble{g}, Update{g});
}

// The twin of a host's gas in the executor's memory.
template <class Exec>
class ResidentGas {
public:
  ResidentGas(Exec &exec, const gas &host)
      : exec_(exec), host_(host), twin_{host.ncells, host.nions, ions_.reserve(host.nions),
                                        cells_.reserve(host.ncells),
                                        fractions_.reserve(host.ncells * host.nions)} {}

  const gas &view() const { return twin_; }
  void upload() { copy(host_, twin_); }
  void download() { copy(twin_, host_); }

private:
  void copy(const gas &from, const gas &to) {
    using graft::as_row;
    const size_t fractions = from.ncells * from.nions;
    exec_.copy(as_row(from.ions, from.nions), as_row(to.ions, to.nions));
    exec_.copy(as_row(from.cells, from.ncells), as_row(to.cells, to.ncells));
    exec_.copy(as_row(from.fractions, fractions), as_row(to.fractions, fractions));
    exec_.synchronize();
  }

  Exec &exec_;
  graft::Buffer<Exec, ion> ions_;
  graft::Buffer<Exec, plasma> cells_;
  graft::Buffer<Exec> fractions_;
  gas host_, twin_;
};
