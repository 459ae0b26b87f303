#include <graft/uq.h>

#include "api/arguments.hpp"
#include "api/distribution.hpp"
#include "api/guard.hpp"
#include "api/uq/handles.hpp"

using namespace graft;
using namespace graft::uq;

namespace {

constexpr size_t max_inputs = 1000000;

void require_input_count(size_t count) {
  if (count < 1 || count > max_inputs)
    throw Error(GRAFT_INVALID_ARGUMENT, "there are ", count, " inputs, expected 1 to ", max_inputs);
}

graft_uq_model checked_model(BlackBox box) {
  require_input_count(box.inputs);
  checked_count("outputs", box.outputs, 1);
  checked_count("width", box.width, 1);
  return {std::move(box)};
}

StudyMethod parse_method(const std::string &name) {
  constexpr std::array<std::pair<const char *, StudyMethod>, 6> methods{
      {{"tensor", StudyMethod::tensor},
       {"smolyak", StudyMethod::smolyak},
       {"regression", StudyMethod::regression},
       {"gradient-regression", StudyMethod::gradient_regression},
       {"monte-carlo", StudyMethod::monte_carlo},
       {"sobol", StudyMethod::sobol}}};
  std::string names;
  for (const auto &[known, method] : methods) {
    if (name == known)
      return method;
    names += detail::join(names.empty() ? "" : ", ", known);
  }
  throw Error(GRAFT_INVALID_ARGUMENT, "method is \"", name, "\", expected one of ", names);
}

StudySettings &values(graft_uq_options *options) { return require("options", options).values; }

} // namespace

graft_status graft_uq_inputs_alloc(graft_uq_inputs **inputs) {
  return guard([&] { hand_over("inputs", inputs, [] { return graft_uq_inputs{}; }); });
}

graft_status graft_uq_inputs_add(graft_uq_inputs *inputs, size_t count, const char *family,
                                 const double *values, size_t value_count, double low,
                                 double high) {
  return guard([&] {
    const Marginal marginal = stated_marginal("input", family, values, value_count, {low, high});
    // No number of runs could show whether an output's moments exist.
    if (!has_variance(marginal))
      throw Error(GRAFT_INVALID_ARGUMENT, "the tails of this ", family,
                  " input are too heavy for it to have a variance, so the outputs may have none; "
                  "give it bounds");
    const RandomInput input(marginal);
    RandomInputs &list = require("inputs", inputs).list;
    require_input_count(list.size() + checked_count("count", count, 1));
    list.insert(list.end(), count, input);
  });
}

graft_status graft_uq_inputs_add_uniform(graft_uq_inputs *inputs, size_t count, double low,
                                         double high) {
  const std::array ends{low, high};
  return graft_uq_inputs_add(inputs, count, "uniform", ends.data(), ends.size(), -infinity,
                             infinity);
}

graft_status graft_uq_inputs_add_normal(graft_uq_inputs *inputs, size_t count, double mean,
                                        double sd) {
  const std::array moments{mean, sd};
  return graft_uq_inputs_add(inputs, count, "normal", moments.data(), moments.size(), -infinity,
                             infinity);
}

void graft_uq_inputs_free(graft_uq_inputs *inputs) { delete inputs; }

graft_status graft_uq_model_alloc(graft_uq_model **model, graft_uq_group_fn evaluate, void *data,
                                  size_t inputs, size_t outputs, size_t width) {
  return guard([&] {
    hand_over("model", model, [&] {
      require("evaluate", evaluate);
      return checked_model({inputs, outputs, width,
                            [=](const graft_uq_group &group) { return evaluate(&group, data); }});
    });
  });
}

graft_status graft_uq_model_alloc_function(graft_uq_model **model, graft_uq_sample_fn evaluate,
                                           void *data, size_t inputs, size_t outputs) {
  return guard([&] {
    hand_over("model", model, [&] {
      require("evaluate", evaluate);
      return checked_model({inputs, outputs, 1, [=](const graft_uq_group &group) {
                              return evaluate(group.x, group.values, group.gradients, data);
                            }});
    });
  });
}

void graft_uq_model_free(graft_uq_model *model) { delete model; }

graft_status graft_uq_options_alloc(graft_uq_options **options) {
  return guard([&] { hand_over("options", options, [] { return graft_uq_options{}; }); });
}

graft_status graft_uq_options_set_method(graft_uq_options *options, const char *method) {
  return guard([&] { values(options).method = parse_method(&require("method", method)); });
}

graft_status graft_uq_options_set_degree(graft_uq_options *options, size_t degree) {
  return guard([&] { values(options).degree = checked_count("degree", degree, 1, max_degree); });
}

graft_status graft_uq_options_set_samples(graft_uq_options *options, size_t samples) {
  return guard([&] { values(options).samples = checked_count("samples", samples, 0); });
}

graft_status graft_uq_options_set_seed(graft_uq_options *options, uint64_t seed) {
  return guard([&] { values(options).seed = seed; });
}

graft_status graft_uq_options_set_validation_samples(graft_uq_options *options, size_t samples) {
  return guard([&] { values(options).validation_samples = checked_count("samples", samples, 0); });
}

graft_status graft_uq_options_set_quantile_samples(graft_uq_options *options, size_t samples) {
  return guard([&] { values(options).quantile_samples = checked_count("samples", samples, 2); });
}

graft_status graft_uq_options_set_replicates(graft_uq_options *options, size_t replicates) {
  return guard([&] { values(options).replicates = checked_count("replicates", replicates, 2); });
}

graft_status graft_uq_options_set_confidence(graft_uq_options *options, double confidence) {
  return guard([&] {
    if (!(confidence >= 0.5 && confidence <= 0.999999))
      throw Error(GRAFT_INVALID_ARGUMENT, "confidence is ", confidence,
                  ", expected 0.5 to 0.999999");
    values(options).confidence = confidence;
  });
}

graft_status graft_uq_options_set_indices(graft_uq_options *options, int is_wanted) {
  return guard([&] { values(options).has_indices = is_wanted != 0; });
}

void graft_uq_options_free(graft_uq_options *options) { delete options; }
