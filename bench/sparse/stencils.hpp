// Finite volumes with 5 or 7 points. Unknowns vanish beyond the grid.
#pragma once

#include "grid.hpp"

namespace bench {

// -div(conductivity anisotropy grad u) + velocity . grad u + reaction u, with a step of 1.
struct Equation {
  std::function<double(Point)> conductivity = [](Point) { return 1.0; };
  Vector anisotropy{1, 1, 1};
  std::function<Vector(Point)> velocity = [](Point) { return Vector{}; };
  std::function<double(Point)> reaction = [](Point) { return 0.0; };
};

// With harmonic means on the faces, and upwind convection.
Matrix finite_volumes(const Grid &grid, const Equation &equation = {});

// Stokes flow on a staggered plane grid. Each cell has two velocities and a pressure.
Matrix stokes(const Grid &grid);

} // namespace bench
