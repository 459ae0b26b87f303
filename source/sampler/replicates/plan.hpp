// All that a run of replicates is asked to do.
#pragma once

#include "sampler/replicates/replicate.hpp"
#include "sampler/result/result.hpp"

#include <functional>

namespace graft {

// The result that a cascade starts from.
struct EarlierRun {
  const Result *result;
  std::string name;                    // for messages
  std::vector<size_t> parameters;      // where its own lie among all
  std::vector<size_t> datasets;        // likewise
  bool has_same_stated_priors = false; // as a problem file's reader can tell for any release
};

struct RunPlan {
  const Devices &devices;
  Inversion inversion; // without a cascade
  SamplerOptions options;
  std::shared_ptr<const Communicator> ranks;
  const EarlierRun *earlier = nullptr;
  // Hears of each advance, and returns whether to stop. It may be empty.
  std::function<bool(const Replicate &)> report{};
};

} // namespace graft
