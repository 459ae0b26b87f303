// The linker's --wrap also hands the shim the calls that GSL makes itself. In these routines their
// rounding decides the order and signs of the results, so all their calls stay in GSL. shim.mk
// reads the names from here.
#include "shim/binding.hpp"

#include <gsl/gsl_eigen.h>
#include <gsl/gsl_linalg.h>

// NOLINTBEGIN(bugprone-reserved-identifier)
#define KEPT(name, parameters, arguments)                                                          \
  extern "C" [[gnu::visibility("default")]] decltype(name) __wrap_##name;                          \
  extern "C" [[gnu::weak, gnu::visibility("default")]] decltype(name) __real_##name;               \
  int __wrap_##name parameters {                                                                   \
    return graft::shim::run_in_gsl(                                                                \
        graft::gsl::original_of([&] { return __real_##name arguments; }));                         \
  }
// NOLINTEND(bugprone-reserved-identifier)

using Matrix = gsl_matrix *;
using Vector = gsl_vector *;
using ComplexMatrix = gsl_matrix_complex *;
using ComplexVector = gsl_vector_complex *;

// clang-format off
KEPT(gsl_linalg_SV_decomp, (Matrix a, Matrix v, Vector s, Vector work), (a, v, s, work))
KEPT(gsl_linalg_SV_decomp_mod, (Matrix a, Matrix x, Matrix v, Vector s, Vector work),
     (a, x, v, s, work))
KEPT(gsl_linalg_QRPT_decomp, (Matrix a, Vector tau, gsl_permutation *p, int *sign, Vector norms),
     (a, tau, p, sign, norms))
KEPT(gsl_linalg_QRPT_decomp2,
     (const gsl_matrix *a, Matrix q, Matrix r, Vector tau, gsl_permutation *p, int *sign, Vector norms),
     (a, q, r, tau, p, sign, norms))

KEPT(gsl_eigen_symm, (Matrix a, Vector values, gsl_eigen_symm_workspace *work), (a, values, work))
KEPT(gsl_eigen_gensymm, (Matrix a, Matrix b, Vector values, gsl_eigen_gensymm_workspace *work),
     (a, b, values, work))
KEPT(gsl_eigen_gensymmv,
     (Matrix a, Matrix b, Vector values, Matrix vectors, gsl_eigen_gensymmv_workspace *work),
     (a, b, values, vectors, work))

KEPT(gsl_eigen_nonsymm, (Matrix a, ComplexVector values, gsl_eigen_nonsymm_workspace *work),
     (a, values, work))
KEPT(gsl_eigen_nonsymm_Z, (Matrix a, ComplexVector values, Matrix z, gsl_eigen_nonsymm_workspace *work),
     (a, values, z, work))
KEPT(gsl_eigen_nonsymmv,
     (Matrix a, ComplexVector values, ComplexMatrix vectors, gsl_eigen_nonsymmv_workspace *work),
     (a, values, vectors, work))
KEPT(gsl_eigen_nonsymmv_Z,
     (Matrix a, ComplexVector values, ComplexMatrix vectors, Matrix z, gsl_eigen_nonsymmv_workspace *work),
     (a, values, vectors, z, work))

KEPT(gsl_eigen_gen, (Matrix a, Matrix b, ComplexVector alpha, Vector beta, gsl_eigen_gen_workspace *work),
     (a, b, alpha, beta, work))
KEPT(gsl_eigen_gen_QZ,
     (Matrix a, Matrix b, ComplexVector alpha, Vector beta, Matrix q, Matrix z,
      gsl_eigen_gen_workspace *work),
     (a, b, alpha, beta, q, z, work))
KEPT(gsl_eigen_genv,
     (Matrix a, Matrix b, ComplexVector alpha, Vector beta, ComplexMatrix vectors,
      gsl_eigen_genv_workspace *work),
     (a, b, alpha, beta, vectors, work))
KEPT(gsl_eigen_genv_QZ,
     (Matrix a, Matrix b, ComplexVector alpha, Vector beta, ComplexMatrix vectors, Matrix q, Matrix z,
      gsl_eigen_genv_workspace *work),
     (a, b, alpha, beta, vectors, q, z, work))
// clang-format on
