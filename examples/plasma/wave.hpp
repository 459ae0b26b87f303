// A standing light wave in a cold, collisionless, unmagnetised electron plasma, in SI units:
//
//   epsilon dE/dt = -dH/dx + e n v,   mu dH/dt = -dE/dx,   m dv/dt = -e E
//
// E and the electrons' velocity v are along y, and H is along z. The domain is one wavelength, and
// periodic. The one parameter is the permittivity epsilon.
#pragma once

#include <graft/parameters.hpp>

#include <cmath>
#include <cstddef>

namespace plasma {

constexpr double charge = 1.602176634e-19, mass = 9.1093837e-31;
constexpr double permittivity = 8.8541878e-12, permeability = 1.25663706e-6;
constexpr double density = 1e19, length = 0.01, wavenumber = 2 * M_PI / length;
constexpr double displacement = 1e-8; // epsilon E at the start, on a crest

// Yee's grid: E and v lie at each cell's left edge, and H at its centre. The unknowns are all E,
// then all H, then all v.
struct Grid {
  std::size_t cells;

  GRAFT_HOST_DEVICE double spacing() const { return length / static_cast<double>(cells); }
  GRAFT_HOST_DEVICE double shape(std::size_t cell) const {
    return std::sin(wavenumber * spacing() * static_cast<double>(cell));
  }
};

struct Residual : Grid {
  template <class At>
  GRAFT_HOST_DEVICE typename At::Scalar operator()(std::size_t i, const At &at) const {
    const std::size_t cell = i % cells, left = (cell + cells - 1) % cells,
                      right = (cell + 1) % cells;
    const auto electric = [&](std::size_t j) { return at.u(j); };
    const auto magnetic = [&](std::size_t j) { return at.u(cells + j); };
    if (i < cells)
      return at.parameter(0) * at.rate(i) + (magnetic(cell) - magnetic(left)) / spacing() -
             charge * density * at.u(2 * cells + cell);
    if (i < 2 * cells)
      return permeability * at.rate(i) + (electric(right) - electric(cell)) / spacing();
    return mass * at.rate(i) + charge * electric(cell);
  }
};

// H and v start at zero. E = D / epsilon, so its sensitivity does not.
struct Initial : Grid {
  template <class T>
  GRAFT_HOST_DEVICE T operator()(std::size_t i, graft::Parameters<T> p) const {
    return (i < cells ? displacement * shape(i) : 0) / p[0];
  }
};

// omega^2 = omega_p^2 + c^2 k^2, which is proportional to 1 / epsilon.
inline double angular_frequency() {
  return std::sqrt((density * charge * charge / mass + wavenumber * wavenumber / permeability) /
                   permittivity);
}

// On a crest, E = (D / epsilon) cos(omega t).
inline double exact_field(double time) {
  return displacement / permittivity * std::cos(angular_frequency() * time);
}

inline double exact_sensitivity(double time) {
  const double phase = angular_frequency() * time;
  return displacement / (permittivity * permittivity) *
         (phase / 2 * std::sin(phase) - std::cos(phase));
}

} // namespace plasma
