#include <graft/model.h>

#include "api/arguments.hpp"
#include "api/guard.hpp"
#include "api/lease.hpp"
#include "api/routing.hpp"
#include "api/sampler/devices.hpp"
#include "model/chi_squared.hpp"

using namespace graft;

namespace {

LinearData linear_data(const gsl_matrix *green, const gsl_vector *data) {
  const ConstMatrix view = view_of("green", green);
  return {view, view_of("data", data, view.rows), {}, {}};
}

void set_noise(LinearData &input, const gsl_matrix *covariance) {
  input.covariance = view_of("covariance", covariance, input.data.rows, input.data.rows);
}

void set_noise(LinearData &input, const gsl_vector *sd) {
  input.sd = view_of("sd", sd, input.data.rows);
}

StatedData stated_data(const LinearData &input) {
  Cpu cpu;
  StatedData data{to_host(cpu, input.data), to_host(cpu, input.sd)};
  for (size_t i = 0; i < input.covariance.rows; ++i)
    data.noise_sd.push_back(std::sqrt(input.covariance(i, i)));
  for (const ConstMatrix kernel : input.kernels)
    data.kernels.push_back(to_host(cpu, kernel));
  data.kernel_covariance = to_host(cpu, input.kernel_covariance);
  return data;
}

graft_model linear_model(const LinearData &input) {
  const size_t n = input.green.columns;
  const Lease engine(choose_device(gpu_is_faster::to_reduce(input.green.rows, n)));
  Part part{std::make_shared<LinearPart>(engine->reduce(input)), nullptr, consecutive(n)};
  part.data = std::make_shared<StatedData>(stated_data(input));
  return {n, {std::move(part)}};
}

template <class Noise>
graft_status alloc_linear(graft_model **model, const gsl_matrix *green, const gsl_vector *data,
                          const Noise *noise) {
  return guard([&] {
    hand_over("model", model, [&] {
      LinearData input = linear_data(green, data);
      set_noise(input, noise);
      return linear_model(input);
    });
  });
}

template <class AnyModel>
auto &linear_dataset(AnyModel *model, size_t dataset) {
  auto &part = item_of("data set", require("model", model).parts, dataset);
  if (!part.linear)
    throw Error(GRAFT_INVALID_ARGUMENT, "data set ", dataset, " is not linear");
  return part;
}

} // namespace

graft_status graft_model_alloc_linear(graft_model **model, const gsl_matrix *green,
                                      const gsl_vector *data, const gsl_matrix *covariance) {
  return alloc_linear(model, green, data, covariance);
}

graft_status graft_model_alloc_linear_sd(graft_model **model, const gsl_matrix *green,
                                         const gsl_vector *data, const gsl_vector *sd) {
  return alloc_linear(model, green, data, sd);
}

graft_status graft_model_alloc_linear_error(graft_model **model, const gsl_matrix *green,
                                            const gsl_vector *data, const gsl_matrix *covariance,
                                            const gsl_vector *sd, const gsl_matrix *const *kernels,
                                            const gsl_matrix *kernel_covariance) {
  return guard([&] {
    hand_over("model", model, [&] {
      LinearData input = linear_data(green, data);
      if ((covariance == nullptr) == (sd == nullptr))
        throw Error(GRAFT_INVALID_ARGUMENT, "expected exactly one of covariance and sd");
      covariance != nullptr ? set_noise(input, covariance) : set_noise(input, sd);
      const size_t count = view_of("kernel_covariance", kernel_covariance).rows;
      input.kernel_covariance = view_of("kernel_covariance", kernel_covariance, count, count);
      require("kernels", kernels);
      for (size_t k = 0; k < count; ++k)
        input.kernels.emplace_back(view_of("a kernel", kernels[k], green->size1, green->size2));
      return linear_model(input);
    });
  });
}

graft_status graft_model_alloc(graft_model **model, const graft_model_interface *functions,
                               void *self, size_t parameters, size_t predictions) {
  return guard([&] {
    hand_over("model", model, [&] {
      graft_model made{
          parameters,
          {{nullptr, nullptr, consecutive(checked_count("parameters", parameters, 1))}}};
      made.parts[0].user = std::make_shared<UserModel>(
          require("functions", functions), self, checked_count("predictions", predictions, 0));
      return made;
    });
  });
}

