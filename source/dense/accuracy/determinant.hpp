// The determinant that kept factors give, and its error. Refinement cannot mend that as it does a
// solution's.
#pragma once

#include "dense/system.hpp"

#include <cmath>
#include <functional>

namespace graft {

struct Determinant {
  double logarithm = 0;
  int sign = 1;
  double error = 0; // of the logarithm; infinite if the pivots are rounding noise

  double relative_error() const;
  bool is_accurate() const;
};

constexpr Determinant no_determinant{-HUGE_VAL, 1, HUGE_VAL};

// With factors M, the error is the trace of G = I - M^-1 A, and so at most n times its norm.
double determinant_error(size_t n, double rate);

// Looks closer at a determinant whose error is too large. It does not depend on the scales of the
// rows and columns, so those of a, on the host, are evened out in place. If it then does not
// survive other rounding errors, it is found in quadruple precision. factor works as it did on a.
Determinant confirm(Determinant found, Matrix a, bool is_symmetric,
                    const std::function<Determinant(ConstMatrix)> &factor);

} // namespace graft
