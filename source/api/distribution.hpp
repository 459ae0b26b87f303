// A distribution, as a C caller states it.
#pragma once

#include "api/arguments.hpp"
#include "distributions/marginal.hpp"

namespace graft {

// The noun is what messages call it.
inline Marginal stated_marginal(const char *noun, const char *family, const double *values,
                                size_t value_count, Interval bounds) {
  constexpr size_t most_values = 64; // far above any family's, so that its own message comes first
  if (checked_count("value_count", value_count, 0, most_values) > 0)
    require("values", values);
  return Marginal::named(noun, &require("family", family), {values, values + value_count}, bounds);
}

} // namespace graft