graft_status graft_model_alloc_function(graft_model **model,
                                        double (*log_likelihood)(const gsl_vector *x, void *data),
                                        void *data, size_t parameters) {
  graft_model_interface functions{};
  functions.version = GRAFT_INTERFACE_VERSION;
  functions.sample_log_likelihood = log_likelihood;
  return graft_model_alloc(model, &functions, data, parameters, 0);
}

graft_status graft_model_alloc_joint(graft_model **model, size_t parameters) {
  return guard([&] {
    hand_over("model", model, [&] {
      return graft_model{checked_count("parameters", parameters, 1), {}};
    });
  });
}

graft_status graft_model_add(graft_model *model, const graft_model *part,
                             const size_t *parameters) {
  return guard([&] {
    const std::vector<size_t> places = checked_indices(parameters, require("part", part).parameters,
                                                       require("model", model).parameters);
    std::vector<Part> added = part->parts;
    for (Part &dataset : added) {
      dataset.parameters = pick(places, dataset.parameters);
      if (dataset.noise_scale)
        dataset.noise_scale = places[*dataset.noise_scale];
    }
    model->parts.insert(model->parts.end(), added.begin(), added.end());
  });
}

graft_status graft_model_set_noise_scale(graft_model *model, size_t dataset, size_t parameter) {
  return guard([&] {
    Part &part = linear_dataset(model, dataset);
    part.noise_scale = checked_indices(&parameter, 1, model->parameters)[0];
  });
}

graft_status graft_model_set_anchor(graft_model *model, size_t dataset, const gsl_vector *anchor,
                                    int hold) {
  return guard([&] {
    linear_dataset(model, dataset)
        .set_anchor(finite_copy("anchor", view_of("anchor", anchor)), hold != 0);
  });
}

graft_status graft_model_set_observed(graft_model *model, size_t dataset, const gsl_vector *data,
                                      const gsl_vector *sd) {
  return guard([&] {
    Part &part = item_of("data set", require("model", model).parts, dataset);
    if (part.linear)
      throw Error(GRAFT_INVALID_ARGUMENT, "data set ", dataset, " is linear, and has its data");
    const size_t size = part.predictions() != 0 ? part.predictions() : view_of("data", data).rows;
    StatedData stated{finite_copy("data", view_of("data", data, size)), {}};
    if (sd != nullptr)
      stated.noise_sd = finite_copy("sd", view_of("sd", sd, size));
    for (size_t i = 0; i < stated.noise_sd.size(); ++i)
      if (stated.noise_sd[i] <= 0)
        throw Error(GRAFT_INVALID_ARGUMENT, "sd is not positive in row ", i, ", counting from 0");
    part.data = std::make_shared<StatedData>(std::move(stated));
  });
}

graft_status graft_model_chi_squared(const graft_model *model, size_t dataset,
                                     const gsl_vector *parameters, const gsl_vector *anchor,
                                     double *chi_squared) {
  return guard([&] {
    require("chi_squared", chi_squared) = not_a_number;
    Part part = linear_dataset(model, dataset);
    part.anchor.clear();
    if (anchor != nullptr)
      part.set_anchor(finite_copy("anchor", view_of("anchor", anchor)), true);
    const std::vector<double> all =
        finite_copy("parameters", view_of("parameters", parameters, model->parameters));
    *chi_squared = whitened_misfit(*part.linear, pick(all, part.parameters), part.anchor);
  });
}

size_t graft_model_parameters(const graft_model *model) {
  return model != nullptr ? model->parameters : 0;
}

size_t graft_model_datasets(const graft_model *model) {
  return model != nullptr ? model->parts.size() : 0;
}

size_t graft_model_predictions(const graft_model *model, size_t dataset) {
  return dataset < graft_model_datasets(model) ? model->parts[dataset].predictions() : 0;
}

graft_status graft_model_predict(const graft_model *model, size_t dataset,
                                 const gsl_matrix *samples, gsl_matrix *predictions) {
  return guard([&] {
    const Part &part = item_of("data set", require("model", model).parts, dataset);
    if (part.predictions() == 0)
      throw Error(GRAFT_INVALID_ARGUMENT, "data set ", dataset, " predicts nothing");
    const size_t rows = view_of("samples", samples).rows;
    const ConstMatrix all = view_of("samples", samples, rows, model->parameters);
    const Matrix result = view_of("predictions", predictions, rows, part.predictions());
    chosen_devices().evaluate(part, UserModel::Quantity::prediction, all, result);
  });
}

void graft_model_free(graft_model *model) { delete model; }
