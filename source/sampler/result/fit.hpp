// How one replicate's posterior fits a data set.
#pragma once

#include "sampler/result/predictions.hpp"
#include "sampler/result/result.hpp"

namespace graft {

// Adds the rows of a replicate, counted from 0. The anchor is empty without a model error.
void extend_fit(Fit &fit, size_t replicate, const Part &dataset, const Predictions &predicted,
                ConstMatrix samples, const std::vector<double> &anchor);

} // namespace graft
