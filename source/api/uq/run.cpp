#include <graft/uq.h>

#include "api/device.hpp"
#include "api/guard.hpp"
#include "api/together.hpp"
#include "api/uq/handles.hpp"
#include "core/blas_threads.hpp"

using namespace graft;
using namespace graft::uq;

namespace {

struct Procedure {
  size_t (*cost)(size_t inputs, const StudySettings &settings);
  StudyResult (*run)(const BlackBox &model, const RandomInputs &inputs,
                     const StudySettings &settings, const Communicator &ranks);
};

Procedure procedure_of(StudyMethod method) {
  if (method == StudyMethod::tensor || method == StudyMethod::smolyak)
    return {projection_cost, project};
  if (method == StudyMethod::regression || method == StudyMethod::gradient_regression)
    return {regression_cost, regress};
  return {sampling_cost, sample};
}

const RandomInputs &list_of(const graft_uq_inputs *inputs) {
  if (require("inputs", inputs).list.empty())
    throw Error(GRAFT_INVALID_ARGUMENT, "no inputs have been added");
  return inputs->list;
}

// Ranks that differed in these would add up parts of different runs.
void require_same_study(const Communicator &ranks, const RandomInputs &inputs, size_t outputs,
                        const StudySettings &settings) {

  require_same(ranks, "method", settings.method);
  require_same(ranks, "degree", settings.degree);
  require_same(ranks, "samples", settings.samples);
  require_same(ranks, "seed", settings.seed);
  require_same(ranks, "validation_samples", settings.validation_samples.value_or(SIZE_MAX));
  require_same(ranks, "quantile_samples", settings.quantile_samples);
  require_same(ranks, "replicates", settings.replicates);
  require_same(ranks, "confidence", settings.confidence);
  require_same(ranks, "indices", settings.has_indices);
  require_same(ranks, "the number of outputs", outputs);
  RandomInputs roots = inputs;
  ranks.share(roots);
  if (roots != inputs)
    throw Error(GRAFT_INVALID_ARGUMENT, "the inputs are not the same as on rank 0");
}

graft_uq_result checked_result(StudyResult found, const StudySettings &settings) {
  Cpu cpu;
  const OwnedMatrix &statistics = found.statistics;
  if (const size_t at = find_non_finite(cpu, statistics.row(0), statistics.size());
      at < statistics.size())
    throw Error(GRAFT_NUMERICAL_FAILURE, "the statistics of output ", at % statistics.columns(),
                " overflow; rescale it");
  return {std::move(found), settings};
}

} // namespace

graft_status graft_uq_run(const graft_uq_model *model, const graft_uq_inputs *inputs,
                          const graft_uq_options *options, graft_uq_result **result) {
  return guard([&] {
    const graft_uq_options chosen = or_defaults(options);
    const Communicator &ranks = *chosen.ranks;
    hand_over_together(Ranks(chosen.ranks), "result", result, [&] {
      const BlackBox &box = require("model", model).box;
      const RandomInputs &list = list_of(inputs);
      if (list.size() != box.inputs)
        throw Error(GRAFT_SHAPE_MISMATCH, list.size(), " inputs were added, but the model has ",
                    box.inputs);
      require_same_study(ranks, list, box.outputs, chosen.values);
      if (ranks.size() > 1)
        limit_blas_threads(thread_share());
      return checked_result(procedure_of(chosen.values.method).run(box, list, chosen.values, ranks),
                            chosen.values);
    });
  });
}

graft_status graft_uq_cost(const graft_uq_inputs *inputs, const graft_uq_options *options,
                           size_t *evaluations) {
  return guard([&] {
    const StudySettings settings = or_defaults(options).values;
    require("evaluations", evaluations) =
        procedure_of(settings.method).cost(list_of(inputs).size(), settings);
  });
}

graft_status graft_uq_fit(const gsl_matrix *x, const gsl_matrix *values,
                          const gsl_matrix *gradients, const graft_uq_inputs *inputs,
                          const graft_uq_options *options, graft_uq_result **result) {
  return guard([&] {
    hand_over("result", result, [&] {
      const StudySettings settings = or_defaults(options).values;
      const RandomInputs &list = list_of(inputs);
      const ConstMatrix y = finite_view("values", view_of("values", values));
      const ConstMatrix points = finite_view("x", view_of("x", x, y.rows, list.size()));
      require_in_support(points, list, false);
      const ConstMatrix slopes =
          gradients == nullptr ? ConstMatrix()
                               : finite_view("gradients", view_of("gradients", gradients,
                                                                  y.rows * list.size(), y.columns));
      return checked_result(regress(points, y, slopes, list, settings.degree), settings);
    });
  });
}

void graft_uq_result_free(graft_uq_result *result) { delete result; }
