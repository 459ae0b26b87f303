// GSL's routines, each described as a Call. They have the names that the linker's --wrap wants, and
// libgraft_gsl.so exports them under GSL's own.
#include "shim/dispatch.hpp"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_eigen.h>
#include <gsl/gsl_linalg.h>

using namespace graft;
using gsl::Call;
using gsl::CblasFlags;
using gsl::Routine;

namespace {

Matrix view(const gsl_matrix *m) { return {m->data, m->size1, m->size2, m->tda}; }
Matrix view(const gsl_vector *v) { return {v->data, v->size, 1, v->stride}; }
MatrixView<size_t> view(const gsl_permutation *p) { return as_row(p->data, p->size); }

CblasFlags ops(int op_a, int op_b = CblasNoTrans) { return {op_a, op_b}; }
CblasFlags in_triangle(int triangle, int op = CblasNoTrans, int diagonal = CblasNonUnit,
                       int side = CblasLeft) {
  return {op, CblasNoTrans, side, triangle, diagonal};
}

// Of a routine of gsl_linalg or gsl_eigen.
Call factoring(Routine routine, Matrix a, Matrix b, Matrix c, MatrixView<size_t> permutation = {},
               int *sign = nullptr) {
  return {routine, {}, 1, a, b, 0, c, permutation, sign};
}

template <class... Arguments>
int call_real(Routine routine, Arguments... arguments) {
  return reinterpret_cast<int (*)(Arguments...)>(shim::threshold_of(routine).real)(arguments...);
}

template <class Describe, class... Arguments>
[[gnu::noinline]] int dispatch(Describe describe, Arguments... arguments) {
  const Call call = describe(arguments...);
  const auto original = [&] { return call_real(call.routine, arguments...); };
  return shim::dispatch(call, gsl::original_of(original), __builtin_return_address(0));
}

// A small call costs a comparison and a jump, since the compiler drops the rest of its description.
template <class Describe, class... Arguments>
[[gnu::flatten]] int enter(Describe describe, Arguments... arguments) {
  const auto [routine, work] = [&] {
    const Call call = describe(arguments...);
    return std::pair(call.routine, call.shape().work());
  }();
  if (work < shim::threshold_of(routine).least_work.load(std::memory_order_acquire))
    return call_real(routine, arguments...);
  return dispatch(describe, arguments...);
}

} // namespace

#define UNBRACKETED(...) __VA_ARGS__
#define ENTRY(name, parameters, arguments, ...)                                                    \
  extern "C" [[gnu::visibility("default")]] decltype(name) __wrap_##name;                          \
  int __wrap_##name parameters {                                                                   \
    constexpr Routine routine = Routine::name;                                                     \
    return enter([] parameters { return __VA_ARGS__; }, UNBRACKETED arguments);                    \
  }

using Op = CBLAS_TRANSPOSE_t;
using Side = CBLAS_SIDE_t;
using Uplo = CBLAS_UPLO_t;
using Diag = CBLAS_DIAG_t;

// clang-format off
ENTRY(gsl_linalg_LU_decomp, (gsl_matrix *a, gsl_permutation *p, int *sign), (a, p, sign),
      factoring(routine, view(a), {}, view(a), view(p), sign))

ENTRY(gsl_linalg_LU_solve,
      (const gsl_matrix *lu, const gsl_permutation *p, const gsl_vector *b, gsl_vector *x),
      (lu, p, b, x),
      factoring(routine, view(lu), view(b), view(x), view(p)))

ENTRY(gsl_linalg_LU_svx, (const gsl_matrix *lu, const gsl_permutation *p, gsl_vector *x), (lu, p, x),
      factoring(routine, view(lu), view(x), view(x), view(p)))

ENTRY(gsl_linalg_LU_invert, (const gsl_matrix *lu, const gsl_permutation *p, gsl_matrix *inverse),
      (lu, p, inverse),
      factoring(routine, view(lu), {}, view(inverse), view(p)))

ENTRY(gsl_linalg_cholesky_decomp, (gsl_matrix *a), (a), factoring(routine, view(a), {}, view(a)))
ENTRY(gsl_linalg_cholesky_decomp1, (gsl_matrix *a), (a), factoring(routine, view(a), {}, view(a)))
ENTRY(gsl_linalg_cholesky_invert, (gsl_matrix *a), (a), factoring(routine, view(a), {}, view(a)))

ENTRY(gsl_linalg_cholesky_solve, (const gsl_matrix *lower, const gsl_vector *b, gsl_vector *x),
      (lower, b, x),
      factoring(routine, view(lower), view(b), view(x)))

