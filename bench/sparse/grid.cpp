#include "grid.hpp"

#include <algorithm>
#include <cmath>

namespace bench {
namespace {

int side(double length) { return std::max(static_cast<int>(std::lround(length)), 2); }

// A permutation of 0 to n - 1. Each round permutes the numbers of so many bits, and rounds go on
// until the result is in range.
int scramble(int i, int n) {
  const int bits = std::ilogb(n) + 1;
  std::uint64_t k = i;
  do {
    for (int round = 0; round < 4; ++round) {
      k = (k * 0x9e3779b97f4a7c15 + 1) & ((1ULL << bits) - 1);
      k ^= k >> (bits + 1) / 2;
    }
  } while (k >= static_cast<std::uint64_t>(n));
  return static_cast<int>(k);
}

} // namespace

Grid square(double points) {
  const int n = side(std::sqrt(points));
  return {{n, n, 1}};
}

Grid cube(double points) {
  const int n = side(std::cbrt(points));
  return {{n, n, n}};
}

// Interpolates the noise of a coarser grid.
double random_field(Point p) {
  constexpr int spacing = 4;
  double sum = 0, squares = 0;
  for (int corner = 0; corner < 8; ++corner) {
    const Point knot = corner_of({p[0] / spacing, p[1] / spacing, p[2] / spacing}, corner);
    double weight = 1;
    for (int axis = 0; axis < 3; ++axis)
      weight *= spacing - std::abs(p[axis] - spacing * knot[axis]);
    sum += weight * (noise(knot, 0) + noise(knot, 1) + noise(knot, 2));
    squares += weight * weight;
  }
  return sum / std::sqrt(squares);
}

System with_smooth_solution(Matrix a, const Grid &grid) {
  const int fields = a.rows() / grid.points();
  Values x(a.rows());
  parallel_for(a.rows(), [&](int i) {
    const auto [u, v, w] = grid.position(grid.point(i / fields));
    x[i] = u * (1 - u) * v * (1 - v) * w * (1 - w) *
           (2 + std::sin(7 * u + 5 * v + 3 * w + i % fields));
  });
  return with_solution(std::move(a), std::move(x), fields);
}

System shuffled(const System &system) {
  const Matrix &a = system.a;
  std::vector<int> old_index(a.rows()), new_index(a.rows());
  Values x(a.rows()), b(a.rows());
  parallel_for(a.rows(), [&](int i) {
    const int j = new_index[i] = scramble(i, a.rows());
    old_index[j] = i;
    x[j] = system.x[i];
    b[j] = system.b[i];
  });
  const auto fill = [&](int j, Row &row) {
    for (int k = a.starts[old_index[j]]; k < a.starts[old_index[j] + 1]; ++k)
      row.add(new_index[a.indices[k]], a.values[k]);
  };
  return {assemble(a.rows(), fill), std::move(b), std::move(x)};
}

} // namespace bench
