// Solves with a factored matrix, refines, and tests the result. The vectors lie on the host.
#pragma once

#include "dense/accuracy.hpp"
#include "dense/system.hpp"

#include <graft/buffer.hpp>
#include <graft/cpu.hpp>

namespace graft {

// One row per right-hand side, with room up to a multiple of 8 columns.
struct Vectors {
  Matrix b, x;
  Matrix residual, bound; // b - A x, and |A| |x|
  Matrix spare;
};

class Factored {
public:
  virtual ~Factored() = default;
  // Solves for each row of spent, which it may overwrite.
  virtual void divide(Matrix spent, Matrix result) const = 0;
  // In twice the working precision.
  virtual void take_residual(const Vectors &vectors) const = 0;
  // residual = -A x for one x, in any precision. b is 0.
  virtual void take_product(const Vectors &vectors) const { take_residual(vectors); }
};

class Refiner {
public:
  // Has also failed if a row does not pass, unless by the rounding of x alone.
  Refined solve(const Factored &a, ConstMatrix b);
  // The same, but tells an unproven solution from an exact one.
  Refined solve_and_prove(const Factored &a, ConstMatrix b);
  // With factors that row_weights() have weighted. The same solution again counts as a proof.
  Refined solve_again(const Factored &a, ConstMatrix b);

  bool is_finite() const;
  // |A| |x| + |b|, summed over the right-hand sides. A row of zeros gets the least of the others.
  std::vector<double> row_weights() const;
  void write(Matrix x) const;
  // Throws the warning of the first right-hand side that does not pass.
  void check() const;

  // For a fast path: returns false, and writes nothing, if another path might do better.
  bool deliver_if_exact(Refined result, Matrix x) const;

private:
  Refined run(const Factored &a, ConstMatrix b);
  bool recovers_probe(const Factored &a);
  bool is_best_possible() const;
  bool passes() const;

  Buffer<Cpu> storage_, probe_storage_, earlier_storage_;
  std::vector<double> probe_;
  Vectors vectors_;
  bool is_safe_ = false;
};

// The power of 2, which changes no digit, that brings a row's weight near 1.
inline double balancing_scale(double weight) {
  return std::ldexp(1.0, -std::clamp(std::ilogb(weight), -1000, 1000));
}

// Throws a warning unless every row passes. The last bad row decides the code, as it did in the
// routine that callers know.
void check_residual(const double *residual, const double *b, size_t n,
                    const std::string &where = {});

// The same for an inverse, given p^T A^-1 A.
bool passes_probe(const double *product, size_t n);
void check_probe(const double *product, size_t n);

} // namespace graft
