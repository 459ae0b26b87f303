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
  bool is_split_dynamic = false;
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

// A stage whose samples are being moved.
struct OpenStage {
  Stage record{};                   // as of its last whole burst
  double log_mean_weight = 0;       // its share of the log evidence
  double accepted = 0;              // steps of each sample
  std::size_t burst = 0, taken = 0; // the steps of the burst under way, and those done
};

struct Progress {
  MoveKind move;
  std::vector<Stage> stages;
  double log_evidence = 0;       // of prior * likelihood^beta
  bool is_anchor_adrift = false; // the last stage's model error was not that of its own mean
  std::optional<OpenStage> open{};

  double beta() const { return stages.empty() ? 0 : stages.back().beta; }
  bool is_done() const { return beta() == 1; }
};

// All that the rest of a run depends on, besides the model, the prior and the options. Only the
// rows differ between ranks.
struct SamplerState {
  Progress progress;
  std::size_t non_finite = 0;                    // not yet in a stage's record
  std::vector<std::vector<double>> adaptation{}; // of the move, as the last stage ended
  std::vector<std::vector<double>> anchors{};
  std::vector<double> position{}; // the move's scalars, in an open stage
  // One for each of this rank's samples: its coordinates and log likelihood. In an open stage the
  // same as the moves began, its family's size and the move's arrays follow.
  std::size_t width = 0;
  std::vector<double> rows{};
};

// All ranks call the members that are not const together.
class Sampler {
public:
  virtual ~Sampler() = default;

  // Opens a stage, moves its samples, or closes it. Returns the number of steps, which is at most
  // most_steps unless the move cannot pause in a burst.
  virtual std::size_t advance(std::size_t most_steps) = 0;
  virtual const Progress &progress() const = 0;
  virtual bool is_at_limit() const = 0;
  // This rank's, between stages: to the host, with one row for each sample. Either may be empty.
  virtual void copy_samples(Matrix samples, Matrix log_likelihood) = 0;
  // Where a part's model error is evaluated; empty if it has none.
  virtual std::vector<double> anchor(std::size_t part) const = 0;
  // How many numbers a state's rows and adaptation have, over all ranks.
  virtual std::size_t state_size(bool in_open_stage) = 0;
  virtual SamplerState export_state() = 0;
  virtual void restore(const SamplerState &state) = 0;

  // To the end of a stage.
  void iterate() {
    do
      advance(SIZE_MAX);
    while (progress().open);
  }
};

} // namespace graft
