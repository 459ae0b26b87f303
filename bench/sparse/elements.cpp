#include "elements.hpp"

#include <algorithm>
#include <cmath>

namespace bench {
namespace {

double dot(const Vector &u, const Vector &v) { return u[0] * v[0] + u[1] * v[1] + u[2] * v[2]; }

Vector cross(const Vector &u, const Vector &v) {
  return {u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]};
}

double laplace(const Shape &u, int, const Shape &v, int) { return dot(u.gradient, v.gradient); }

double mass(const Shape &u, int, const Shape &v, int) { return u.value * v.value; }

double steel(const Shape &u, int i, const Shape &v, int j) {
  constexpr double young = 210e9, poisson = 0.3;
  constexpr double mu = young / (2 + 2 * poisson), lambda = 2 * mu * poisson / (1 - 2 * poisson);
  return lambda * (u.gradient[i] * v.gradient[j]) + mu * (u.gradient[j] * v.gradient[i]) +
         (i == j ? mu * dot(u.gradient, v.gradient) : 0);
}

// A corner's shape function at the Gauss point nearest to another corner.
Shape brick_shape(int corner, int point, Vector edges) {
  Shape shape{1, {}};
  Vector factors{};
  for (int axis = 0; axis < 3; ++axis) {
    factors[axis] = 0.5 + ((corner ^ point) >> axis & 1 ? -0.5 : 0.5) / std::sqrt(3.0);
    shape.value *= factors[axis];
  }
  for (int axis = 0; axis < 3; ++axis)
    shape.gradient[axis] =
        (corner >> axis & 1 ? 1 : -1) * shape.value / (factors[axis] * edges[axis]);
  return shape;
}

std::vector<Values> brick_matrix(Vector edges, const Form &form) {
  const int fields = form.fields, n = 8 * fields;
  std::vector<Values> matrix(n, Values(n));
  for (int i = 0; i < n; ++i)
    for (int j = 0; j <= i; ++j)
      for (int point = 0; point < 8; ++point)
        matrix[j][i] = matrix[i][j] +=
            edges[0] * edges[1] * edges[2] / 8 *
            form.integrand(brick_shape(i / fields, point, edges), i % fields,
                           brick_shape(j / fields, point, edges), j % fields);
  return matrix;
}

// Each simplex of a cell is a path along its edges, from this corner to the opposite one. In three
// dimensions whole slabs are mirrored, so that the faces of neighbouring cells match.
int first_corner(Point cell, int dimensions) {
  if (dimensions == 2)
    return noise(cell, 3) > 0 ? 1 : 0;
  int corner = 0;
  for (int axis = 0; axis < 3; ++axis)
    corner |= noise({cell[axis], axis, 0}, 3) > 0 ? 1 << axis : 0;
  return corner;
}

// Too little to turn a simplex inside out.
Vector jittered(Point p, int dimensions) {
  Vector position{};
  for (int axis = 0; axis < dimensions; ++axis)
    position[axis] = p[axis] + 0.45 / dimensions * noise(p, axis);
  return position;
}

// Adds to the row of a cell's corner what the cell's simplices give.
void add_simplices(const Grid &grid, Point cell, int own_corner, Row &row) {
  const int d = grid.dimensions(), first = first_corner(cell, d);
  std::array<Vector, 8> nodes{};
  for (int corner = 0; corner < 1 << d; ++corner)
    nodes[corner] = jittered(corner_of(cell, corner), d);
  Point axes{0, 1, 2};
  do {
    std::array<int, 4> path{first};
    for (int k = 0; k < d; ++k)
      path[k + 1] = path[k] ^ (1 << axes[k]);
    const auto own = std::find(path.begin(), path.begin() + d + 1, own_corner) - path.begin();
    if (own > d)
      continue;
    // A triangle gets a third edge that is normal to its plane.
    std::array<Vector, 3> edges{{{}, {}, {0, 0, 1}}};
    for (int k = 0; k < d; ++k)
      for (int axis = 0; axis < 3; ++axis)
        edges[k][axis] = nodes[path[k + 1]][axis] - nodes[first][axis];
    // The gradients of the shape functions, times the determinant.
    std::array<Vector, 4> normals{};
    for (int k = 0; k < d; ++k) {
      normals[k + 1] = cross(edges[(k + 1) % 3], edges[(k + 2) % 3]);
      for (int axis = 0; axis < 3; ++axis)
        normals[0][axis] -= normals[k + 1][axis];
    }
    const double divisor = (d == 2 ? 2 : 6) * std::abs(dot(edges[0], normals[1]));
    for (int k = 0; k <= d; ++k)
      if (const Point q = corner_of(cell, path[k]); grid.has(q))
        row.add(grid.index(q), dot(normals[own], normals[k]) / divisor);
  } while (std::next_permutation(axes.begin(), axes.begin() + d));
}

} // namespace

const Form laplace_form{1, laplace}, mass_form{1, mass}, steel_form{3, steel};

Matrix bricks(const Grid &grid, Vector edges, const Form &form) {
  const std::vector<Values> element = brick_matrix(edges, form);
  const int fields = form.fields;
  return assemble(fields * grid.points(), [&](int i, Row &row) {
    for (int own = 0; own < 8; ++own) {
      const Point cell = corner_of(grid.point(i / fields), own, -1);
      if (cell[1] < 0 || cell[2] < 0 || !grid.has(corner_of(cell, 7)))
        continue;
      for (int j = 0; j < 8 * fields; ++j)
        if (const Point q = corner_of(cell, j / fields); grid.has(q))
          row.add(fields * grid.index(q) + j % fields, element[fields * own + i % fields][j]);
    }
  });
}

Matrix simplices(const Grid &grid) {
  return assemble(grid.points(), [&](int i, Row &row) {
    for (int own = 0; own < 1 << grid.dimensions(); ++own)
      add_simplices(grid, corner_of(grid.point(i), own, -1), own, row);
  });
}

} // namespace bench
