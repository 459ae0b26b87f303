// A whole problem, from its files or its checkpoint to its result.
#pragma once

#include "io/checkpoint/earlier_files.hpp"
#include "io/observer.hpp"

#include <atomic>

namespace graft::io {

struct RunEnd {
  enum class Kind { written, found_finished, stopped } kind;
  std::string warning{}, prediction_failure{}; // as in Result
  bool could_go_on = false;                    // under its raised limit, with force
  std::optional<StoredResult> result{};        // on the root, if it was written
};

// All ranks of the problem's options call it. Once stop is set on any, they checkpoint and return.
RunEnd run(const Problem &problem, const Request &request, const std::atomic<bool> &stop,
           Observer &observer);

} // namespace graft::io
