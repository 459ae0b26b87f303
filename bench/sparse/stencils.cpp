#include "stencils.hpp"

#include <algorithm>

namespace bench {
namespace {

// Calls add with each neighbour of p in the grid and its weight, and last with p.
template <class Add>
void stencil(const Grid &grid, const Equation &equation, Point p, const Add &add) {
  const double own = equation.conductivity(p);
  const Vector velocity = equation.velocity(p);
  double diagonal = equation.reaction(p);
  for (int axis = 0; axis < grid.dimensions(); ++axis)
    for (const int step : {-1, 1}) {
      const Point q = moved(p, axis, step);
      const double other = grid.has(q) ? equation.conductivity(q) : own;
      const double weight = equation.anisotropy[axis] * 2 / (1 / own + 1 / other) +
                            std::max(-step * velocity[axis], 0.0);
      diagonal += weight;
      if (grid.has(q))
        add(q, -weight);
    }
  add(p, diagonal);
}

} // namespace

Matrix finite_volumes(const Grid &grid, const Equation &equation) {
  return assemble(grid.points(), [&](int i, Row &row) {
    stencil(grid, equation, grid.point(i),
            [&](Point q, double weight) { row.add(grid.index(q), weight); });
  });
}

Matrix stokes(const Grid &grid) {
  constexpr int pressure = 2;
  const Equation laplace;
  const double h = 1.0 / grid.size[0];
  return assemble(3 * grid.points(), [&](int i, Row &row) {
    const Point p = grid.point(i / 3);
    const auto add = [&](Point q, int field, double weight) {
      if (grid.has(q))
        row.add(3 * grid.index(q) + field, weight);
    };
    if (const int field = i % 3; field != pressure) {
      stencil(grid, laplace, p, [&](Point q, double weight) { add(q, field, weight); });
      add(p, pressure, -h);
      add(moved(p, field, 1), pressure, h);
    } else {
      for (const int axis : {0, 1}) {
        add(p, axis, -h);
        add(moved(p, axis, -1), axis, h);
      }
    }
  });
}

} // namespace bench
