// What the sampler knows of a model.
#pragma once

#include "distributions/transform.hpp"

#include <optional>

namespace graft {

// The parameter that multiplies a data set's standard deviations.
struct NoiseScale {
  size_t parameter;
  Transform transform;
};

// log L(x) = constant - (|R x - c|^2 + floor) / (2 s^2) - observations log s, with R square and
// upper triangular. Without a noise scale, s = 1.
struct GaussianForm {
  ConstMatrix r_transposed;
  const double *c;
  double constant, floor, observations;
  std::optional<NoiseScale> scale;
};

// A factor of the density, as a function of the coordinates. All arrays lie on the sampler's
// executor.
class Model {
public:
  virtual ~Model() = default;

  // x is parameters x samples. -infinity rules a sample out; so does NaN, and that is counted.
  virtual void log_likelihood(ConstMatrix x, double *result) = 0;

  virtual bool has_gradient() const { return false; }
  // Of the log likelihood, with the shape of x.
  virtual void gradient(ConstMatrix /*x*/, Matrix /*result*/) {
    throw Error(GRAFT_INTERNAL_ERROR, "the model has no gradient");
  }

  // A model that is a product of these lets a move work on them and skip the evaluations. Their
  // values may change between stages.
  virtual std::vector<const GaussianForm *> gaussian_forms() const { return {}; }
};

} // namespace graft
