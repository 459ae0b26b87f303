// The three kinds of method. A cost is the number of the model's evaluations; it refuses what the
// method cannot do. All ranks call the others, inside together().
#pragma once

#include "uq/black_box.hpp"
#include "uq/study.hpp"

namespace graft::uq {

size_t projection_cost(size_t inputs, const StudySettings &settings);
StudyResult project(const BlackBox &model, const RandomInputs &inputs,
                    const StudySettings &settings, const Communicator &ranks);

size_t regression_cost(size_t inputs, const StudySettings &settings);
StudyResult regress(const BlackBox &model, const RandomInputs &inputs,
                    const StudySettings &settings, const Communicator &ranks);
// On given samples, in one process. Gradients are (samples * inputs) x outputs, or empty.
StudyResult regress(ConstMatrix x, ConstMatrix values, ConstMatrix gradients,
                    const RandomInputs &inputs, size_t degree);

size_t sampling_cost(size_t inputs, const StudySettings &settings);
StudyResult sample(const BlackBox &model, const RandomInputs &inputs, const StudySettings &settings,
                   const Communicator &ranks);
// Sampling keeps its values, for quantiles, up to this many.
constexpr size_t max_kept_values = size_t{1} << 23;

} // namespace graft::uq
