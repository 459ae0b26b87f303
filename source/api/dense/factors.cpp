#include <graft/dense.h>

#include "api/dense/arguments.hpp"
#include "api/dense/routing.hpp"
#include "dense/host/solver.hpp"

#include <optional>

using namespace graft;

struct graft_factors {
  Device device = cpu_device;
  MemorySpace place = MemorySpace::host; // of the matrix that was given
  std::unique_ptr<KeptFactors> kept;
  std::optional<SparseLu> sparse; // a fast path for solves
  FactorQuality voucher;          // of that
};

namespace {

graft_factors factor_from_host(ConstMatrix a, Factorisation method) {
  const size_t n = a.rows;
  const bool may_use_cpu = choose_device(false) == cpu_device;
  const DenseLease cpu(cpu_device, n * n);
  const Pattern pattern = method == Factorisation::lu ? cpu->look(a) : Pattern();
  const Blocks blocks(n, pattern);
  graft_factors factors;
  if (may_use_cpu && pattern.rows != 0 && !factors.sparse.emplace().factor(a, pattern, false))
    factors.sparse.reset();
  if (factors.sparse)
    factors.voucher = ErrorEstimator().vouch(*factors.sparse, n);
  const auto factor = [&](const DenseLease &solver) {
    factors.kept = solver->factor(a, blocks, method, MemorySpace::host);
    factors.device = solver.device();
  };
  if (!try_on_gpu(gpu_is_faster_for(blocks.equivalent_size(), false), n * n, factor))
    factor(cpu);
  return factors;
}

graft_factors factor_on_device(ConstMatrix a, Factorisation method, void *stream) {
  const DenseLease gpu(current_gpu(), a.rows * a.rows, stream);
  const Blocks blocks(a.rows, method == Factorisation::lu ? gpu->look(a) : Pattern());
  return {gpu.device(),
          MemorySpace::device,
          gpu->factor(a, blocks, method, MemorySpace::device),
          {},
          {}};
}

template <class Factor, class... Arguments>
graft_status make_factors(const gsl_matrix *a, graft_factors **factors, Factor factor,
                          Arguments... arguments) {
  return guard([&] {
    hand_over("factors", factors, [&] { return factor(square_view("a", a), arguments...); });
  });
}

DenseLease solver_of(const graft_factors &factors, void *stream = nullptr) {
  if (factors.device != cpu_device)
    gpu_platform()->select_device(factors.device);
  return {factors.device, factors.kept->size < 1024 ? 0 : factors.kept->size * factors.kept->size,
          stream};
}

template <class Side>
graft_status solve_host_sides(const graft_factors *factors, const Side *b, const Side *x) {
  return guard([&] {
    const System sides = sides_of(require("factors", factors).kept->size, b, x);
    if (!factors->sparse ||
        !DenseLease(cpu_device, 0)
             .host()
             .try_factors(*factors->sparse, sides.b, sides.x, &factors->voucher))
      solver_of(*factors)->solve(*factors->kept, sides.b, sides.x, MemorySpace::host);
  });
}

} // namespace

graft_status graft_factor_lu(const gsl_matrix *a, graft_factors **factors) {
  return make_factors(a, factors, factor_from_host, Factorisation::lu);
}

graft_status graft_factor_cholesky(const gsl_matrix *a, graft_factors **factors) {
  return make_factors(a, factors, factor_from_host, Factorisation::cholesky);
}

graft_status graft_factor_lu_device(const gsl_matrix *a, graft_factors **factors, void *stream) {
  return make_factors(a, factors, factor_on_device, Factorisation::lu, stream);
}

graft_status graft_factor_cholesky_device(const gsl_matrix *a, graft_factors **factors,
                                          void *stream) {
  return make_factors(a, factors, factor_on_device, Factorisation::cholesky, stream);
}

void graft_factors_free(graft_factors *factors) { delete factors; }

graft_status graft_factors_solve(const graft_factors *factors, const gsl_vector *b, gsl_vector *x) {
  return solve_host_sides(factors, b, x);
}

graft_status graft_factors_solve_many(const graft_factors *factors, const gsl_matrix *b,
                                      gsl_matrix *x) {
  return solve_host_sides(factors, b, x);
}

graft_status graft_factors_solve_device(const graft_factors *factors, const gsl_matrix *b,
                                        gsl_matrix *x, void *stream) {
  return guard([&] {
    const System sides = sides_of(require("factors", factors).kept->size, b, x);
    if (factors->place != MemorySpace::device)
      throw Error(GRAFT_INVALID_ARGUMENT, "the factors are not from a _device function");
    if (const Device current = current_gpu(); current != factors->device)
      throw Error(GRAFT_INVALID_ARGUMENT, "the factors are on GPU ", factors->device,
                  ", but the current GPU is ", current);
    solver_of(*factors, stream)->solve(*factors->kept, sides.b, sides.x, MemorySpace::device);
  });
}

graft_status graft_factors_log_det(const graft_factors *factors, double *log_det, int *sign) {
  return guard([&] {
    require("factors", factors);
    require("log_det", log_det);
    const Determinant found = solver_of(*factors)->find_determinant(*factors->kept);
    *log_det = found.logarithm;
    if (sign != nullptr)
      *sign = found.sign;
    check_error(found.relative_error(), "the determinant's logarithm");
  });
}

graft_status graft_factors_condition(const graft_factors *factors, double *condition) {
  return guard([&] {
    require("factors", factors);
    require("condition", condition) = solver_of(*factors)->estimate_condition(*factors->kept);
  });
}

graft_status graft_factors_lower(const graft_factors *factors, gsl_matrix *lower) {
  return guard([&] {
    const KeptFactors &kept = *require("factors", factors).kept;
    if (kept.method != Factorisation::cholesky)
      throw Error(GRAFT_INVALID_ARGUMENT, "the factors are LU's, not Cholesky's");
    solver_of(*factors)->copy_lower(kept, view_of("lower", lower, kept.size, kept.size));
  });
}
