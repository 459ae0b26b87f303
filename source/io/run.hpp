// A whole problem, from its files or its checkpoint to its result.
#pragma once

#include "io/earlier_files.hpp"

#include <atomic>

namespace graft::io {

// Told on the root only, but for ending.
class Observer {
public:
  virtual ~Observer() = default;

  virtual void started(const graft_sampler & /*sampler*/, size_t /*replicate*/,
                       bool /*is_resumed*/) {}
  virtual void advanced(const graft_sampler & /*sampler*/) {}
  // failure is empty if it was written.
  virtual void checkpointed(double /*seconds*/, const std::string & /*failure*/) {}
  // All that is left is to write the last checkpoint or the result.
  virtual void ending() {}
};

struct Outcome {
  enum class Kind { written, found_finished, stopped } kind;
  std::string warning{}, prediction_failure{}; // as in Result
  bool could_go_on = false;                    // under its raised limit, with force
  std::optional<Result> result{};              // on the root, if it was written
};

// All ranks of the problem's options call it. Once stop is set on any, they checkpoint and return.
Outcome run(const Problem &problem, const Request &request, const std::atomic<bool> &stop,
            Observer &observer);

} // namespace graft::io
