// One population, on the device that was chosen for it.
#pragma once

#include "core/communicator.hpp"
#include "model/inversion.hpp"
#include "sampler/sampler.hpp"
#include "sampler/split.hpp"

namespace graft {

struct Replicate {
  std::unique_ptr<Sampler> sampler;
  SamplerOptions options;
  size_t parameters;
  std::shared_ptr<const Communicator> ranks;
  bool is_on_gpu;
  bool has_spare_core;      // on which other work would not slow the run
  size_t default_max_steps; // of its move

  const Progress &progress() const { return sampler->progress(); }
  const char *device() const { return is_on_gpu ? "gpu" : "cpu"; }
  Split split() const { return {options.samples, ranks->size()}; }
  size_t local_size() const { return split().size(ranks->rank()); }

  // This rank's, with a row for each.
  std::vector<double> first_samples(size_t count) const;
  // All ranks call it. The whole population goes to each whose views are not empty.
  void gather_samples(Matrix samples, Matrix log_likelihood) const;
};

// How a run reaches the executors. The API implements it, and so chooses the devices.
class Devices {
public:
  virtual ~Devices() = default;

  virtual Replicate start(const Inversion &inversion, const SamplerOptions &options,
                          std::shared_ptr<const Communicator> ranks) const = 0;
  // Each row of values holds all parameters, and gives a row of the result.
  virtual void evaluate(const Part &part, UserModel::Quantity quantity, ConstMatrix values,
                        Matrix result) const = 0;
};

} // namespace graft
