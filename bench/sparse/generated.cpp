// The generated systems that Graft solves beside its peers.
#include "elements.hpp"
#include "parts.hpp"
#include "stencils.hpp"

#include <cmath>

namespace bench {
namespace {

Case on_grid(std::string name, Grid grid, const std::function<Matrix(const Grid &)> &matrix) {
  return {std::move(name), [=] { return with_smooth_solution(matrix(grid), grid); }};
}

Case of_equation(std::string name, Grid grid, const Equation &equation = {}) {
  return on_grid(std::move(name), grid, [=](const Grid &g) { return finite_volumes(g, equation); });
}

// The edges differ, since a cube's Laplacian lacks six of the 27 points.
Case of_form(std::string name, Grid grid, const Form &form) {
  return on_grid(std::move(name), grid, [=](const Grid &g) {
    return bricks(g, {1, 1.1, 0.9}, form);
  });
}

// A physical load in place of the prescribed solution.
Case with_unit_load(const Case &given) {
  return {given.name, [make = given.make] {
            System system = make();
            system.b.assign(system.b.size(), 1);
            system.x.clear();
            return system;
          }};
}

Equation lognormal() {
  return {[](Point p) { return std::exp(2 * random_field(p)); }};
}

// A random share of the boxes with these edges conducts better.
Equation inclusions(Point edges, double share, double contrast) {
  return {[=](Point p) {
    const Point box{p[0] / edges[0], p[1] / edges[1], p[2] / edges[2]};
    return noise(box, 0) < 2 * share - 1 ? contrast : 1;
  }};
}

Equation anisotropic(Vector factors) {
  Equation equation;
  equation.anisotropy = factors;
  return equation;
}

// A vortex, whose cells have Peclet numbers of up to about peclet.
Equation convection(Grid grid, double peclet) {
  Equation equation;
  equation.velocity = [=](Point p) {
    const auto [u, v, w] = grid.position(p);
    return Vector{4 * peclet * u * (1 - u) * (2 * v - 1), 4 * peclet * v * (1 - v) * (1 - 2 * u),
                  peclet * w * (1 - w)};
  };
  return equation;
}

Equation helmholtz(double points_per_wave) {
  Equation equation;
  equation.reaction = [=](Point) { return -std::pow(2 * M_PI / points_per_wave, 2); };
  return equation;
}

// The values along one side are imposed by a large diagonal.
Equation penalty(double weight) {
  Equation equation;
  equation.reaction = [=](Point p) { return p[0] == 0 ? weight : 0; };
  return equation;
}

} // namespace

void kinds(const Request &request) {
  const double k = 1000 * request.scale;
  const Grid plane = square(60 * k), solid = cube(60 * k);
  compare_with_all(
      request, {on_grid("saddle-point", square(15 * k), stokes),
                with_unit_load(of_equation("helmholtz", plane, helmholtz(20))),
                with_unit_load(of_equation("convection-2d", plane, convection(plane, 100))),
                of_equation("convection-3d", solid, convection(solid, 10)),
                of_form("elasticity", cube(10 * k), steel_form), of_form("mass", solid, mass_form),
                with_unit_load(of_equation("lenses", plane, inclusions({16, 4, 1}, 0.2, 1e6))),
                of_equation("penalty", plane, penalty(1e20))});
}

void diffusion(const Request &request) {
  const double k = 1000 * request.scale;
  const Case unstructured = on_grid("unstructured-3d", cube(250 * k), simplices);
  compare_with_boomeramg(
      request, {of_equation("5-point-small", square(100 * k)),
                of_equation("5-point-large", square(1000 * k)),
                of_equation("7-point-small", cube(104 * k)),
                of_equation("7-point-large", cube(1000 * k)),
                of_form("27-point", cube(250 * k), laplace_form),
                of_equation("lognormal-2d", square(250 * k), lognormal()),
                of_equation("lognormal-3d", cube(250 * k), lognormal()),
                of_equation("jumps-2d", square(250 * k), inclusions({25, 25, 1}, 0.3, 1e4)),
                of_equation("jumps-3d", cube(250 * k), inclusions({8, 8, 8}, 0.3, 1e4)),
                of_equation("anisotropic-2d", square(250 * k), anisotropic({1, 1e-3, 1})),
                of_equation("anisotropic-3d", cube(250 * k), anisotropic({1, 1, 1e-2})),
                on_grid("unstructured-2d", square(500 * k), simplices),
                unstructured,
                {"permuted-3d", [&] { return shuffled(unstructured.make()); }}});
}

} // namespace bench
