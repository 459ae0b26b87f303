#include "mesh.hpp"

#include <algorithm>
#include <cstdint>

namespace diffusion {

Mesh unit_cube(int side, double warp) {
  constexpr int largest_side = 400; // whose matrix still has fewer than 2^31 entries
  if (side < 2 || side > largest_side)
    throw graft::Error(GRAFT_INVALID_ARGUMENT, "the mesh has ", side,
                       " cells a side, expected 2 to ", largest_side);
  const int n = side + 1;
  Mesh mesh;
  std::vector<int> numbers(static_cast<std::size_t>(n) * n * n);
  for (const bool is_fixed : {false, true}) {
    mesh.unknowns = mesh.nodes.size();
    for (int node = 0; node < n * n * n; ++node) {
      const int i = node % n, j = node / n % n, k = node / n / n;
      if ((i % side == 0) != is_fixed)
        continue;
      Position x{1.0 * i / side, 1.0 * j / side, 1.0 * k / side};
      const double bulge = 4 * warp * x[0] * (1 - x[0]) * x[1] * (1 - x[1]) * x[2] * (1 - x[2]);
      numbers[node] = static_cast<int>(mesh.nodes.size());
      mesh.nodes.push_back({x[0] + bulge, x[1] - bulge, x[2] + bulge});
    }
  }
  for (int cell = 0; cell < side * side * side; ++cell) {
    const int first = cell % side + n * (cell / side % side + n * (cell / side / side));
    auto &nodes = mesh.cells.emplace_back();
    for (int a = 0; a < corners; ++a)
      nodes[a] = numbers[first + (a & 1) + n * ((a >> 1 & 1) + n * (a >> 2))];
  }
  return mesh;
}

std::vector<double> nodal_volumes(const Mesh &mesh) {
  const auto rule = gauss_rule();
  std::vector<double> volumes(mesh.nodes.size());
  for (const auto &nodes : mesh.cells) {
    Cell cell{rule.data(), {}, {}};
    for (int a = 0; a < corners; ++a)
      for (int d = 0; d < 3; ++d)
        cell.position[d].at[a] = mesh.nodes[nodes[a]][d];
    for (int q = 0; q < gauss_points; ++q) {
      const Point p = cell.point(q);
      for (int a = 0; a < corners; ++a)
        volumes[nodes[a]] += p.volume * p.shape[a];
    }
  }
  return volumes;
}

Graph graph_of(const Mesh &mesh) {
  const int unknowns = static_cast<int>(mesh.unknowns);
  std::vector<std::vector<int>> rows(unknowns);
  for (const auto &nodes : mesh.cells)
    for (const int row : nodes)
      if (row < unknowns)
        rows[row].insert(rows[row].end(), nodes.begin(), nodes.end());
  Graph graph{{0}, {}};
  for (std::vector<int> &row : rows) {
    std::sort(row.begin(), row.end());
    std::unique_copy(row.begin(), std::lower_bound(row.begin(), row.end(), unknowns),
                     std::back_inserter(graph.indices));
    graph.starts.push_back(static_cast<int>(graph.indices.size()));
  }
  return graph;
}

std::vector<std::vector<int>> colour_patches(const Mesh &mesh, int size) {
  const int cells = static_cast<int>(mesh.cells.size());
  std::vector<std::vector<int>> colours;
  std::vector<std::uint64_t> colours_at(mesh.nodes.size()); // a bit for each
  for (int first = 0; first < cells; first += size) {
    const auto for_each_node = [&](auto visit) {
      for (int cell = first; cell < std::min(first + size, cells); ++cell)
        std::for_each(mesh.cells[cell].begin(), mesh.cells[cell].end(), visit);
    };
    std::uint64_t taken = 0;
    for_each_node([&](int node) { taken |= colours_at[node]; });
    if (~taken == 0)
      throw graft::Error(GRAFT_INVALID_ARGUMENT, "cell ", first, " has too many neighbours");
    const std::size_t colour = __builtin_ctzll(~taken);
    for_each_node([&](int node) { colours_at[node] |= std::uint64_t{1} << colour; });
    colours.resize(std::max(colours.size(), colour + 1));
    colours[colour].push_back(first);
  }
  return colours;
}

} // namespace diffusion
