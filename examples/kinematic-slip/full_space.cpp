#include "full_space.hpp"

#include <cmath>
#include <numeric>

namespace kinematic {
namespace {

double dot(const Vector &a, const Vector &b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

} // namespace

// With M = slip normal' + normal slip' and the direction g, every term's radiation pattern combines
// radial = g (g' M g) and traction = M g. The moment over the density is the S velocity squared.
Motion full_space(Medium medium, const Mechanism &mechanism, const Vector &offset, double omega) {
  using Number = std::complex<double>;
  const double r = std::sqrt(dot(offset, offset));
  const double p_time = r / medium.p_velocity;
  const double s_time = r / medium.s_velocity;
  const Number rate(0, omega);
  const Number p_delay = std::polar(1.0, -omega * p_time);
  const Number s_delay = std::polar(1.0, -omega * s_time);

  // The integral of t exp(-i omega t) between the two arrivals. Its closed form cancels near 0.
  const Number near =
      std::fabs(omega * s_time) < 1e-3
          ? (std::pow(s_time, 2) - std::pow(p_time, 2)) / 2 -
                rate * (std::pow(s_time, 3) - std::pow(p_time, 3)) / 3.0
          : (s_delay * (1.0 + rate * s_time) - p_delay * (1.0 + rate * p_time)) / (omega * omega);
  const Number intermediate_p = p_time * p_time * p_delay;
  const Number intermediate_s = s_time * s_time * s_delay;
  const Number far_p = rate * p_time * intermediate_p;
  const Number far_s = rate * s_time * intermediate_s;

  const double scale = std::pow(medium.s_velocity / (r * r), 2) / (4 * M_PI);
  const double along_normal = dot(mechanism.normal, offset) / r;
  const double along_slip = dot(mechanism.slip, offset) / r;
  Motion u;
  for (size_t i = 0; i < u.size(); ++i) {
    const double radial = 2 * along_normal * along_slip * offset[i] / r;
    const double traction = along_normal * mechanism.slip[i] + along_slip * mechanism.normal[i];
    u[i] = scale *
           ((15 * radial - 6 * traction) * near + (6 * radial - 2 * traction) * intermediate_p -
            (6 * radial - 3 * traction) * intermediate_s + radial * far_p -
            (radial - traction) * far_s);
  }
  return u;
}

} // namespace kinematic
