#include "uq/inputs.hpp"

#include <gsl/gsl_cdf.h>

namespace graft::uq {
namespace {

// Polynomials converge fastest if t is nearly linear in xi. It is so for a uniform variable if the
// density is still high at two bounds, and otherwise the tails of a normal one match better.
StandardVariable variable_for(const Marginal &marginal) {
  const auto is_high_at = [&](double bound) {
    return std::isfinite(bound) && marginal.log_density(bound) > marginal.log_height - M_LN10;
  };
  return is_high_at(marginal.low) && is_high_at(marginal.high) ? StandardVariable::uniform
                                                               : StandardVariable::normal;
}

} // namespace

RandomInput::RandomInput(const Marginal &marginal)
    : marginal_(marginal), variable_(variable_for(marginal)),
      has_linear_coordinate_(marginal.has_normal_shape() &&
                             (marginal.inverse_width == 0 || !marginal.is_bounded())) {
  const bool is_uniform = variable_ == StandardVariable::uniform;
  centre_ = is_uniform ? marginal.low / 2 + marginal.high / 2 : marginal.mean;
  scale_ = is_uniform ? marginal.high / 2 - marginal.low / 2 : marginal.sd;
}

// The variance is finite only if x^2 P(beyond x) falls along each open tail. A t distribution with
// two degrees of freedom, for which it is constant, is the first to fail.
bool has_variance(const Marginal &marginal) {
  const auto log_weight = [&](double p, bool is_upper) {
    const double t = marginal.quantile({is_upper ? 1 : p, is_upper ? p : 1});
    const double x = marginal.transform.value(t);
    if (std::abs(x) == -lowest_finite) // it has overflowed
      return infinity;
    return 2 * std::log(std::abs(x - marginal.transform.value(marginal.mode))) + std::log(p);
  };
  const auto falls = [&](bool is_upper) {
    return log_weight(1e-100, is_upper) < log_weight(1e-50, is_upper) - 0.1;
  };
  const auto [low, high] = marginal.support();
  return marginal.is_gaussian() ||
         ((low > -infinity || falls(false)) && (high < infinity || falls(true)));
}

double RandomInput::coordinate(double xi) const {
  if (has_linear_coordinate_)
    return centre_ + scale_ * xi;
  if (variable_ == StandardVariable::uniform)
    return marginal_.quantile({(1 + xi) / 2, (1 - xi) / 2});
  return marginal_.quantile({gsl_cdf_ugaussian_P(xi), gsl_cdf_ugaussian_Q(xi)});
}

// Equal probabilities give p(t) dt = p(xi) dxi.
double RandomInput::slope(double xi) const {
  const double t = coordinate(xi);
  const double log_standard =
      variable_ == StandardVariable::uniform ? -M_LN2 : -(xi * xi + log_two_pi) / 2;
  return marginal_.transform.slope(t) *
         (has_linear_coordinate_ ? scale_ : std::exp(log_standard - marginal_.log_density(t)));
}

double RandomInput::standard(double x) const {
  const double t = marginal_.transform.coordinate(x);
  if (has_linear_coordinate_)
    return (t - centre_) / scale_;
  const auto [below, above] = marginal_.probabilities(t);
  if (variable_ == StandardVariable::uniform)
    return below - above;
  return below < above ? gsl_cdf_ugaussian_Pinv(below) : gsl_cdf_ugaussian_Qinv(above);
}

bool RandomInput::is_near_support(double x) const {
  return variable_ == StandardVariable::uniform
             ? std::abs(marginal_.transform.coordinate(x) - centre_) <= 1.001 * scale_
             : std::isfinite(standard(x));
}

void require_in_support(ConstMatrix x, const RandomInputs &inputs, bool may_extrapolate) {
  for (size_t i = 0; i < x.rows; ++i)
    for (size_t k = 0; k < x.columns; ++k) {
      const RandomInput &input = inputs[k];
      if ((may_extrapolate && input.is_linear()) || input.is_near_support(x(i, k)))
        continue;
      const auto [low, high] = input.support();
      throw Error(GRAFT_INVALID_ARGUMENT, "x is ", x(i, k), " in row ", i, ", column ", k,
                  x(i, k) < low || x(i, k) > high
                      ? ", outside that input's range of "
                      : ", where no probability lies beyond it in that input's range of ",
                  low, " to ", high);
    }
}

} // namespace graft::uq
