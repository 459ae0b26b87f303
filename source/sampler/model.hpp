// What the sampler knows of a model.
#pragma once

#include "core/arrays.hpp"

namespace graft {

// log L(x) = constant - |R x - c|^2 / 2, with R square and upper triangular.
struct GaussianForm {
  ConstMatrix r_transposed;
  const double *c;
  double constant;
};

// All arrays lie on the sampler's executor.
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

  // A model that has this form lets a move work on the form and skip the evaluations.
  virtual const GaussianForm *gaussian_form() const { return nullptr; }
};

} // namespace graft
