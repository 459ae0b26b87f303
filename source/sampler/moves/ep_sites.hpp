// Expectation propagation (Minka, 2001) for bounds. Each bounded parameter has a site: a Gaussian
// factor that stands in for its bounds, tuned so that it gives the same mean and variance as they
// would. Sites only steer the lines of the Gibbs move, so no error in them can bias a draw.
#pragma once

#include "distributions/marginal.hpp"

namespace graft {

// On the host. At y = x - centre, site i has the energy y (stiffness_i y / 2 + pull_i).
class EpSites {
public:
  explicit EpSites(Prior prior);

  const std::vector<double> &centre() const { return centre_; }
  const std::vector<double> &stiffness() const { return stiffness_; }
  const std::vector<double> &pull() const { return pull_; }
  size_t bounded() const { return bounded_; }

  // The parameters without bounds, then the others by how much of their precision is the site's.
  std::vector<size_t> order() const;

  // Takes the marginals of the Gaussian that the likelihood, the priors and the sites make, whose
  // mean becomes the centre.
  void observe(size_t i, double shift, double variance);
  // Whether those marginals were near what the bounds would give. Sites stay as they are.
  bool is_settled() const;
  void improve();

  std::vector<Matrix> state();

private:
  Prior prior_;
  size_t bounded_ = 0;
  std::vector<double> centre_, stiffness_, pull_, variance_;
  std::vector<double> wanted_mean_, wanted_variance_; // of y, with the bounds in the site's place
};

} // namespace graft
