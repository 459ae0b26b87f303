// A study through the C API of <graft/uq.h>, and models with closed forms.
#pragma once

#include <graft/uq.h>

#include <array>
#include <cmath>
#include <functional>
#include <string>
#include <vector>

namespace test {

// As a graft_uq_sample_fn, but it cannot fail.
using SampleFunction = std::function<void(const double *x, double *values, double *gradients)>;

// Inputs have the kinds of their letters: u on [-1, 1], p on [-pi, pi], b on [2, 5], and the
// normals n, which is standard, and g, with mean 1 and sd 0.5.
struct Study {
  Study(const std::string &kinds, const char *method, size_t degree = 3, size_t samples = 0)
      : dimension(kinds.size()) {
    graft_uq_inputs_alloc(&inputs);
    for (const char kind : kinds)
      if (kind == 'n' || kind == 'g')
        graft_uq_inputs_add_normal(inputs, 1, kind == 'n' ? 0 : 1, kind == 'n' ? 1 : 0.5);
      else if (kind == 'b')
        graft_uq_inputs_add_uniform(inputs, 1, 2, 5);
      else
        graft_uq_inputs_add_uniform(inputs, 1, kind == 'u' ? -1 : -M_PI, kind == 'u' ? 1 : M_PI);
    graft_uq_options_alloc(&options);
    graft_uq_options_set_method(options, method);
    graft_uq_options_set_degree(options, degree);
    graft_uq_options_set_samples(options, samples);
  }

  ~Study() {
    graft_uq_result_free(result);
    graft_uq_options_free(options);
    graft_uq_inputs_free(inputs);
  }

  Study(const Study &) = delete;
  Study &operator=(const Study &) = delete;

  graft_status run(const graft_uq_model *model) {
    graft_uq_result_free(result);
    return graft_uq_run(model, inputs, options, &result);
  }

  graft_status run(const SampleFunction &function, size_t outputs = 1, size_t width = 1) {
    function_ = function;
    groups.clear();
    points.clear();
    graft_uq_model *model = nullptr;
    graft_uq_model_alloc(&model, evaluate, this, dimension, outputs, width);
    const graft_status status = run(model);
    graft_uq_model_free(model);
    return status;
  }

  double surrogate(std::vector<double> x) const {
    double value = NAN;
    const gsl_matrix_view point = gsl_matrix_view_array(x.data(), 1, x.size());
    gsl_matrix_view out = gsl_matrix_view_array(&value, 1, 1);
    graft_uq_evaluate(result, &point.matrix, &out.matrix);
    return value;
  }

  double quantile(double probability, size_t output = 0) const {
    double value = NAN;
    const gsl_vector_view level = gsl_vector_view_array(&probability, 1);
    gsl_matrix_view out = gsl_matrix_view_array(&value, 1, 1);
    graft_uq_quantiles(result, output, &level.vector, &out.matrix);
    return value;
  }

  size_t dimension;
  graft_uq_inputs *inputs = nullptr;
  graft_uq_options *options = nullptr;
  graft_uq_result *result = nullptr;
  std::vector<size_t> groups; // their sizes, as the model met them
  std::vector<std::vector<double>> points;

private:
  static int evaluate(const graft_uq_group *group, void *data) {
    auto &study = *static_cast<Study *>(data);
    const size_t slopes = group->inputs * group->outputs;
    study.groups.push_back(group->samples);
    for (size_t i = 0; i < group->samples; ++i) {
      const double *x = group->x + i * group->inputs;
      study.points.emplace_back(x, x + group->inputs);
      study.function_(x, group->values + i * group->outputs,
                      group->gradients != nullptr ? group->gradients + i * slopes : nullptr);
    }
    return 0;
  }

  SampleFunction function_;
};

inline constexpr std::array chaos_methods{"tensor", "smolyak", "regression", "gradient-regression"};
inline constexpr std::array sampling_methods{"monte-carlo", "sobol"};

inline std::vector<const char *> all_methods() {
  std::vector<const char *> all(chaos_methods.begin(), chaos_methods.end());
  all.insert(all.end(), sampling_methods.begin(), sampling_methods.end());
  return all;
}

// sin x + a sin^2 y + b z^4 sin x, on the inputs "ppp".
namespace ishigami {

constexpr double a = 7, b = 0.1;
constexpr double b_pi4 = b * M_PI * M_PI * M_PI * M_PI;
constexpr double from_x = (1 + b_pi4 / 5) * (1 + b_pi4 / 5) / 2;
constexpr double from_y = a * a / 8;
constexpr double from_xz = b_pi4 * b_pi4 * 8 / 225;
constexpr double mean = a / 2, variance = from_x + from_y + from_xz;
inline constexpr std::array first_order{from_x / variance, from_y / variance, 0.0};
inline constexpr std::array total{(from_x + from_xz) / variance, from_y / variance,
                                  from_xz / variance};

inline void function(const double *x, double *value, double *gradient) {
  const double factor = 1 + b * std::pow(x[2], 4);
  *value = factor * std::sin(x[0]) + a * std::sin(x[1]) * std::sin(x[1]);
  if (gradient == nullptr)
    return;
  gradient[0] = factor * std::cos(x[0]);
  gradient[1] = a * std::sin(2 * x[1]);
  gradient[2] = 4 * b * std::pow(x[2], 3) * std::sin(x[0]);
}

} // namespace ishigami

// exp(rates . x)
inline SampleFunction exponential(const std::vector<double> &rates) {
  return [=](const double *x, double *value, double *gradient) {
    double exponent = 0;
    for (size_t k = 0; k < rates.size(); ++k)
      exponent += rates[k] * x[k];
    *value = std::exp(exponent);
    for (size_t k = 0; gradient != nullptr && k < rates.size(); ++k)
      gradient[k] = rates[k] * *value;
  };
}

} // namespace test
