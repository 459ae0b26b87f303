// What rmvnorm_chol and rmvnorm_chol_mzero share.
#pragma once

#include "api/arguments.hpp"
#include "api/guard.hpp"
#include "api/lease.hpp"
#include "api/legacy/code.hpp"
#include "api/routing.hpp"
#include "api/sampler/walk.hpp"

namespace graft::legacy {

// get_mean(rows) gives the mean's view.
template <class GetMean>
int draw(const char *label, const gsl_rng *r, GetMean get_mean, const gsl_matrix *chol,
         gsl_matrix *x) {
  // Not the view itself: GCC 12 drops the first value of a struct that a throwing call assigns.
  bool is_writable = false;
  const graft_status status = guard(label, [&] {
    const Matrix draws = view_of("x", x);
    is_writable = true;
    const DrawRequest request{checked_generator(r), get_mean(draws.rows),
                              view_of("chol", chol, draws.rows, draws.rows), draws};
    Lease(choose_device(gpu_is_faster::to_draw(draws.rows, draws.columns)))->draw(request);
  });
  if (status != GRAFT_SUCCESS && is_writable)
    gsl_matrix_set_all(x, not_a_number);
  return legacy_code(status);
}

} // namespace graft::legacy
