// The figures that describe a posterior and its data fit to a reader.
#pragma once

#include "sampler/result/result.hpp"

namespace graft {

// Over all replicates. The result must have its R-hats.
graft_parameter_summary summarise_parameter(const Result &result, size_t parameter);

struct PooledPrediction {
  double mean, sd;
};

// Of one observation, over all replicates.
PooledPrediction pool_prediction(const Fit &fit, size_t replicates, size_t observation);

graft_fit_summary summarise_fit(const Result &result, const Fit &fit);

// What a reader should know of a result that has its other diagnostics.
std::vector<std::string> list_warnings(const Result &result);

} // namespace graft
