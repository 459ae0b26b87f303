// No file shows a change to a user's code, or to what that code reads. Its values at a few points
// do.
#pragma once

#include "io/problem/problem.hpp"

namespace graft::io {

struct Probe {
  Probe() = default;
  // At the first of this rank's samples, between stages. It is empty without a user's model, or if
  // that does not repeat itself.
  Probe(const Problem &problem, const graft_sampler &sampler);

  // How the models now differ, in words, or "".
  std::string change_in(const graft_model &model) const;

  std::vector<double> points, scores;
};

} // namespace graft::io
