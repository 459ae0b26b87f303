// A steel cantilever under its own weight, by multigrid with and without the nodes' coordinates.
#include "bench.hpp"
#include "elements.hpp"
#include "graft.hpp"
#include "parts.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace bench {
namespace {

constexpr double length = 2, width = 0.1; // m
constexpr double weight = 7850 * 9.81;    // N/m^3

class Beam {
public:
  // The width has this many bricks, which are cubes.
  explicit Beam(int across)
      : edge_(width / across), grid_{{static_cast<int>(std::lround(length / edge_)), across + 1,
                                      across + 1}} {
    for (int i = 0; i < grid_.points(); ++i)
      for (const int steps : moved(grid_.point(i), 0, 1))
        coordinates_.push_back(edge_ * steps);
  }

  Options options(bool has_coordinates) const {
    Options options = default_options();
    require_success(graft_sparse_options_set_preconditioner(options.get(), "multigrid"));
    const auto view = gsl_matrix_const_view_array(coordinates_.data(), grid_.points(), 3);
    if (has_coordinates)
      require_success(graft_sparse_options_set_coordinates(options.get(), &view.matrix));
    return options;
  }

  // Graft gives the corrections for the reference, whose accuracy rests on the residuals alone.
  System system() const {
    System system{bricks(grid_, {edge_, edge_, edge_}, steel_form), load(), {}, 3};
    const Solver solver = make_solver(system.a, options(true).get());
    find_solution(system, [&](const Values &b) {
      Values x(b.size(), none);
      solve_with(solver, b, x);
      return x;
    });
    return system;
  }

private:
  // A node on a free face carries half as much.
  Values load() const {
    Values b;
    for (int i = 0; i < grid_.points(); ++i) {
      const Point p = grid_.point(i);
      double force = -weight * std::pow(edge_, 3);
      for (int axis = 0; axis < 3; ++axis)
        if (p[axis] == grid_.size[axis] - 1 || (axis > 0 && p[axis] == 0))
          force /= 2;
      b.insert(b.end(), {0, 0, force});
    }
    return b;
  }

  double edge_;
  Grid grid_;
  Values coordinates_;
};

void measure(const Beam &beam, const System &system, int runs) {
  const Options with = beam.options(true), without = beam.options(false);
  Entry informed = enter(system, whole_solve(system, with));
  Entry plain = enter(system, whole_solve(system, without));
  repeat(system, {&informed, &plain}, runs);
  std::printf("  The tip sinks by %.3f mm.\n", -1e3 * system.x.back());
  print_entry("with", informed);
  print_entry("without", plain);
}

} // namespace

void beam(const Request &request) {
  std::printf("Target: at most 25 iterations with coordinates.\n");
  const int across = std::max(static_cast<int>(std::lround(8 * std::cbrt(request.scale))), 1);
  for (const int refinement : {1, 2}) {
    const Beam cantilever(across * refinement);
    for_each_system(
        request, {{refinement == 1 ? "coarse" : "fine", [&] { return cantilever.system(); }}},
        [&](const std::string &, const System &s) { measure(cantilever, s, request.runs); });
  }
}

} // namespace bench
