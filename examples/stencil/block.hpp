// One rank's cube of a 3-D grid, with a layer of ghost cells, and the kernels of a 7-point stencil.
#pragma once

#include <graft/buffer.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

// Its Laplacian is 12 everywhere, exactly.
GRAFT_HOST_DEVICE inline double field(int x, int y, int z) {
  return x * x + 2.0 * y * y + 3.0 * z * z + 1.0 * x * y;
}
constexpr double laplacian_of_field = 12;

// Cells 1 to n along each axis are the rank's own.
struct Cube {
  int n;

  GRAFT_HOST_DEVICE std::size_t stride(int axis) const {
    const std::size_t side = n + 2;
    return axis == 0 ? 1 : axis == 1 ? side : side * side;
  }
  GRAFT_HOST_DEVICE std::size_t face() const { return std::size_t{1} * n * n; }
  std::size_t size() const { return stride(2) * stride(1); }

  // Cell k of the layer across an axis.
  GRAFT_HOST_DEVICE std::size_t in_layer(int axis, int layer, std::size_t k) const {
    return layer * stride(axis) + (k % n + 1) * stride(axis == 0 ? 1 : 0) +
           (k / n + 1) * stride(axis == 2 ? 1 : 2);
  }

  GRAFT_HOST_DEVICE double laplacian(const double *u, std::size_t cell) const {
    double sum = -6 * u[cell];
    for (int axis = 0; axis < 3; ++axis)
      sum += u[cell - stride(axis)] + u[cell + stride(axis)];
    return sum;
  }
};

// Whether there is a neighbour below and above, along one axis.
struct Sides {
  bool low, high;

  GRAFT_HOST_DEVICE bool has(std::size_t side) const { return side == 0 ? low : high; }
};

template <class Exec>
struct Block {
  Block(Exec &exec, int n, std::array<int, 3> origin, std::array<Sides, 3> sides)
      : exec(exec), cube{n}, sides(sides), outgoing(faces.matrix(12, cube.face()).top(6)),
        incoming(outgoing.row(6), 6, cube.face()) {
    u.reserve(cube.size());
    result.reserve(cube.size());
    set_field(origin[0], origin[1], origin[2]);
  }

  // The ghosts get it too, which settles those on the boundary of the whole grid.
  void set_field(int x, int y, int z) {
    double *values = u.data();
    const std::size_t side = cube.stride(1);
    exec.for_each(cube.size(), [=] GRAFT_HOST_DEVICE(std::size_t cell) {
      values[cell] =
          field(x + static_cast<int>(cell % side), y + static_cast<int>(cell / side % side),
                z + static_cast<int>(cell / side / side));
    });
  }

  // The kernels read and write the pinned faces themselves.
  void pack(int axis) {
    const double *values = u.data();
    const Cube c = cube;
    const Sides with = sides[axis];
    const graft::Matrix to = outgoing;
    exec.for_each(2, c.face(), [=] GRAFT_HOST_DEVICE(std::size_t side, std::size_t k) {
      if (with.has(side))
        to(side * 3 + axis, k) = values[c.in_layer(axis, side == 0 ? 1 : c.n, k)];
    });
  }

  void unpack(int axis) {
    double *values = u.data();
    const Cube c = cube;
    const Sides with = sides[axis];
    const graft::Matrix from = incoming;
    exec.for_each(2, c.face(), [=] GRAFT_HOST_DEVICE(std::size_t side, std::size_t k) {
      if (with.has(side))
        values[c.in_layer(axis, side == 0 ? 0 : c.n + 1, k)] = from(side * 3 + axis, k);
    });
  }

  // The cells that are at least `margin` from the surface.
  void update(int margin) {
    const double *values = u.data();
    double *to = result.data();
    const Cube c = cube;
    const std::size_t m = c.n - 2 * margin, first = margin + 1;
    exec.for_each(m * m, m, [=] GRAFT_HOST_DEVICE(std::size_t line, std::size_t x) {
      const std::size_t cell =
          first + x + (first + line % m) * c.stride(1) + (first + line / m) * c.stride(2);
      to[cell] = c.laplacian(values, cell);
    });
  }

  // An edge belongs to two faces, so each axis has its own loop.
  void update_surface() {
    const double *values = u.data();
    double *to = result.data();
    const Cube c = cube;
    for (int axis = 0; axis < 3; ++axis)
      exec.for_each(2, c.face(), [=] GRAFT_HOST_DEVICE(std::size_t side, std::size_t k) {
        const std::size_t cell = c.in_layer(axis, side == 0 ? 1 : c.n, k);
        to[cell] = c.laplacian(values, cell);
      });
  }

  // All that a step writes becomes NaN, so that a missing dependency shows.
  void spoil() {
    double *all = result.data();
    std::fill_n(faces.data(), 12 * cube.face(), NAN);
    exec.for_each(cube.size(), [=] GRAFT_HOST_DEVICE(std::size_t cell) { all[cell] = NAN; });
    for (int axis = 0; axis < 3; ++axis)
      unpack(axis);
    exec.synchronize();
  }

  std::vector<double> own_results() {
    std::vector<double> own(cube.n * cube.face());
    const std::size_t n = cube.n;
    for (std::size_t z = 0; z < n; ++z)
      exec.copy(graft::Matrix(result.data() + cube.in_layer(2, static_cast<int>(z + 1), 0), n, n,
                              cube.stride(1)),
                graft::Matrix(own.data() + z * cube.face(), n, n));
    exec.synchronize();
    return own;
  }

  Exec &exec;
  Cube cube;
  std::array<Sides, 3> sides;
  graft::Buffer<Exec> u, result;
  graft::Buffer<typename Exec::Pinned> faces;
  graft::Matrix outgoing, incoming; // row 3 side + axis
};
