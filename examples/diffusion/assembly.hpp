// Loops over a mesh's cells on either executor, for numbers or for ensembles.
#pragma once

#include "mesh.hpp"

#include <graft/spread.hpp>

namespace diffusion {

using graft::Layout;
using graft::ScalarArray;
using graft::ScalarView;
using std::size_t;

// An ensemble's lanes are adjacent, as the solvers and spread() want them.
template <class T>
using Vector = ScalarView<T, 1>;

template <Layout layout>
struct MeshView {
  ScalarView<const int, 2, layout> nodes; // of each cell
  ScalarView<const int, 3, layout> slots; // of its pairs of corners in the matrix, or -1
  ScalarView<const double, 2> positions;
  Vector<const double> source;
  const Point *rule;
  int unknowns;

  template <class Field>
  GRAFT_HOST_DEVICE auto gather(size_t cell, const Field &field) const {
    Nodal<typename Field::Scalar> nodal;
    for (int a = 0; a < corners; ++a)
      nodal.at[a] = field(nodes(cell, a));
    return nodal;
  }

  GRAFT_HOST_DEVICE Cell geometry(size_t cell) const {
    Cell found{rule, {}, gather(cell, source)};
    for (int a = 0; a < corners; ++a)
      for (int d = 0; d < 3; ++d)
        found.position[d].at[a] = positions(nodes(cell, a), d);
    return found;
  }
};

// Colours keep threads apart. But a GPU's atomic is the one addition that does not wait for memory.
template <class T>
GRAFT_HOST_DEVICE void add_to(T &sum, const T &term) {
#ifdef __CUDA_ARCH__
  atomicAdd(&sum, term);
#else
  sum += term;
#endif
}

// Adds a cell's rows to the residual, and to the matrix or its transpose.
template <class Element>
struct AddRows {
  Element element;
  bool is_transposed = false;

  template <class MeshView, class In, class Out>
  GRAFT_HOST_DEVICE void operator()(const MeshView &mesh, size_t cell, const In &u, const In &kappa,
                                    const Out &residual, const Out &matrix) const {
    typename Element::template Row<typename In::Scalar> rows[corners];
    for (auto &row : rows)
      row = 0;
    element(mesh.geometry(cell), mesh.gather(cell, u), mesh.gather(cell, kappa), rows);
    for (int a = 0; a < corners; ++a) {
      const int node = mesh.nodes(cell, a);
      int slots[corners];
      for (int b = 0; b < corners; ++b)
        slots[b] = is_transposed ? mesh.slots(cell, b, a) : mesh.slots(cell, a, b);
      if (node < mesh.unknowns)
        add_to(residual(node), rows[a].value());
      for (int b = 0; b < corners; ++b)
        if (slots[b] >= 0)
          add_to(matrix(slots[b]), rows[a].derivative(b));
    }
  }
};

template <class MeshView, class Kernel>
struct OverPatch {
  MeshView mesh;
  Kernel kernel;
  size_t first, last, size;

  template <class... Views>
  GRAFT_HOST_DEVICE void operator()(size_t patch, const Views &...views) const {
    const size_t start = first + patch * size;
    for (size_t cell = start; cell < start + size && cell < last; ++cell)
      kernel(mesh, cell, views...);
  }
};

// The mesh in an executor's memory. Its cells are sorted into colours, whose patches share no node,
// so sums have the same bits on every run.
template <class Exec>
class Assembly {
public:
  // source has f at each node.
  Assembly(Exec &exec, const Mesh &mesh, const Graph &graph, const std::vector<double> &source)
      : exec_(exec), unknowns_(static_cast<int>(mesh.unknowns)),
        patch_size_(patch_size_for(exec, mesh.cells.size())), nodes_({mesh.cells.size(), corners}),
        slots_({mesh.cells.size(), corners, corners}), positions_({mesh.nodes.size(), 3}),
        source_({mesh.nodes.size()}) {
    std::vector<int> nodes, slots;
    for (const std::vector<int> &colour : colour_patches(mesh, static_cast<int>(patch_size_))) {
      for (const size_t first : colour)
        for (size_t cell = first; cell < std::min(first + patch_size_, mesh.cells.size()); ++cell)
          for (const int row : mesh.cells[cell]) {
            nodes.push_back(row);
            for (const int column : mesh.cells[cell])
              slots.push_back(slot_of(graph, row, column));
          }
      colour_ends_.push_back(nodes.size() / corners);
    }
    std::vector<double> positions;
    for (const Position &x : mesh.nodes)
      positions.insert(positions.end(), x.begin(), x.end());
    const auto rule = gauss_rule();
    exec.copy(graft::as_row(rule.data(), rule.size()), rule_.matrix(1, rule.size()));
    nodes_.assign(exec, nodes);
    slots_.assign(exec, slots);
    positions_.assign(exec, positions);
    source_.assign(exec, source);
  }

  // Calls kernel(mesh, cell, views...), which may add to the entries of the cell's nodes.
  template <class Kernel, class... Views>
  void for_each_cell(const Kernel &kernel, const Views &...views) const {
    using View = MeshView<graft::layout_for<Exec>>;
    const View mesh{nodes_.const_view(),  slots_.const_view(), positions_.const_view(),
                    source_.const_view(), rule_.data(),        unknowns_};
    size_t first = 0;
    for (const size_t last : colour_ends_) {
      graft::spread(exec_, (last - first + patch_size_ - 1) / patch_size_,
                    OverPatch<View, Kernel>{mesh, kernel, first, last, patch_size_}, views...);
      first = last;
    }
  }

private:
  // A CPU thread takes a slab of each of two colours, so that a row is finished while in cache.
  static size_t patch_size_for(const Exec &exec, size_t cells) {
    return Exec::is_host ? (cells - 1) / (2 * exec.threads()) + 1 : 1;
  }

  int slot_of(const Graph &graph, int row, int column) const {
    if (row >= unknowns_ || column >= unknowns_)
      return -1;
    const int *indices = graph.indices.data();
    return static_cast<int>(
        std::lower_bound(indices + graph.starts[row], indices + graph.starts[row + 1], column) -
        indices);
  }

  Exec &exec_;
  int unknowns_;
  size_t patch_size_;
  std::vector<size_t> colour_ends_;
  ScalarArray<Exec, int, 2> nodes_;
  ScalarArray<Exec, int, 3> slots_;
  ScalarArray<Exec, double, 2, Layout::right> positions_;
  ScalarArray<Exec, double, 1, Layout::right> source_;
  graft::Buffer<Exec, Point> rule_;
};

} // namespace diffusion
