// A call of GSL as the shim describes it to libgraft, and the table of the routines.
#pragma once

#include <graft/view.hpp>

#include <gsl/gsl_cblas.h>

#include <array>
#include <cstddef>

// Each routine, its operation, and whether it acts on vectors. shim.mk reads the names from here.
#define GRAFT_GSL_ROUTINES(X)                                                                      \
  X(gsl_linalg_LU_decomp, lu, false)                                                               \
  X(gsl_linalg_LU_solve, lu_solve, true)                                                           \
  X(gsl_linalg_LU_svx, lu_solve, true)                                                             \
  X(gsl_linalg_LU_invert, lu_invert, false)                                                        \
  X(gsl_linalg_cholesky_decomp, cholesky, false)                                                   \
  X(gsl_linalg_cholesky_decomp1, cholesky, false)                                                  \
  X(gsl_linalg_cholesky_solve, cholesky_solve, true)                                               \
  X(gsl_linalg_cholesky_invert, cholesky_invert, false)                                            \
  X(gsl_eigen_symmv, eigen, false)                                                                 \
  X(gsl_blas_dgemv, gemm, true)                                                                    \
  X(gsl_blas_dsymv, symm, true)                                                                    \
  X(gsl_blas_dtrmv, trmm, true)                                                                    \
  X(gsl_blas_dtrsv, trsm, true)                                                                    \
  X(gsl_blas_dger, gemm, true)                                                                     \
  X(gsl_blas_dsyr, syrk, true)                                                                     \
  X(gsl_blas_dsyr2, syr2k, true)                                                                   \
  X(gsl_blas_dgemm, gemm, false)                                                                   \
  X(gsl_blas_dsymm, symm, false)                                                                   \
  X(gsl_blas_dtrmm, trmm, false)                                                                   \
  X(gsl_blas_dtrsm, trsm, false)                                                                   \
  X(gsl_blas_dsyrk, syrk, false)                                                                   \
  X(gsl_blas_dsyr2k, syr2k, false)

namespace graft::gsl {

using std::size_t;

// The products come first, in the order of detail::Level3. A vector is a matrix of one column.
enum class MatrixOperation {
  gemm,
  symm,
  syrk,
  syr2k,
  trmm,
  trsm,
  lu,
  lu_solve,
  lu_invert,
  cholesky,
  cholesky_solve,
  cholesky_invert,
  eigen
};

constexpr bool is_product(MatrixOperation operation) { return operation <= MatrixOperation::trsm; }

#define GRAFT_GSL_ENUMERATOR(name, operation, is_on_vectors) name,
enum class Routine { GRAFT_GSL_ROUTINES(GRAFT_GSL_ENUMERATOR) };
#undef GRAFT_GSL_ENUMERATOR

struct RoutineTraits {
  Routine routine;
  const char *name;
  MatrixOperation operation;
  bool is_on_vectors;
};

#define GRAFT_GSL_TRAITS(name, operation, is_on_vectors)                                           \
  RoutineTraits{Routine::name, #name, MatrixOperation::operation, is_on_vectors},
constexpr std::array routines{GRAFT_GSL_ROUTINES(GRAFT_GSL_TRAITS)};
#undef GRAFT_GSL_TRAITS

constexpr const RoutineTraits &traits_of(Routine routine) {
  return routines[static_cast<size_t>(routine)];
}

// CBLAS's values, as the program gave them.
struct CblasFlags {
  int op_a = CblasNoTrans, op_b = CblasNoTrans;
  int side = CblasLeft, triangle = CblasLower, diagonal = CblasNonUnit;
};

// The result's rows and columns, and the length of the sums that give an entry.
struct CallShape {
  CblasFlags flags;
  size_t rows, columns, depth;

  constexpr size_t work() const { return rows * columns * depth; }
};

struct Call {
  Routine routine;
  CblasFlags flags;
  double alpha;
  ConstMatrix a, b; // the matrix or its factors; a right-hand side or a second factor
  double beta;
  Matrix c;                         // the result, which is a or b for a routine that works in place
  MatrixView<size_t> permutation{}; // a row
  int *sign = nullptr;

  MatrixOperation operation() const { return traits_of(routine).operation; }

  size_t entries() const { return a.rows * a.columns + b.rows * b.columns + c.rows * c.columns; }

  CallShape shape() const {
    return {flags, c.rows, c.columns, flags.op_a == CblasNoTrans ? a.columns : a.rows};
  }
};

// LAPACK's eigenvectors have another order and other signs than GSL's, on which programs rely. So
// the shim only counts that routine, and keeps the calls that it makes in GSL.
constexpr bool is_served(Routine routine) { return routine != Routine::gsl_eigen_symmv; }

// Less work than this goes straight to GSL. A size of 0 stands for the built-in ones.
constexpr size_t least_work(Routine routine, size_t size) {
  const RoutineTraits &traits = traits_of(routine);
  if (size == 0)
    size = is_product(traits.operation) && !traits.is_on_vectors ? 16 : 32;
  return size * size * (traits.is_on_vectors ? 1 : size);
}

constexpr bool is_offered(Routine routine, const CallShape &shape, size_t size) {
  return is_served(routine) && shape.work() >= least_work(routine, size);
}

constexpr size_t greatest_min_size = 1'000'000;

enum class CallResult {
  served,
  declined, // GSL knows best what to do with this input
  failed,   // for a cause, and with nothing written
  spoilt    // for a cause, and with part of the result written
};

using Cause = std::array<char, 256>;

// GSL's own routine, with the call's arguments.
struct OriginalCall {
  int (*run)(const void *arguments);
  const void *arguments;

  int operator()() const { return run(arguments); }
};

// The closure must outlive the result.
template <class Closure>
OriginalCall original_of(const Closure &closure) {
  return {[](const void *stored) { return (*static_cast<const Closure *>(stored))(); }, &closure};
}

// Graft's result beside GSL's. docs/porting.md defines the figures.
struct Comparison {
  int gsl_status;
  bool has_other_pivots, has_other_signs;
  double difference, residual, gsl_residual;
};

// Above this relative difference, an answer counts as changed.
constexpr double least_change = 1e-6;

} // namespace graft::gsl
