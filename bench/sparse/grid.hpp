// The points of a regular grid, and fields on them.
#pragma once

#include "system.hpp"

#include <array>
#include <cstdint>

namespace bench {

using Point = std::array<int, 3>;
using Vector = std::array<double, 3>;

// Numbered with the first axis fastest. A plane has one point along the last axis.
struct Grid {
  Point size;

  int dimensions() const { return size[2] > 1 ? 3 : 2; }
  int points() const { return size[0] * size[1] * size[2]; }
  int index(Point p) const { return p[0] + size[0] * (p[1] + size[1] * p[2]); }
  Point point(int i) const { return {i % size[0], i / size[0] % size[1], i / size[0] / size[1]}; }
  bool has(Point p) const {
    return p[0] >= 0 && p[0] < size[0] && p[1] >= 0 && p[1] < size[1] && p[2] >= 0 &&
           p[2] < size[2];
  }
  // In the unit cube, whose faces lie one step beyond the grid.
  Vector position(Point p) const {
    return {(p[0] + 1.0) / (size[0] + 1), (p[1] + 1.0) / (size[1] + 1),
            (p[2] + 1.0) / (size[2] + 1)};
  }
};

// With about this many points.
Grid square(double points);
Grid cube(double points);

inline Point moved(Point p, int axis, int steps) {
  p[axis] += steps;
  return p;
}

// Bit k of corner is the step along axis k.
inline Point corner_of(Point p, int corner, int sign = 1) {
  return {p[0] + sign * (corner & 1), p[1] + sign * (corner >> 1 & 1), p[2] + sign * (corner >> 2)};
}

// Uniform on (-1, 1), and a function of its arguments alone.
inline double noise(Point p, int stream) {
  std::uint64_t bits = stream;
  for (const int coordinate : p) {
    bits = (bits + coordinate + 0x632be59bd9b4e019) * 0x9e3779b97f4a7c15;
    bits ^= bits >> 32;
  }
  return static_cast<double>((bits * 0x9e3779b97f4a7c15) >> 11) * 0x1p-52 - 1;
}

// Nearly normal with variance 1, and correlated over a few steps.
double random_field(Point p);

// The system with a solution that is smooth, but is no eigenvector. A rough one would let a test of
// the residual stop before the slow modes have converged.
System with_smooth_solution(Matrix a, const Grid &grid);

// The same system with its unknowns in a random order.
System shuffled(const System &system);

} // namespace bench
