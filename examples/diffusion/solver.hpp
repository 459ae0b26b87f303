// What the studies need of the simulation, whichever executor it was compiled for.
#pragma once

#include "field.hpp"
#include "mesh.hpp"

#include <memory>

namespace diffusion {

struct Problem {
  Mesh mesh;
  std::vector<Mode> modes;
  Equation equation{};
  std::vector<double> source = std::vector<double>(mesh.nodes.size()); // at each node
  double tolerance = 1e-10; // on the residual's norm, which is near 1 at u = 0
};

struct Sample {
  std::vector<double> u; // at each node
  double mean = 0;       // of u over the cube
  std::vector<double> gradient;
  int newton_steps = 0, most_iterations = 0;
};

class Solver {
public:
  virtual ~Solver() = default;

  virtual std::size_t width() const = 0;
  // Of 1 to width() samples, whose variables follow one another in xi.
  virtual std::vector<Sample> solve(const double *xi, std::size_t samples, bool with_gradient) = 0;
};

// The problem must outlive it.
std::unique_ptr<Solver> make_solver(const Problem &problem, bool as_ensemble, int threads);

} // namespace diffusion
