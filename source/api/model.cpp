#include <graft/model.h>

#include "api/arguments.hpp"
#include "api/guard.hpp"
#include "api/handles.hpp"
#include "api/lease.hpp"
#include "api/routing.hpp"

using namespace graft;

namespace {

// add_noise fills in the covariance or the standard deviations.
template <class AddNoise>
graft_status alloc_linear(graft_model **model, const gsl_matrix *green, const gsl_vector *data,
                          AddNoise add_noise) {
  return guard([&] {
    hand_over("model", model, [&] {
      LinearData input;
      input.green = view_of("green", green);
      input.data = view_of("data", data, green->size1);
      add_noise(input);
      const Lease engine(choose_device(gpu_is_faster::to_reduce(green->size1, green->size2)));
      return graft_model{engine->reduce(input)};
    });
  });
}

} // namespace

graft_status graft_model_alloc_linear(graft_model **model, const gsl_matrix *green,
                                      const gsl_vector *data, const gsl_matrix *covariance) {
  return alloc_linear(model, green, data, [&](LinearData &input) {
    input.covariance = view_of("covariance", covariance, data->size, data->size);
  });
}

graft_status graft_model_alloc_linear_sd(graft_model **model, const gsl_matrix *green,
                                         const gsl_vector *data, const gsl_vector *sd) {
  return alloc_linear(model, green, data,
                      [&](LinearData &input) { input.sd = view_of("sd", sd, data->size); });
}

void graft_model_free(graft_model *model) { delete model; }
