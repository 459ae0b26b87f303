// What a problem and its result know about the prior of one block.
#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

namespace graft::io {

constexpr std::size_t most_prior_draws = 2048;

struct PriorFacts {
  enum Column { location, scale, low, high, columns };

  std::string type;
  std::int64_t digest = 0; // of its type and numbers, by which a cascade knows that it is unchanged
  // count x columns. Location and scale are those before the bounds cut it, or NaN if it has none.
  std::vector<double> numbers{};
  std::vector<double> draws{}; // any number x count; in a result, if there is no closed form

  template <class Test>
  bool any(Column column, Test test) const {
    for (std::size_t k = column; k < numbers.size(); k += columns)
      if (test(numbers[k]))
        return true;
    return false;
  }
  bool may_be_negative() const {
    return type != "lognormal" && any(low, [](double bound) { return bound < 0; });
  }
  bool is_from_model() const { return type == "model"; }
  // Whether those numbers give each parameter's marginal density.
  bool has_closed_form() const {
    const auto is_finite = [](double bound) { return std::isfinite(bound); };
    return type == "multivariate_normal" ? !any(low, is_finite) && !any(high, is_finite)
                                         : !is_from_model();
  }
};

} // namespace graft::io
