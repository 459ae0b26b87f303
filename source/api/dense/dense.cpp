#include <graft/dense.h>

#include "api/dense/arguments.hpp"
#include "api/dense/routing.hpp"
#include "api/routing.hpp"
#include "dense/products/products.hpp"

using namespace graft;

namespace {

void solve_on_device(const System &system, void *stream) {
  const size_t n = system.size();
  const DenseLease gpu(current_gpu(), n * n, stream);
  gpu->solve(system, Blocks(n, gpu->look(system.a)), MemorySpace::device);
}

void pseudo_invert(const gsl_matrix *a, double cutoff, gsl_matrix *inverse, size_t *rank,
                   Where where) {
  const System system = system_of(a, inverse);
  if (!(cutoff >= 0 && cutoff < 1))
    throw Error(GRAFT_INVALID_ARGUMENT, "the cut-off is ", cutoff,
                ", expected at least 0 and less than 1");
  const Lease engine(where.place == MemorySpace::device
                         ? current_gpu()
                         : choose_device(gpu_is_faster::to_diagonalise(system.size())),
                     where.stream);
  size_t unused = 0;
  engine->products().pseudo_invert(system.a, cutoff, system.x, rank != nullptr ? *rank : unused,
                                   thread_share());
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

graft_status graft_pseudo_invert(const gsl_matrix *a, double cutoff, gsl_matrix *inverse,
                                 size_t *rank) {
  return guard([&] { pseudo_invert(a, cutoff, inverse, rank, {}); });
}

graft_status graft_pseudo_invert_device(const gsl_matrix *a, double cutoff, gsl_matrix *inverse,
                                        size_t *rank, void *stream) {
  return guard([&] { pseudo_invert(a, cutoff, inverse, rank, {MemorySpace::device, stream}); });
}
