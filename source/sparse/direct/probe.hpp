// Tests of factors M of A. A step of refinement multiplies the error by G = I - M^-1 A. These apply
// G to a random vector, and so see the modes that the corrections for one b might hide.
#pragma once

#include "sparse/direct/scaling.hpp"

#include <functional>

namespace graft::sparse {

// x <- M^-1 x
using InverseMap = std::function<void(double *x)>;

enum class NullSpace {
  none,
  separate, // the other eigenvalues are far from rounding
  blurred,  // they are not, as in a Hilbert matrix
  floating  // blurred, but surely meant: see has_floating_part
};

class FactorProbe {
public:
  FactorProbe(CsrView<double> a, const Equilibration &scales, InverseMap inverse);

  // Whether the first step all but removed the random vector, so that no other test is needed.
  bool is_clean() const;
  // Whether M has an eigenvalue within 100 roundings of zero.
  bool is_nearly_singular() const;
  // The factor by which a step shrinks the slowest error.
  double contraction() const;
  // For M = A + S, with the shift S of scaling.hpp.
  NullSpace find_null_space() const;

private:
  using Vector = std::vector<double>;

  Vector removed_from(const Vector &v) const; // M^-1 A v
  Vector left_of(const Vector &v) const;      // G v
  double size_of(const Vector &v) const;
  bool has_gap(Vector v, double null_size) const;

  CsrView<double> a_;
  const Equilibration &scales_;
  InverseMap inverse_;
  Vector first_; // G times a random vector of size 1
};

} // namespace graft::sparse
