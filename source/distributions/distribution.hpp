// The numbers that fix one member of a family, and the user's statement from which they are made.
#pragma once

#include "core/arrays.hpp"
#include "core/random.hpp"
#include "distributions/transform.hpp"
#include "distributions/truncated_normal.hpp"

#include <graft/distribution.h>

#include <array>
#include <string>

namespace graft {

// The coordinate t has the density exp(log_height - energy(t)) on [low, high], where the energy is
// the family's, and is 0 at the mode. It is plain data, so that it can live on a device.
struct Distribution {
  double mean = 0; // the peak before truncation
  double sd = 1;   // after truncation; only the order of magnitude is relied on
  double inverse_width = 1;
  double low = -infinity, high = infinity;
  double mode = 0, log_height = 0;
  Transform transform{};
  std::array<double, 2> shape{}; // for a family that needs more than a position and a width

  GRAFT_HOST_DEVICE bool is_bounded() const { return low > -infinity || high < infinity; }

  GRAFT_HOST_DEVICE double clamp(double t) const { return std::fmin(std::fmax(t, low), high); }

  // The distribution of t - origin, if the shape is normal.
  GRAFT_HOST_DEVICE TruncatedNormal about(double origin) const {
    const double curvature = inverse_width * inverse_width;
    return {curvature, curvature * (origin - mean), {low - origin, high - origin}};
  }
};

// What a user asked for. Its members check that, and throw errors that quote it.
struct Statement {
  std::string subject;          // such as "a Laplace prior"
  const graft_family_key *keys; // one for each value
  std::vector<double> values;
  Interval bounds; // of x

  // The message is "SUBJECT needs NEED, not KEY = VALUE and ...".
  void require(bool condition, const char *need) const;
  void require_location_and_scale(double location, double scale) const;
  [[noreturn]] void refuse(const char *fault) const;

  // The same, with bounds that lie within the support.
  Statement within(Interval support) const;
  // Gives a distribution the bounds, and the mode that they leave.
  Distribution bound(Distribution whole) const;
  // The same, and limits the sd to that of a uniform distribution between them.
  Distribution truncate(const Distribution &whole) const;
};

// A move needs room between neighbouring doubles, and a variance that is a normal double.
void require_resolvable(double position, double width, const char *cause = "this is ");

// The base of every family. table.hpp lists what a family adds to it.
struct Family {
  static constexpr bool needs_bound = false;
  static constexpr bool is_logarithmic = false; // whether its transform is Transform::exp
  static constexpr bool vectorises =
      false; // whether its energy and slope are a few plain operations

  // A key with a default is optional, and comes after those without one.
  static constexpr graft_family_key key(const char *name, double default_value = not_a_number) {
    return {name, default_value};
  }
};

// The random numbers of one draw. Each attempt has its own.
struct DrawSource {
  RandomStream random;
  size_t sample, parameter;

  GRAFT_HOST_DEVICE Two<double> uniforms(size_t attempt = 0) const {
    return random.uniforms({sample, attempt, parameter});
  }
};

} // namespace graft
