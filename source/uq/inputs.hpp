// The independent inputs. The algorithms work in standard coordinates xi, and the model in x.
#pragma once

#include "uq/polynomials.hpp"

#include <functional>

namespace graft::uq {

struct Input {
  Family family;
  double centre, scale;

  double physical(double xi) const { return centre + scale * xi; }
  double standard(double x) const { return (x - centre) / scale; }

  bool operator==(const Input &b) const {
    return family == b.family && centre == b.centre && scale == b.scale;
  }
};

using Inputs = std::vector<Input>;

// Writes the standard coordinates of a numbered point.
using Locate = std::function<void(size_t point, double *xi)>;

// The rows of x, which must outlive the result, as must the inputs.
inline Locate rows_of(ConstMatrix x, const Inputs &inputs) {
  return [x, &inputs](size_t point, double *xi) {
    for (size_t k = 0; k < inputs.size(); ++k)
      xi[k] = inputs[k].standard(x(point, k));
  };
}

} // namespace graft::uq
