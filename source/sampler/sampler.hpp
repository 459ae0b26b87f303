// The sampler as its callers see it, whichever executor it runs on.
#pragma once

#include <graft/view.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace graft {

enum class MoveKind { metropolis, pcn, hmc, gibbs };

struct SamplerOptions {
  std::size_t samples = 8192; // over all ranks
  std::uint64_t seed = 1;
  std::uint32_t replicate = 0;
  std::optional<MoveKind> move;         // or else the best that the model allows
  std::size_t steps = 0;                // 0 adapts
  std::optional<std::size_t> max_steps; // or else the move's own limit
  std::size_t max_stages = 10000;
  int threads = 1;
  bool skips_first_likelihoods = false; // for one that will be restored, or only draws the prior
};

struct Stage {
  double beta;
  double effective_samples;
  std::size_t steps;
  double acceptance;
  double correlation;
  double drift;
  std::size_t non_finite;
  double seconds;
  double evaluations; // of the likelihood or its gradient, for each sample
};

struct Progress {
  MoveKind move;
  std::vector<Stage> stages;
  double log_evidence = 0;       // of prior * likelihood^beta
  bool is_anchor_adrift = false; // the last stage's model error was not that of its own mean

  double beta() const { return stages.empty() ? 0 : stages.back().beta; }
  bool is_done() const { return beta() == 1; }
};

// All that the next stage depends on, besides the model, the prior and the options.
struct SamplerState {
  Progress progress;
  std::vector<std::vector<double>> adaptation; // of the move
  std::vector<double> samples;                 // parameters x samples
  std::vector<double> log_likelihood;
  std::size_t non_finite = 0; // not yet in a stage's record
  std::vector<std::vector<double>> anchors{};
};

class Sampler {
public:
  virtual ~Sampler() = default;

  virtual void iterate() = 0;
  virtual const Progress &progress() const = 0;
  // To the host, with one row for each sample. Either may be empty.
  virtual void copy_samples(Matrix samples, Matrix log_likelihood) = 0;
  // Where a part's model error is evaluated; empty if it has none.
  virtual std::vector<double> anchor(std::size_t part) const = 0;
  virtual SamplerState export_state() = 0;
  virtual void restore(const SamplerState &state) = 0;
};

} // namespace graft
