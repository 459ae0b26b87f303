// What a run tells whoever shows its progress.
#pragma once

#include <graft/sampler.h>

#include <string>

namespace graft::io {

// Every rank's is told.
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

} // namespace graft::io
