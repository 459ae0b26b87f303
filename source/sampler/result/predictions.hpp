// What the posterior predicts for a data set. The ranks share the work, which may be costly.
#pragma once

#include "sampler/replicates/replicate.hpp"

namespace graft {

struct Predictions {
  // All ranks call it. Only the root gives the samples, and only its members are set.
  Predictions(const Devices &devices, const Part &dataset, const Replicate &finished,
              ConstMatrix samples);

  // How many samples are predicted at once, if each gives size values.
  static std::size_t batch(std::size_t size);

  // Empty if there is nothing that can predict. A failure must not cost the samples, so it gives
  // NaN.
  std::vector<double> mean, sd;
  std::string failure;
};

} // namespace graft
