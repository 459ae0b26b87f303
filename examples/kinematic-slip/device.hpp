// Evaluates batches on the GPU: a warp for each sample, and cuBLAS for the two products.
#pragma once

#include "physics.hpp"

#include <graft/plugin.h>

#include <memory>

namespace kinematic {

enum class Output { prediction, log_likelihood, gradient };

// Queues its work on the batch's stream, and throws std::runtime_error if CUDA fails.
class DeviceEvaluator {
public:
  // Copies the model to the current device.
  explicit DeviceEvaluator(const Model &on_host);
  ~DeviceEvaluator();

  void evaluate(Output output, const graft_batch &batch, double *result);

private:
  struct Resources;
  std::unique_ptr<Resources> resources_;
};

} // namespace kinematic
