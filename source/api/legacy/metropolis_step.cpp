#include <graft/legacy.h>

#include "api/guard.hpp"
#include "api/lease.hpp"
#include "api/legacy/code.hpp"
#include "api/routing.hpp"
#include "api/sampler/walk.hpp"

using namespace graft;

int metropolis_step(const gsl_rng *r, const gsl_matrix *chol, double beta, int nsteps,
                    llk_post_fn llk_post, void *data, gsl_matrix *x, gsl_matrix *px,
                    size_t *naccept, size_t *nreject) {
  return legacy_code(guard("metropolis_step", [&] {
    WalkRequest request = checked_walk(r, chol, beta, nsteps, x, px);
    Counters counters(naccept, nreject);
    require("llk_post", llk_post);
    request.posterior_is_on_host = true;
    request.posterior = [&](Chains proposals, void * /*stream*/) {
      const gsl_matrix y = as_gsl(proposals.x);
      gsl_matrix py = as_gsl(proposals.density);
      return with_default_floating_point(llk_post, &y, beta, &py, data) == 0;
    };
    const Lease engine(choose_device(gpu_is_faster::to_draw(x->size1, x->size2)));
    counters.add(request, engine->walk(request));
  }));
}
