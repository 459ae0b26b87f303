// Finite elements. A grid holds the nodes that are free.
#pragma once

#include "grid.hpp"

namespace bench {

// The value and the gradient of a shape function at a point.
struct Shape {
  double value;
  Vector gradient;
};

// The integrand of a symmetric bilinear form, between field i of u and field j of v.
struct Form {
  int fields;
  double (*integrand)(const Shape &u, int i, const Shape &v, int j);
};

extern const Form laplace_form, mass_form, steel_form;

// Trilinear bricks with these edges. The body is fixed one step before the grid along the first
// axis, and its other faces are free.
Matrix bricks(const Grid &grid, Vector edges, const Form &form);

// The Laplacian on linear triangles or tetrahedra, with jittered nodes and random diagonals. It is
// fixed all round.
Matrix simplices(const Grid &grid);

} // namespace bench
