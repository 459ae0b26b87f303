#include <graft/metropolis.h>

#include "api/guard.hpp"
#include "api/lease.hpp"
#include "api/sampler/walk.hpp"

using namespace graft;

graft_status graft_metropolis_step_device(const gsl_rng *r, const gsl_matrix *chol, double beta,
                                          int nsteps, graft_llk_post_device_fn llk_post, void *data,
                                          gsl_matrix *x, gsl_matrix *px, size_t *naccept,
                                          size_t *nreject, void *stream) {
  return guard([&] {
    WalkRequest request = checked_walk(r, chol, beta, nsteps, x, px);
    Counters counters(naccept, nreject);
    require("llk_post", llk_post);
    request.posterior = [&](Chains proposals, void *queue) {
      const gsl_matrix y = as_gsl(proposals.x);
      gsl_matrix py = as_gsl(proposals.density);
      return with_default_floating_point(llk_post, &y, beta, &py, data, queue) == 0;
    };
    counters.add(request, Lease(current_gpu(), stream)->walk(request));
  });
}
