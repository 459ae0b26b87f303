// The trilinear element of -div(kappa grad u) + alpha v . grad u + beta u^2 = f. Only its residual
// is written down; every derivative comes from Dual.
#pragma once

#include <graft/dual.hpp>
#include <graft/ensemble.hpp>

#include <array>

namespace diffusion {

// Bit d of a corner's number, or of a Gauss point's, says on which side of axis d it lies.
constexpr int corners = 8, gauss_points = 8;

// What turns a function's values at the corners into its value, or a derivative, at a point.
struct Weights {
  double of[corners];
};

// The corners' shape functions at a point, and the volume that the point stands for.
struct Point {
  double shape[corners], gradient[3][corners], volume;

  // Of the derivative along a vector.
  GRAFT_HOST_DEVICE Weights along(double x, double y, double z) const {
    Weights weights;
    GRAFT_SIMD
    for (int a = 0; a < corners; ++a)
      weights.of[a] = x * gradient[0][a] + y * gradient[1][a] + z * gradient[2][a];
    return weights;
  }
};

// On the unit cube.
inline std::array<Point, gauss_points> gauss_rule() {
  std::array<Point, gauss_points> rule{};
  for (int q = 0; q < gauss_points; ++q) {
    rule[q].volume = 1.0 / gauss_points;
    for (int a = 0; a < corners; ++a) {
      double along[3];
      for (int d = 0; d < 3; ++d)
        along[d] = 0.5 + ((a ^ q) >> d & 1 ? -0.5 : 0.5) / std::sqrt(3.0);
      rule[q].shape[a] = along[0] * along[1] * along[2];
      for (int d = 0; d < 3; ++d)
        rule[q].gradient[d][a] = (a >> d & 1 ? 1 : -1) * rule[q].shape[a] / along[d];
    }
  }
  return rule;
}

// The values of a function at a cell's corners.
template <class T>
struct Nodal {
  T at[corners];

  GRAFT_HOST_DEVICE T operator()(const double (&weights)[corners]) const {
    if constexpr (std::is_arithmetic_v<T>) {
      T pairs[4];
      GRAFT_SIMD
      for (int a = 0; a < 4; ++a)
        pairs[a] = weights[a] * at[a] + weights[a + 4] * at[a + 4];
      return (pairs[0] + pairs[2]) + (pairs[1] + pairs[3]);
    } else {
      T sum = weights[0] * at[0];
      for (int a = 1; a < corners; ++a)
        sum += weights[a] * at[a];
      return sum;
    }
  }
};

// The same, as the variables of a Dual. The derivatives of a weighted sum are just its weights,
// which spares the arithmetic on seeds that are mostly zero.
template <class T>
struct Variables {
  Nodal<T> values;

  GRAFT_HOST_DEVICE graft::Dual<T, corners> operator()(const double (&weights)[corners]) const {
    return graft::Dual<T, corners>::with_derivatives(values(weights), corners,
                                                     [&](int a) { return weights[a]; });
  }
};

struct Cell {
  const Point *rule;
  Nodal<double> position[3], source;

  // Maps a point of the rule from the unit cube into this cell.
  GRAFT_HOST_DEVICE Point point(int q) const {
    const Point &unit = rule[q];
    double map[3][3], cofactor[3][3];
    for (int i = 0; i < 3; ++i)
      for (int j = 0; j < 3; ++j)
        map[i][j] = position[i](unit.gradient[j]);
    for (int i = 0; i < 3; ++i)
      for (int j = 0; j < 3; ++j)
        cofactor[i][j] = map[(i + 1) % 3][(j + 1) % 3] * map[(i + 2) % 3][(j + 2) % 3] -
                         map[(i + 1) % 3][(j + 2) % 3] * map[(i + 2) % 3][(j + 1) % 3];
    const double determinant =
        map[0][0] * cofactor[0][0] + map[0][1] * cofactor[0][1] + map[0][2] * cofactor[0][2];
    const double inverse = 1 / determinant;
    Point mapped;
    mapped.volume = unit.volume * determinant;
    for (int a = 0; a < corners; ++a)
      mapped.shape[a] = unit.shape[a];
    for (int i = 0; i < 3; ++i) {
      const double x = inverse * cofactor[i][0], y = inverse * cofactor[i][1],
                   z = inverse * cofactor[i][2];
      GRAFT_SIMD
      for (int a = 0; a < corners; ++a)
        mapped.gradient[i][a] =
            x * unit.gradient[0][a] + y * unit.gradient[1][a] + z * unit.gradient[2][a];
    }
    return mapped;
  }
};

struct Equation {
  double velocity[3] = {}; // alpha v
  double beta = 1;

  // r_a += the integral of kappa grad u . grad N_a + (alpha v . grad u + beta u^2 - f) N_a
  template <class U, class Kappa, class R>
  GRAFT_HOST_DEVICE void add_residual(const Cell &cell, const U &u, const Kappa &kappa,
                                      R (&r)[corners]) const {
    using Value = decltype(u(cell.rule->shape));
    for (int q = 0; q < gauss_points; ++q) {
      const Point p = cell.point(q);
      const Value value = u(p.shape);
      const Value sink = p.volume * (u(p.along(velocity[0], velocity[1], velocity[2]).of) +
                                     beta * value * value - cell.source(p.shape));
      const auto conductance = p.volume * kappa(p.shape);
      // Geometry is multiplied out first, since all lanes of an ensemble share it.
      for (int a = 0; a < corners; ++a)
        r[a] = r[a] + p.shape[a] * sink +
               conductance * u(p.along(p.gradient[0][a], p.gradient[1][a], p.gradient[2][a]).of);
    }
  }

  bool is_symmetric() const { return velocity[0] == 0 && velocity[1] == 0 && velocity[2] == 0; }
};

// Its rows are the residual, with the derivatives by u at the corners.
struct Jacobian {
  template <class T>
  using Row = graft::Dual<T, corners>;

  Equation equation;

  template <class T>
  GRAFT_HOST_DEVICE void operator()(const Cell &cell, const Nodal<T> &u, const Nodal<T> &kappa,
                                    Row<T> (&rows)[corners]) const {
    equation.add_residual(cell, Variables<T>{u}, kappa, rows);
  }
};

} // namespace diffusion
