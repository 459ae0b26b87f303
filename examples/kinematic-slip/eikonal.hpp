// When the rupture reaches each patch: the eikonal equation |grad t| = 1 / velocity, solved by fast
// sweeping on square cells, and its adjoint. Host and device share this code.
//
// A Team is the threads that work on one sample. team.for_each(n, f) calls f(0) to f(n - 1) in any
// order and waits for them. team.any(flag) and team.sum(value) combine the threads' own values.
#pragma once

#include <cmath>
#include <cstddef>

#ifdef __CUDACC__
#define HOST_DEVICE __host__ __device__
#else
#define HOST_DEVICE
#endif

namespace kinematic {

// The host's team.
struct OneThread {
  template <class Body>
  void for_each(int count, Body body) const {
    for (int i = 0; i < count; ++i)
      body(i);
  }
  static bool any(bool flag) { return flag; }
  static double sum(double value) { return value; }
};

struct Cell {
  int patch = -1;       // -1 off the fault, where nothing breaks
  bool is_seed = false; // whether it is next to the hypocentre
  double reach = 0;     // a seed's distance from the hypocentre; else the step that sets its time
};

// A patch's cells.
struct Span {
  int first, rows, columns;
};

// The rows and columns include a border of cells off the fault.
struct Grid {
  int rows, columns, patches;
  const Cell *cells;
  const Span *spans;

  HOST_DEVICE int size() const { return rows * columns; }
  // The doubles of work space that find_onsets and pull_back_onsets need.
  HOST_DEVICE size_t onset_work() const { return 2 * static_cast<size_t>(size()); }
  HOST_DEVICE size_t adjoint_work() const { return 4 * static_cast<size_t>(size()); }

  HOST_DEVICE int area(int patch) const { return spans[patch].rows * spans[patch].columns; }

  template <class Value>
  HOST_DEVICE double sum_over(int patch, Value value) const {
    const Span span = spans[patch];
    double sum = 0;
    for (int row = 0; row < span.rows; ++row)
      for (int column = 0; column < span.columns; ++column)
        sum += value(span.first + row * columns + column);
    return sum;
  }
};

template <class T>
HOST_DEVICE T lesser(T a, T b) {
  return a < b ? a : b;
}

HOST_DEVICE inline double positive_part(double value) { return value > 0 ? value : 0; }

// Gauss-Seidel sweeps from each corner in turn, until update(cell) reports no change. The cells of
// a diagonal are not neighbours, so the team takes them together.
template <class Team, class Update>
HOST_DEVICE void sweep_until_settled(Team team, const Grid &grid, Update update) {
  const int rows = grid.rows - 2;
  const int columns = grid.columns - 2;
  bool changed = true;
  for (int sweep = 0; team.any(changed); ++sweep) {
    changed = false;
    const bool upwards = sweep % 4 >= 2;
    const bool backwards = (sweep + 1) % 4 >= 2;
    const int corner = (upwards ? rows : 1) * grid.columns + (backwards ? columns : 1);
    const int next_row = upwards ? -grid.columns : grid.columns;
    const int next_column = backwards ? -1 : 1;
    for (int diagonal = 0; diagonal < rows + columns - 1; ++diagonal) {
      const int first_row = diagonal - lesser(diagonal, columns - 1);
      team.for_each(lesser(diagonal, rows - 1) - first_row + 1, [&](int k) {
        const int row = first_row + k;
        changed |= update(corner + row * next_row + (diagonal - row) * next_column);
      });
    }
  }
}

// Godunov's upwind rule: the t for which (t - a)+^2 + (t - b)+^2 = crossing^2, where a and b are
// the earlier neighbours along strike and down dip.
HOST_DEVICE inline double upwind_time(double a, double b, double crossing) {
  const double gap = std::fabs(a - b);
  return gap < crossing ? (a + b + std::sqrt(2 * crossing * crossing - gap * gap)) / 2
                        : lesser(a, b) + crossing;
}

// Writes each cell's time, and each patch's onset, which is the mean of its cells' times. A patch
// whose velocity is not positive never breaks.
template <class Team>
HOST_DEVICE void find_onsets(Team team, const Grid &grid, const double *velocity, double *work,
                             double *times, double *onsets) {
  double *t = work;
  double *crossing = work + grid.size();
  team.for_each(grid.size(), [&](int c) {
    const Cell cell = grid.cells[c];
    const bool breaks = cell.patch >= 0 && velocity[cell.patch] > 0;
    const double duration = breaks ? cell.reach / velocity[cell.patch] : HUGE_VAL;
    t[c] = cell.is_seed ? duration : HUGE_VAL;
    crossing[c] = cell.is_seed ? HUGE_VAL : duration;
  });
  sweep_until_settled(team, grid, [&](int c) {
    const double time = upwind_time(lesser(t[c - 1], t[c + 1]),
                                    lesser(t[c - grid.columns], t[c + grid.columns]), crossing[c]);
    const bool is_earlier = time < t[c];
    if (is_earlier)
      t[c] = time;
    return is_earlier;
  });
  team.for_each(grid.size(), [&](int c) { times[c] = t[c]; });
  team.for_each(grid.patches, [&](int patch) {
    onsets[patch] = grid.sum_over(patch, [&](int c) { return t[c]; }) / grid.area(patch);
  });
}

// The upwind rule, linearised: dt = |along| da + |down| db + own d(log slowness). A share is
// positive if the neighbour that it belongs to has the lower index.
struct Shares {
  double along, down, own;
};

HOST_DEVICE inline Shares shares_of(const Grid &grid, const double *t, int c) {
  if (grid.cells[c].patch < 0 || grid.cells[c].is_seed)
    return {0, 0, t[c]};
  const auto lag = [&](int step) {
    return t[c - step] < t[c + step] ? positive_part(t[c] - t[c - step])
                                     : -positive_part(t[c] - t[c + step]);
  };
  const double along = lag(1);
  const double down = lag(grid.columns);
  const double scale = 1 / (std::fabs(along) + std::fabs(down));
  return {along * scale, down * scale, (along * along + down * down) * scale};
}

// Turns a function's derivatives by the onsets into those by the velocities, in place. Its
// derivative by a cell's time is the direct one plus shares of those of the later neighbours.
template <class Team>
HOST_DEVICE void pull_back_onsets(Team team, const Grid &grid, const double *velocity,
                                  const double *times, double *work, double *derivatives) {
  double *direct = work;
  double *total = direct + grid.size();
  double *along = total + grid.size();
  double *down = along + grid.size();
  team.for_each(grid.size(), [&](int c) {
    const int patch = grid.cells[c].patch;
    const Shares shares = shares_of(grid, times, c);
    direct[c] = total[c] = patch < 0 ? 0 : derivatives[patch] / grid.area(patch);
    along[c] = shares.along;
    down[c] = shares.down;
  });
  sweep_until_settled(team, grid, [&](int c) {
    const auto passed_back = [&](const double *share, int step) {
      return positive_part(share[c + step]) * total[c + step] +
             positive_part(-share[c - step]) * total[c - step];
    };
    const double before = total[c];
    total[c] = direct[c] + passed_back(along, 1) + passed_back(down, grid.columns);
    return std::fabs(total[c] - before) > 0; // false for NaN, so that the sweeps end
  });
  team.for_each(grid.patches, [&](int patch) {
    const auto by_log_slowness = [&](int c) { return total[c] * shares_of(grid, times, c).own; };
    derivatives[patch] = -grid.sum_over(patch, by_log_slowness) / velocity[patch];
  });
}

} // namespace kinematic
