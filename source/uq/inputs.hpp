// The independent inputs. The algorithms work in standard coordinates xi, and the model in x.
#pragma once

#include "distributions/marginal.hpp"
#include "uq/polynomials.hpp"

#include <functional>

namespace graft::uq {

// An input x as a rising function of a standard variable xi. If the distribution's coordinate t is
// itself normal or uniform, it is linear in xi. Otherwise it has the same quantile as xi.
class RandomInput {
public:
  RandomInput() = default;
  explicit RandomInput(const Marginal &marginal);

  StandardVariable variable() const { return variable_; }
  Interval support() const { return marginal_.support(); }

  double physical(double xi) const { return marginal_.transform.value(coordinate(xi)); }
  // dx/dxi
  double slope(double xi) const;
  // The inverse of physical. A linear input continues beyond its support, and a normal variable is
  // infinite at a bound.
  double standard(double x) const;
  // Whether x is within the support, or outside it by no more than a bound that was rounded on its
  // way through a text file.
  bool is_near_support(double x) const;
  // Whether x itself is linear in xi.
  bool is_linear() const { return has_linear_coordinate_ && marginal_.is_gaussian(); }

  bool operator==(const RandomInput &other) const { return marginal_ == other.marginal_; }

private:
  double coordinate(double xi) const;

  Marginal marginal_;
  StandardVariable variable_ = StandardVariable::normal;
  bool has_linear_coordinate_ = true;
  double centre_ = 0, scale_ = 1; // t = centre + scale xi, if it is linear or nearly so
};

bool has_variance(const Marginal &marginal);

using RandomInputs = std::vector<RandomInput>;

// Writes the standard coordinates of a numbered point.
using Locate = std::function<void(size_t point, double *xi)>;

// Refuses a row of x in which an input has no standard coordinate. With may_extrapolate, an input
// that is linear in xi has one everywhere.
void require_in_support(ConstMatrix x, const RandomInputs &inputs, bool may_extrapolate);

// The rows of x, which must outlive the result, as must the inputs.
inline Locate rows_of(ConstMatrix x, const RandomInputs &inputs) {
  return [x, &inputs](size_t point, double *xi) {
    for (size_t k = 0; k < inputs.size(); ++k)
      xi[k] = inputs[k].standard(x(point, k));
  };
}

} // namespace graft::uq
