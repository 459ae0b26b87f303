// A mesh of hexahedra, which the solver knows only by its connectivity.
#pragma once

#include "element.hpp"

#include <vector>

namespace diffusion {

using Position = std::array<double, 3>;

struct Mesh {
  // The unknowns come first. The rest lie on the faces x = 0 and x = 1, where u = 1 - x.
  std::vector<Position> nodes;
  std::size_t unknowns = 0;
  std::vector<std::array<int, corners>> cells;
};

// Of side^3 cells. A warp of up to 1 bends the inner ones out of shape.
Mesh unit_cube(int side, double warp = 0);

// The integral of each node's shape function.
std::vector<double> nodal_volumes(const Mesh &mesh);

// Which unknowns share a cell, as compressed rows.
struct Graph {
  std::vector<int> starts, indices;
};
Graph graph_of(const Mesh &mesh);

// Runs of `size` cells, by their first cells. Those of one colour share no node.
std::vector<std::vector<int>> colour_patches(const Mesh &mesh, int size);

} // namespace diffusion
