#include "host_peers.hpp"

#include "bench.hpp"
#include "timing.hpp"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_linalg.h>

#include <algorithm>
#include <cmath>

extern "C" {
void dgesv_(const int *n, const int *nrhs, double *a, const int *lda, int *pivots, double *b,
            const int *ldb, int *info);
void dgetrf_(const int *m, const int *n, double *a, const int *lda, int *pivots, int *info);
void dgetrs_(const char *trans, const int *n, const int *nrhs, const double *a, const int *lda,
             const int *pivots, double *b, const int *ldb, int *info, std::size_t);
// Null unless the BLAS in use has them.
__attribute__((weak)) int openblas_get_num_threads();
__attribute__((weak)) void openblas_set_num_threads(int threads);
}

namespace bench {
namespace {

void set_blas_threads(int threads) {
  if (openblas_set_num_threads != nullptr)
    openblas_set_num_threads(threads);
}

} // namespace

int blas_threads() { return openblas_get_num_threads != nullptr ? openblas_get_num_threads() : 0; }

double time_dgesv(const Systems &systems, Values &x, int threads) {
  const Values columns = transpose(systems.a, systems.n);
  const Values b = x;
  const size_t per_system = b.size() / systems.count;
  const auto n = static_cast<int>(systems.n);
  const auto sides = static_cast<int>(per_system / systems.n);
  Values lu;
  std::vector<int> pivots(n);
  int info = 0;
  const auto restore = [&] {
    lu = columns;
    x = b;
  };
  const int usual_threads = blas_threads();
  set_blas_threads(threads);
  const double seconds = seconds_per_call(systems.count, restore, [&](size_t k) {
    double *a = &lu[k * n * n];
    if (threads == 1) {
      dgesv_(&n, &sides, a, &n, pivots.data(), &x[k * per_system], &n, &info);
    } else { // Some versions of OpenBLAS keep dgesv on one thread if there is one right-hand side.
      dgetrf_(&n, &n, a, &n, pivots.data(), &info);
      if (info == 0)
        dgetrs_("N", &n, &sides, a, &n, pivots.data(), &x[k * per_system], &n, &info, 1);
    }
    if (info != 0)
      require(false, "dgesv's info");
  });
  set_blas_threads(usual_threads);
  return seconds;
}

double time_checked_dgesv(const Systems &systems, int threads) {
  Values x = systems.b;
  const double seconds = time_dgesv(systems, x, threads);
  require_solutions(systems, x, "dgesv");
  return seconds;
}

GslRoutines::GslRoutines(size_t n)
    : n_(n), lu_(n * n), product_(n), order_(gsl_permutation_alloc(n), gsl_permutation_free) {}

void GslRoutines::factor(const double *a) {
  std::copy_n(a, lu_.size(), lu_.data());
  gsl_matrix lu = gsl_matrix_view_array(lu_.data(), n_, n_).matrix;
  int sign = 0;
  gsl_linalg_LU_decomp(&lu, order_.get(), &sign);
}

bool GslRoutines::solve(const double *a, const double *b, double *x) {
  const gsl_matrix matrix = gsl_matrix_const_view_array(a, n_, n_).matrix;
  const gsl_matrix lu = gsl_matrix_view_array(lu_.data(), n_, n_).matrix;
  const gsl_vector right_side = gsl_vector_const_view_array(b, n_).vector;
  gsl_vector solution = gsl_vector_view_array(x, n_).vector;
  gsl_vector product = gsl_vector_view_array(product_.data(), n_).vector;
  factor(a);
  gsl_linalg_LU_solve(&lu, order_.get(), &right_side, &solution);
  gsl_blas_dgemv(CblasNoTrans, 1, &matrix, &solution, 0, &product);
  return std::equal(product_.begin(), product_.end(), b, [](double found, double wanted) {
    return std::abs(found - wanted) <= 1e-6 * (wanted != 0 ? std::abs(wanted) : 1);
  });
}

void GslRoutines::invert(const double *a, double *inverse) {
  const gsl_matrix lu = gsl_matrix_view_array(lu_.data(), n_, n_).matrix;
  gsl_matrix result = gsl_matrix_view_array(inverse, n_, n_).matrix;
  factor(a);
  gsl_linalg_LU_invert(&lu, order_.get(), &result);
}

} // namespace bench
