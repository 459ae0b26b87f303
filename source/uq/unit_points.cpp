#include "uq/unit_points.hpp"

#include <gsl/gsl_qrng.h>

#include <algorithm>

namespace graft::uq {

// GSL gives the points in Gray-code order from point 1, so point 2^b differs from the one before it
// by the direction of bit b.
UnitPoints UnitPoints::sobol(std::uint64_t seed, Use use, size_t dimensions, size_t points,
                             size_t replicates) {
  UnitPoints set(seed, use);
  set.replicates_ = replicates;
  int digits = 0;
  while (replicates << digits < points)
    ++digits;
  const std::unique_ptr<gsl_qrng, decltype(&gsl_qrng_free)> sequence(
      gsl_qrng_alloc(gsl_qrng_sobol, dimensions), gsl_qrng_free);
  if (!sequence)
    throw std::bad_alloc();
  const auto leading = [=](double u) { return static_cast<std::uint32_t>(std::ldexp(u, digits)); };
  std::vector<double> before(dimensions);
  std::vector<double> point(dimensions);
  for (size_t index = 1; 2 * index <= size_t{1} << digits; ++index) {
    before.swap(point);
    gsl_qrng_get(sequence.get(), point.data());
    if ((index & (index - 1)) == 0)
      std::transform(point.begin(), point.end(), before.begin(),
                     set.directions_.emplace_back(dimensions).begin(),
                     [&](double a, double b) { return leading(a) ^ leading(b); });
  }
  return set;
}

// Owen's scrambling: each digit is flipped by a coin of the node that the digits before it reach in
// a binary tree. A leaf holds one point, so the remaining digits are simply random.
double UnitPoints::operator()(size_t point, size_t dimension) const {
  if (directions_.empty())
    return stream_.uniform({point, 0, dimension});
  const size_t replicate = point % replicates_;
  const size_t index = point / replicates_;
  const auto digits = static_cast<int>(directions_.size());
  std::uint32_t plain = 0;
  for (int bit = 0; bit < digits; ++bit)
    plain ^= (index >> bit & 1) != 0 ? directions_[bit][dimension] : 0;
  std::uint32_t node = 1;
  std::uint32_t scrambled = 0;
  for (int place = digits - 1; place >= 0; --place) {
    const std::uint32_t digit = plain >> place & 1;
    const std::uint32_t coin = stream_.uniform({node, replicate, dimension}) < 0.5 ? 1 : 0;
    scrambled = 2 * scrambled + (digit ^ coin);
    node = 2 * node + digit;
  }
  const double rest = stream_.uniform({node, replicate, dimension});
  return std::min(std::ldexp(scrambled + rest, -digits), 1 - 0x1p-53);
}

Locate UnitPoints::draws(const RandomInputs &inputs) const {
  return [unit = *this, &inputs](size_t point, double *xi) {
    for (size_t k = 0; k < inputs.size(); ++k)
      xi[k] = standard_quantile(inputs[k].variable(), unit(point, k));
  };
}

} // namespace graft::uq
