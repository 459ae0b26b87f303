// The legacy sampling wrappers from host memory, on each device. The sizes at which auto turns to
// the GPU come from this table.
#include "bench.hpp"

#include <graft/device.h>
#include <graft/legacy.h>

#include <gsl/gsl_statistics_double.h>

#include <cmath>
#include <cstdio>
#include <vector>

namespace {

std::vector<const char *> devices{"cpu"};

void compare(const char *name, size_t size, const std::function<int()> &call) {
  std::printf("%-16s %8zu", name, size);
  for (const char *device : devices) {
    graft_set_device(device);
    const auto run = [&] {
      const int code = call();
      bench::require(code == 0, graft_last_error());
    };
    std::printf(" %10.3f", 1e3 * bench::median_seconds(
                                     7, [] {}, run));
  }
  std::printf("\n");
}

int standard_normal(const gsl_matrix *y, double /*beta*/, gsl_matrix *py, void * /*data*/) {
  gsl_matrix_set_zero(py);
  for (size_t i = 0; i < y->size1; ++i)
    for (size_t j = 0; j < y->size2; ++j)
      py->data[j] -= y->data[i * y->tda + j] * y->data[i * y->tda + j] / 2;
  return 0;
}

// Ten steps that start from the target, and so must keep its unit variance.
void compare_samplers(size_t chains, const gsl_rng *r) {
  constexpr size_t n = 32;
  gsl_matrix *chol = matrix_alloc_pinned(n, n);
  gsl_matrix *x = matrix_alloc_pinned(n, chains);
  gsl_matrix *px = matrix_alloc_pinned(3, chains);
  const auto require_unit_variance = [&] {
    const double variance = gsl_stats_variance(x->data, 1, n * chains);
    bench::require(std::abs(variance - 1) < 8 / std::sqrt(n * chains), "the variance");
  };
  gsl_matrix_set_identity(chol);
  compare("rmvnorm_chol", n * chains, [&] { return rmvnorm_chol_mzero(r, chol, x); });
  require_unit_variance();

  gsl_matrix_scale(chol, 0.4);
  standard_normal(x, 1, px, nullptr);
  size_t accepted = 0;
  size_t rejected = 0;
  compare("metropolis_step", n * chains, [&] {
    return metropolis_step(r, chol, 1, 10, standard_normal, nullptr, x, px, &accepted, &rejected);
  });
  require_unit_variance();
  for (gsl_matrix *matrix : {chol, x, px})
    matrix_free_pinned(matrix);
}

} // namespace

int main() {
  bench::introduce("The sampling wrappers; size is parameters x chains with 32 parameters");
  std::printf("%-16s %8s %10s %10s\n", "call", "size", "CPU ms", "GPU ms");
  if (bench::has_gpu())
    devices.push_back("gpu");
  gsl_rng *r = gsl_rng_alloc(gsl_rng_mt19937);
  for (const size_t chains : {32, 128, 512, 8192})
    compare_samplers(chains, r);
  gsl_rng_free(r);
}
