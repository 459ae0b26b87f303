// What a problem and its result know about the prior of one block.
#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

namespace graft {

constexpr std::size_t most_prior_draws = 2048;

// The two types of prior that are not families in the library's table.
inline constexpr const char *multivariate_normal_type = "multivariate_normal";
inline constexpr const char *model_type = "model";

// The marginal densities of a block: one curve that all its parameters share, or one for each.
struct PriorCurves {
  static constexpr std::size_t columns = 3; // of graft_distribution_tabulate
  static constexpr std::size_t length = 96; // of those that this release stores

  std::size_t count = 0;
  std::vector<double> points{}; // count x any number x columns
  bool is_logarithmic = false;
};

// The same marginals, as <graft/distribution.h> states them.
struct StatedMarginals {
  struct One {
    std::vector<double> values;
    double low, high;
  };

  std::string family{};
  bool is_logarithmic = false;
  std::vector<One> all{}; // one that all parameters share, or one for each
};

struct PriorFacts {
  enum Column { location, scale, low, high, columns };

  std::string type;
  std::int64_t digest = 0; // of its type and numbers, by which a cascade knows that it is unchanged
  // count x columns. Location and scale are those before the bounds cut it, or NaN if it has none.
  std::vector<double> numbers{};
  std::vector<double> draws{}; // any number x count; in a result, if there is no closed form
  // With a closed form, a problem has the first of these, and a result that was read may have the
  // second.
  StatedMarginals marginals{};
  PriorCurves curves{};

  template <class Test>
  bool any(Column column, Test test) const {
    for (std::size_t k = column; k < numbers.size(); k += columns)
      if (test(numbers[k]))
        return true;
    return false;
  }
  bool is_from_model() const { return type == model_type; }
  // Whether each parameter's marginal density is known without draws.
  bool has_closed_form() const {
    const auto is_finite = [](double bound) { return std::isfinite(bound); };
    return type == multivariate_normal_type ? !any(low, is_finite) && !any(high, is_finite)
                                            : !is_from_model();
  }
};

} // namespace graft
