// What the sampling wrappers and the device twin of metropolis_step share.
#pragma once

#include "api/arguments.hpp"
#include "sampler/chains/chain_driver.hpp"

#include <cstdlib>
#include <strings.h>

namespace graft {

inline Generator checked_generator(const gsl_rng *r) {
  const char *name = std::getenv("GRAFT_RNG");
  if (name == nullptr || *name == '\0' || strcasecmp(name, "philox") == 0)
    return {&require("r", r), false};
  if (strcasecmp(name, "gsl") == 0)
    return {&require("r", r), true};
  throw Error(GRAFT_INVALID_ARGUMENT, "GRAFT_RNG is \"", name, "\", expected philox or gsl");
}

// The caller adds the posterior.
inline WalkRequest checked_walk(const gsl_rng *r, const gsl_matrix *chol, double beta, int nsteps,
                                gsl_matrix *x, gsl_matrix *px) {
  if (!std::isfinite(beta))
    throw Error(GRAFT_NOT_FINITE, "beta is ", beta);
  if (nsteps < 0)
    throw Error(GRAFT_INVALID_ARGUMENT, "nsteps is ", nsteps, ", expected at least 0");
  const Matrix chains = view_of("x", x);
  return {checked_generator(r),
          view_of("chol", chol, chains.rows, chains.rows),
          static_cast<size_t>(nsteps),
          {chains, view_of("px", px, density_rows, chains.columns)},
          {},
          false};
}

class Counters {
public:
  Counters(size_t *naccept, size_t *nreject)
      : accepted_(require("naccept", naccept)), rejected_(require("nreject", nreject)) {}

  void add(const WalkRequest &request, size_t accepted) {
    accepted_ += accepted;
    rejected_ += request.steps * request.chains.x.columns - accepted;
  }

private:
  size_t &accepted_, &rejected_;
};

} // namespace graft
