// What a run tells whoever shows its progress.
#pragma once

#include "sampler/replicates/replicate.hpp"

#include <string>

namespace graft::io {

// Every rank's is told, except that only the root's hears of every checkpoint.
class Observer {
public:
  virtual ~Observer() = default;

  virtual void started(const Replicate & /*replicate*/, bool /*is_resumed*/) {}
  virtual void advanced(const Replicate & /*replicate*/) {}
  // The seconds are those that the run has lost. One that is not written has a failure, unless it
  // was abandoned.
  virtual void checkpointed(double /*seconds*/, bool /*is_written*/,
                            const std::string & /*failure*/) {}
  // All that is left is to write the last checkpoint or the result.
  virtual void ending() {}
};

} // namespace graft::io
