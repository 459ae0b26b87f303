#pragma once

#include "api/sampler/handles.hpp"

namespace graft {

// Each log likelihood and log prior of the users' models in turn, at each row of values. A model's
// host function is preferred, since it gives the same on every node.
std::vector<double> score_user_models(const graft_model &model, ConstMatrix values);

} // namespace graft
