// The sampler as its callers see it, whichever executor it runs on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace graft {

struct SamplerOptions {
  std::size_t samples = 8192; // over all ranks
  std::uint64_t seed = 1;
  std::uint32_t replicate = 0;
  std::size_t steps = 0; // 0 adapts
  std::size_t max_steps = 20000;
};

struct Stage {
  double beta;
  double effective_samples;
  std::size_t steps;
  double acceptance;
  double correlation;
  std::size_t non_finite;
  double seconds;
};

struct Progress {
  std::vector<Stage> stages;
  double log_evidence = 0; // of prior * likelihood^beta
  double scale = 0;        // of the proposal, relative to the population

  double beta() const { return stages.empty() ? 0 : stages.back().beta; }
  bool is_done() const { return beta() == 1; }
};

// All that the next stage depends on, besides the model, the prior and the options.
struct SamplerState {
  Progress progress;
  std::vector<double> factor;  // parameters x parameters
  std::vector<double> samples; // parameters x samples
  std::vector<double> log_likelihood;
  std::size_t non_finite = 0; // not yet in a stage's record
};

class Sampler {
public:
  virtual ~Sampler() = default;

  virtual void iterate() = 0;
  virtual const Progress &progress() const = 0;
  virtual SamplerState export_state() = 0;
  virtual void restore(const SamplerState &state) = 0;
};

} // namespace graft
