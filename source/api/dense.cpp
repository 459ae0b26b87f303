#include <graft/dense.h>

#include "api/dense_arguments.hpp"
#include "api/dense_routing.hpp"

using namespace graft;

namespace {

void solve_on_device(const System &system, void *stream) {
  const size_t n = system.size();
  const DenseLease gpu(current_gpu(), n * n, stream);
  gpu->solve(system, Blocks(n, gpu->look(system.a)), Place::device);
}

} // namespace

graft_status graft_solve(const gsl_matrix *a, const gsl_vector *b, gsl_vector *x) {
  return guard([&] { solve_from_host(system_of(a, b, x)); });
}

graft_status graft_solve_many(const gsl_matrix *a, const gsl_matrix *b, gsl_matrix *x) {
  return guard([&] { solve_from_host(system_of(a, b, x)); });
}

graft_status graft_solve_device(const gsl_matrix *a, const gsl_matrix *b, gsl_matrix *x,
                                void *stream) {
  return guard([&] { solve_on_device(system_of(a, b, x), stream); });
}

graft_status graft_invert(const gsl_matrix *a, gsl_matrix *inverse) {
  return guard([&] { solve_from_host(system_of(a, inverse)); });
}

graft_status graft_invert_device(const gsl_matrix *a, gsl_matrix *inverse, void *stream) {
  return guard([&] { solve_on_device(system_of(a, inverse), stream); });
}
