// What both libraries are asked to do, and how they are timed. All ranks make each call together.
#pragma once

#include "matrices.hpp"

#include <functional>
#include <memory>
#include <string>

namespace bench {

constexpr double tolerance = 1e-8;
constexpr int most_iterations = 10000;

enum class Preconditioner { jacobi, ilu };

// A library that holds a matrix, and works on this rank's parts of two vectors.
class Contender {
public:
  virtual ~Contender() = default;

  // output = A input
  virtual void multiply() = 0;
  virtual void prepare_cg(Preconditioner preconditioner) = 0;
  // A output = input, from zeros. Gives the number of iterations.
  virtual int solve(int iteration_limit) = 0;
  // The storage and the method now in use.
  virtual std::string form() const = 0;
};

struct Problem {
  LocalRows a;
  std::vector<double> input, output;
};

std::unique_ptr<Contender> enter_graft(Problem &problem);
std::unique_ptr<Contender> enter_petsc(Problem &problem);
// It lasts while PETSc is in use, and holds its version.
std::shared_ptr<const std::string> start_petsc();

// The slowest rank's median time for each work. The works take turns, for three rounds and then
// until the seconds are spent. The caller warms them up. keep(k) follows work k's first turn.
std::vector<double> race(const std::vector<std::function<void()>> &works, double seconds,
                         const std::function<void(std::size_t)> &keep = {});

} // namespace bench
