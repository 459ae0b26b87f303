// The simulation's loops. spread() gives them whole ensembles on the CPU, and single lanes on a
// GPU.
#pragma once

#include "assembly.hpp"

namespace diffusion {

// kappa at a node, and the first guess u = 1 - x
struct Start {
  template <class Modes, class X, class Xi, class Out>
  GRAFT_HOST_DEVICE void operator()(size_t node, const Modes &modes, const X &x, const Xi &xi,
                                    const Out &kappa, const Out &u) const {
    using std::exp;
    typename Out::Scalar sum = 0;
    for (size_t m = 0; m < xi.extent(0); ++m)
      sum += modes(node, m) * xi(m);
    kappa(node) = exp(sum);
    u(node) = 1 - x(node);
  }
};

// By a factor for each lane.
struct Scale {
  template <class In, class Out>
  GRAFT_HOST_DEVICE void operator()(size_t i, const In &factor, const Out &x) const {
    x(i) *= factor(0);
  }
};

struct Subtract {
  template <class In, class Out>
  GRAFT_HOST_DEVICE void operator()(size_t i, const In &change, const Out &x) const {
    x(i) -= change(i);
  }
};

// Each sum takes every so-many-th square.
struct SumSquares {
  template <class In, class Out>
  GRAFT_HOST_DEVICE void operator()(size_t part, const In &x, const Out &sums) const {
    typename Out::Scalar sum = 0;
    for (size_t i = part; i < x.extent(0); i += sums.extent(0))
      sum += x(i) * x(i);
    sums(part) = sum;
  }
};

// slope += the derivative of weights . residual by kappa at a cell's corners
struct AddKappaSlopes {
  Equation equation;

  template <class MeshView, class In, class Out>
  GRAFT_HOST_DEVICE void operator()(const MeshView &mesh, size_t cell, const In &u, const In &kappa,
                                    const In &weights, const Out &slope) const {
    using T = typename In::Scalar;
    graft::Dual<T, corners> rows[corners] = {}, sum = 0;
    equation.add_residual(mesh.geometry(cell), mesh.gather(cell, u),
                          Variables<T>{mesh.gather(cell, kappa)}, rows);
    for (int a = 0; a < corners; ++a)
      if (mesh.nodes(cell, a) < mesh.unknowns)
        sum += weights(mesh.nodes(cell, a)) * rows[a];
    for (int a = 0; a < corners; ++a)
      slope(mesh.nodes(cell, a)) += sum.derivative(a);
  }
};

struct Clear {
  template <class Out>
  GRAFT_HOST_DEVICE void operator()(size_t i, const Out &x) const {
    x(i) = 0;
  }
};

} // namespace diffusion
