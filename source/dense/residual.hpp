// The accuracy test of the legacy solvers.
#pragma once

#include <graft/error.hpp>

#include <cmath>
#include <cstddef>

namespace graft {

// Throws a warning unless every row has |product - b| <= 1e-6 |b|, or <= 1e-6 where b = 0.
// The last bad row decides the code, as it did in the routine that callers know.
inline void check_residual(const double *product, const double *b, std::size_t n) {
  constexpr double tolerance = 1e-6;
  for (std::size_t i = n; i-- > 0;) {
    const bool relative = b[i] != 0;
    const double residual = std::abs(product[i] - b[i]) / (relative ? std::abs(b[i]) : 1);
    if (!(residual <= tolerance))
      throw Error(relative ? GRAFT_RELATIVE_RESIDUAL : GRAFT_ABSOLUTE_RESIDUAL, "the ",
                  relative ? "relative" : "absolute", " residual of row ", i, " is ", residual,
                  ", above ", tolerance);
  }
}

} // namespace graft
