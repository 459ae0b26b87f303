// Points that are uniform in the open unit cube. Any coordinate can be asked for in any order, so
// they do not depend on how work is divided.
#pragma once

#include "core/random.hpp"
#include "uq/inputs.hpp"

namespace graft::uq {

class UnitPoints {
public:
  // Streams of different uses are independent.
  enum class Use : std::uint32_t { design, validation, quantiles, sampling };

  // GSL's Sobol sequence ends at these.
  static constexpr size_t max_sobol_dimensions = 40;
  static constexpr size_t max_sobol_points = size_t{1} << 30;

  static UnitPoints random(std::uint64_t seed, Use use) { return {seed, use}; }
  // Point i belongs to replicate i % replicates, and each replicate is scrambled on its own.
  static UnitPoints sobol(std::uint64_t seed, Use use, size_t dimensions, size_t points,
                          size_t replicates);
  // One replicate of those, or random points past the sequence's limits.
  static UnitPoints even(std::uint64_t seed, Use use, size_t dimensions, size_t points) {
    const bool has_sobol = dimensions <= max_sobol_dimensions && points <= max_sobol_points;
    return has_sobol ? sobol(seed, use, dimensions, points, 1) : random(seed, use);
  }

  double operator()(size_t point, size_t dimension) const;

  // Draws of the inputs, from the first dimensions. The inputs must outlive the result.
  Locate draws(const RandomInputs &inputs) const;

private:
  UnitPoints(std::uint64_t seed, Use use)
      : stream_(seed, 0, static_cast<std::uint32_t>(use), Purpose::prior) {}

  RandomStream stream_;
  size_t replicates_ = 1;
  // For each bit of a point's index, the leading binary digits that it flips in each dimension.
  std::vector<std::vector<std::uint32_t>> directions_;
};

} // namespace graft::uq
