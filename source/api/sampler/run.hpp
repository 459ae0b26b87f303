// What libgraft_io needs beyond the C API, to save a run on its way and to resume it.
#pragma once

#include "api/sampler/handles.hpp"
#include "sampler/replicates/run.hpp"

namespace graft {

// As run_replicates. earlier may be null.
bool sample_replicates(const graft_model &model, const graft_prior &prior,
                       const graft_sampler_options &options, const EarlierRun *earlier,
                       Result &result, RunObserver &observer);

// As take_probe and change_since.
Probe probe_model(const graft_model &model, const Replicate &replicate);
std::string change_in_model(const graft_model &model, const Probe &probe);

} // namespace graft