ENTRY(gsl_eigen_symmv,
      (gsl_matrix *a, gsl_vector *values, gsl_matrix *vectors,
       [[maybe_unused]] gsl_eigen_symmv_workspace *work),
      (a, values, vectors, work),
      factoring(routine, view(a), view(values), view(vectors)))

ENTRY(gsl_blas_dgemv,
      (Op op, double alpha, const gsl_matrix *a, const gsl_vector *x, double beta, gsl_vector *y),
      (op, alpha, a, x, beta, y),
      Call{routine, ops(op), alpha, view(a), view(x), beta, view(y)})

ENTRY(gsl_blas_dsymv,
      (Uplo uplo, double alpha, const gsl_matrix *a, const gsl_vector *x, double beta, gsl_vector *y),
      (uplo, alpha, a, x, beta, y),
      Call{routine, in_triangle(uplo), alpha, view(a), view(x), beta, view(y)})

ENTRY(gsl_blas_dtrmv, (Uplo uplo, Op op, Diag diag, const gsl_matrix *a, gsl_vector *x),
      (uplo, op, diag, a, x),
      Call{routine, in_triangle(uplo, op, diag), 1, view(a), {}, 0, view(x)})

ENTRY(gsl_blas_dtrsv, (Uplo uplo, Op op, Diag diag, const gsl_matrix *a, gsl_vector *x),
      (uplo, op, diag, a, x),
      Call{routine, in_triangle(uplo, op, diag), 1, view(a), {}, 0, view(x)})

ENTRY(gsl_blas_dger, (double alpha, const gsl_vector *x, const gsl_vector *y, gsl_matrix *a),
      (alpha, x, y, a),
      Call{routine, ops(CblasNoTrans, CblasTrans), alpha, view(x), view(y), 1, view(a)})

ENTRY(gsl_blas_dsyr, (Uplo uplo, double alpha, const gsl_vector *x, gsl_matrix *a),
      (uplo, alpha, x, a),
      Call{routine, in_triangle(uplo), alpha, view(x), {}, 1, view(a)})

ENTRY(gsl_blas_dsyr2,
      (Uplo uplo, double alpha, const gsl_vector *x, const gsl_vector *y, gsl_matrix *a),
      (uplo, alpha, x, y, a),
      Call{routine, in_triangle(uplo), alpha, view(x), view(y), 1, view(a)})

ENTRY(gsl_blas_dgemm,
      (Op op_a, Op op_b, double alpha, const gsl_matrix *a, const gsl_matrix *b, double beta,
       gsl_matrix *c),
      (op_a, op_b, alpha, a, b, beta, c),
      Call{routine, ops(op_a, op_b), alpha, view(a), view(b), beta, view(c)})

ENTRY(gsl_blas_dsymm,
      (Side side, Uplo uplo, double alpha, const gsl_matrix *a, const gsl_matrix *b, double beta,
       gsl_matrix *c),
      (side, uplo, alpha, a, b, beta, c),
      Call{routine, in_triangle(uplo, CblasNoTrans, CblasNonUnit, side), alpha, view(a), view(b),
           beta, view(c)})

ENTRY(gsl_blas_dtrmm,
      (Side side, Uplo uplo, Op op, Diag diag, double alpha, const gsl_matrix *a, gsl_matrix *b),
      (side, uplo, op, diag, alpha, a, b),
      Call{routine, in_triangle(uplo, op, diag, side), alpha, view(a), {}, 0, view(b)})

ENTRY(gsl_blas_dtrsm,
      (Side side, Uplo uplo, Op op, Diag diag, double alpha, const gsl_matrix *a, gsl_matrix *b),
      (side, uplo, op, diag, alpha, a, b),
      Call{routine, in_triangle(uplo, op, diag, side), alpha, view(a), {}, 0, view(b)})

ENTRY(gsl_blas_dsyrk,
      (Uplo uplo, Op op, double alpha, const gsl_matrix *a, double beta, gsl_matrix *c),
      (uplo, op, alpha, a, beta, c),
      Call{routine, in_triangle(uplo, op), alpha, view(a), {}, beta, view(c)})

ENTRY(gsl_blas_dsyr2k,
      (Uplo uplo, Op op, double alpha, const gsl_matrix *a, const gsl_matrix *b, double beta,
       gsl_matrix *c),
      (uplo, op, alpha, a, b, beta, c),
      Call{routine, in_triangle(uplo, op), alpha, view(a), view(b), beta, view(c)})
// clang-format on
