// What a run must keep when it resumes: every value of the problem, the numbers in its files, and
// a probe of users' models. Results and checkpoints store it as TOML.
#pragma once

#include "io/problem/problem.hpp"

#include <map>

namespace graft::io {

struct Identity {
  explicit Identity(const Problem &problem);
  // Throws if the text is no identity.
  explicit Identity(const std::string &text);
  std::string text() const;

  // What differs from an earlier run, in words, or "". Limits may rise. problem is this one's.
  std::string change_since(const Identity &earlier, const Problem &problem) const;
  // The same for another rank of this run, whose limits must be equal.
  std::string difference_from(const Identity &other, const Problem &problem) const;
  bool has_higher_limit_than(const Identity &earlier) const;

  std::map<std::string, std::string> facts;   // such as parameters[2].prior.sd
  std::int64_t max_stages = 0, max_steps = 0; // which is 0 if it is left to the move
  std::int64_t default_max_steps = 0;         // known once the move is
  Probe probe;

private:
  std::int64_t step_limit(const Identity &earlier) const {
    return max_steps != 0 ? max_steps : earlier.default_max_steps;
  }
};

} // namespace graft::io
