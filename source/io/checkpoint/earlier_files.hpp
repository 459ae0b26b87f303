// What the files of earlier runs mean for this one. The root alone looks at them.
#pragma once

#include "io/checkpoint/checkpoint.hpp"
#include "io/checkpoint/identity.hpp"
#include "io/result/result_file.hpp"

namespace graft::io {

struct Request {
  // A symbolic link is followed, so that the checkpoints too lie on the disk that it leads to.
  Request(const std::string &path, bool force, bool resume);

  std::string output;
  bool force, resume;

  std::string checkpoint() const { return output + ".checkpoint"; }
  // Taken just before max_stages or max_steps first cut the run short.
  std::string limit_checkpoint() const { return output + ".limit.checkpoint"; }
};

// With neither a verdict nor a checkpoint, the run starts afresh.
struct EarlierFiles {
  // Refuses to lose an input, to lose another file without force, and to resume a problem that has
  // changed or a result that cannot be read. It writes nothing.
  EarlierFiles(const Request &request, const Identity &identity, const Problem &problem);

  std::optional<StoredVerdict> finished;
  std::optional<Checkpoint> checkpoint;
  bool may_replace;
  bool is_limit_raised = false; // so that the run can go back to where that limit stopped it
};

} // namespace graft::io
