// simple.c with its likelihood as a template, from which Graft makes the gradient. Compiled by
// nvcc -x cu, it has the device functions too.
#include <graft/likelihood.hpp>
#include <graft/view.hpp>

#include <stdexcept>

namespace {

struct Arrivals {
  graft::ConstMatrix picks;

  // x is the hypocentre's east, north and depth, and the origin time.
  template <class T>
  GRAFT_HOST_DEVICE T operator()(graft::Parameters<T> x) const {
    T sum = 0;
    for (std::size_t k = 0; k < picks.rows; ++k) {
      const double *pick = picks.row(k);
      const double velocity = pick[3], time = pick[4], sigma = pick[5];
      T squared_distance = 0;
      for (std::size_t axis = 0; axis < 3; ++axis)
        squared_distance += (x[axis] - pick[axis]) * (x[axis] - pick[axis]);
      const T miss = (time - x[3] - sqrt(squared_distance) / velocity) / sigma;
      sum -= miss * miss / 2 + log(sigma * sqrt(2 * M_PI));
    }
    return sum;
  }

  template <class Copy>
  Arrivals on_device(Copy &copy) const {
    return {copy(picks)};
  }
};

Arrivals set_up(graft_setup *setup) {
  const gsl_matrix *picks = nullptr;
  if (setup->parameters != 4)
    throw std::invalid_argument("expected 4 parameters");
  if (setup->matrix(setup, "picks", 0, 6, &picks) != 0)
    throw std::invalid_argument("the picks are unreadable");
  return {{picks->data, picks->size1, picks->size2}};
}

} // namespace

const graft_model_interface *graft_plugin() { return graft::model_interface<set_up, 4>(); }
