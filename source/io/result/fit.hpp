// What a result keeps of a data set: its data, and how the posterior fits them.
#pragma once

#include "io/problem/problem.hpp"

namespace graft::io {

// Any array may be empty.
struct Fit {
  std::string name;
  std::vector<double> observed{}, noise_sd{}; // as in Dataset
  std::string noise_scale{};

  // These have one row for each replicate.
  std::vector<double> mean{}, sd{};               // of the predictions
  std::vector<double> chi_squared{};              // of their mean, without the noise scale
  std::vector<double> anchor{}, model_error_sd{}; // of the model error

  // Adds the rows of a replicate, counted from 0, from its sampler and its samples. Returns why its
  // predictions failed, or "".
  std::string add_replicate(const Problem &problem, std::size_t dataset, std::size_t replicate,
                            const graft_sampler *finished, const gsl_matrix &samples);
};

} // namespace graft::io
