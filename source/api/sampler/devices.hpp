// Chooses where a sampler runs, and where a model is evaluated.
#pragma once

#include "api/sampler/handles.hpp"

namespace graft {

const Devices &chosen_devices();

// Checks the two against each other.
Inversion describe(const graft_model &model, const graft_prior &prior);

} // namespace graft
