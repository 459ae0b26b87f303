#include <graft/cpu.hpp>

#include "core/blas_threads.hpp"
#include "core/lapack.hpp"

#include <graft/error.hpp>

#include <sys/mman.h>

#include <future>
#include <memory>
#include <new>

namespace graft {
namespace {

using detail::In;
using detail::Out;

constexpr std::align_val_t cache_line{64};
constexpr int size_query = -1;
// Up to this size, plain loops substitute faster than dtrsv.
constexpr int most_plain_rows = 48;

// x = (L L^T)^-1 x
void substitute(ConstMatrix lower, double *x) {
  detail::run_vectorised([=] {
    const Cpu::Team team;
    const int n = static_cast<int>(lower.rows);
    for (int i = 0; i < n; ++i)
      x[i] = (x[i] - team.sum(i, [&](int j) { return lower(i, j) * x[j]; })) / lower(i, i);
    for (int i = n; i-- > 0;) {
      const double known = x[i] /= lower(i, i);
      team.for_each(i, [&](int j) { x[j] -= lower(i, j) * known; });
    }
  });
}

template <class T>
const char *operation(detail::ColumnMajor<T> a) {
  return a.transposed ? "T" : "N";
}

template <class Routine, class T>
void call_gemv(Routine routine, T alpha, detail::ColumnMajor<const T> a, MatrixView<const T> x,
               T beta, MatrixView<T> y) {
  const BlasCall call;
  // Some libraries multiply by a zero beta, which would keep a NaN.
  for (std::size_t i = 0; beta == 0 && i < y.rows; ++i)
    y(i, 0) = 0;
  const auto x_stride = static_cast<int>(x.stride), y_stride = static_cast<int>(y.stride);
  routine(operation(a), &a.rows, &a.columns, &alpha, a.data, &a.leading, x.data, &x_stride, &beta,
          y.data, &y_stride, 1);
}

// LAPACK has no LU without row exchanges. This halves the matrix, as dgetrf2 does.
int factor_in_order(double *a, int n, int leading) { // NOLINT(misc-no-recursion)
  if (n == 1)
    return *a == 0 ? 1 : 0;
  const double one = 1;
  const double minus_one = -1;
  const int first = n / 2;
  const int rest = n - first;
  double *below = a + first;
  double *right = a + static_cast<std::ptrdiff_t>(first) * leading;
  if (const int zero = factor_in_order(a, first, leading); zero != 0)
    return zero;
  dtrsm_("L", "L", "N", "U", &first, &rest, &one, a, &leading, right, &leading, 1, 1, 1, 1);
  dtrsm_("R", "U", "N", "N", &rest, &first, &one, a, &leading, below, &leading, 1, 1, 1, 1);
  dgemm_("N", "N", &rest, &rest, &first, &minus_one, below, &leading, right, &leading, &one,
         right + first, &leading, 1, 1);
  const int zero = factor_in_order(right + first, rest, leading);
  return zero != 0 ? first + zero : 0;
}

} // namespace

// Faulting in small pages would take longer than most uses of a large array.
void *Cpu::allocate(std::size_t bytes) {
  void *data = operator new(bytes, cache_line, std::nothrow);
  if (data == nullptr)
    throw Error(GRAFT_NO_MEMORY, "out of host memory when asking for ", bytes, " bytes");
  constexpr std::size_t page = 4096, huge_page = std::size_t{1} << 21;
  void *start = data;
  if (bytes >= 2 * huge_page && std::align(page, huge_page, start, bytes) != nullptr)
    madvise(start, bytes / page * page, MADV_HUGEPAGE);
  return data;
}

void Cpu::release(void *data) noexcept { operator delete(data, cache_line); }

// Threads last for one loop. Idle ones in a pool would spin, and fight BLAS's for the cores.
void Cpu::run_in_parts(std::size_t size, int parts,
                       const std::function<void(std::size_t, std::size_t)> &run) {
  std::vector<std::future<void>> others;
  for (int part = 1; part < parts; ++part)
    others.push_back(
        std::async(std::launch::async, run, size * part / parts, size * (part + 1) / parts));
  run(0, size / parts);
  for (std::future<void> &other : others)
    other.get();
}

void Cpu::group_by(const int *keys, std::size_t size, std::size_t key_count, int *starts,
                   int *order) {
  std::fill_n(starts, key_count + 1, 0);
  for (std::size_t k = 0; k < size; ++k)
    ++starts[keys[k]];
  running_sum(starts, key_count + 1);
  for (std::size_t k = size; k-- > 0;)
    order[--starts[keys[k]]] = static_cast<int>(k);
}

void Cpu::gemv(double alpha, In a, MatrixView<const double> x, double beta, MatrixView<double> y) {
  call_gemv(dgemv_, alpha, a, x, beta, y);
}

void Cpu::gemv(float alpha, detail::ColumnMajor<const float> a, MatrixView<const float> x,
               float beta, MatrixView<float> y) {
  call_gemv(sgemv_, alpha, a, x, beta, y);
}

void Cpu::gemm(double alpha, In a, In b, double beta, Out c) {
  const BlasCall call;
  const int inner = a.transposed ? a.rows : a.columns;
  dgemm_(operation(a), operation(b), &c.rows, &c.columns, &inner, &alpha, a.data, &a.leading,
         b.data, &b.leading, &beta, c.data, &c.leading, 1, 1);
}

void Cpu::trmm(double alpha, In triangle, In b, Out c) {
  const BlasCall call;
  copy(ConstMatrix(b.data, b.columns, b.rows, b.leading),
       Matrix(c.data, c.columns, c.rows, c.leading));
  dtrmm_("R", "U", operation(triangle), "N", &c.rows, &c.columns, &alpha, triangle.data,
         &triangle.leading, c.data, &c.leading, 1, 1, 1, 1);
}

void Cpu::trsm(In triangle, Out b) {
  const BlasCall call;
  const double one = 1;
  dtrsm_("R", "U", operation(triangle), "N", &b.rows, &b.columns, &one, triangle.data,
         &triangle.leading, b.data, &b.leading, 1, 1, 1, 1);
}

int Cpu::getrf(Out a, int *pivots) {
  const BlasCall call;
  if (pivots == nullptr)
    return factor_in_order(a.data, a.rows, a.leading);
  int info = 0;
  dgetrf_(&a.rows, &a.columns, a.data, &a.leading, pivots, &info);
  return info;
}

void Cpu::getrs(In lu, const int *pivots, Out b) {
  const BlasCall call;
  if (pivots == nullptr) {
    integer_work_.resize(lu.rows);
    std::iota(integer_work_.begin(), integer_work_.end(), 1);
    pivots = integer_work_.data();
  }
  int info = 0;
  dgetrs_(operation(lu), &lu.rows, &b.columns, lu.data, &lu.leading, pivots, b.data, &b.leading,
          &info, 1);
}

int Cpu::potrf(Out a) {
  const BlasCall call;
  int info = 0;
  dpotrf_("U", &a.rows, a.data, &a.leading, &info, 1);
  return info;
}

void Cpu::potrs(In triangle, Out b) {
  if (b.columns == 1 && b.rows <= most_plain_rows)
    return substitute(ConstMatrix(triangle.data, b.rows, b.rows, triangle.leading), b.data);
  const BlasCall call;
  if (const int step = 1; b.columns == 1) { // dpotrs would copy the whole triangle
    for (const char *operation : {"T", "N"})
      dtrsv_("U", operation, "N", &b.rows, triangle.data, &triangle.leading, b.data, &step, 1, 1,
             1);
    return;
  }
  int info = 0;
  dpotrs_("U", &b.rows, &b.columns, triangle.data, &triangle.leading, b.data, &b.leading, &info, 1);
}

void Cpu::geqrf(Out a) {
  const BlasCall call;
  int info = 0;
  double wanted = 0;
  std::vector<double> tau(a.columns);
  dgeqrf_(&a.rows, &a.columns, a.data, &a.leading, tau.data(), &wanted, &size_query, &info);
  const int size = static_cast<int>(wanted);
  work_.resize(size);
  dgeqrf_(&a.rows, &a.columns, a.data, &a.leading, tau.data(), work_.data(), &size, &info);
}

int Cpu::syevd(Out a, double *eigenvalues) {
  constexpr int most_rows = 32766; // an int counts the workspace of 2 n^2 + 6 n + 1
  if (a.rows > most_rows)
    throw Error(GRAFT_INVALID_ARGUMENT, "a matrix of ", a.rows,
                " rows needs eigenvectors, and without a GPU the limit is ", most_rows);
  const BlasCall call;
  int info = 0;
  double wanted = 0;
  int integers = 0;
  dsyevd_("V", "U", &a.rows, a.data, &a.leading, eigenvalues, &wanted, &size_query, &integers,
          &size_query, &info, 1, 1);
  const int size = static_cast<int>(wanted);
  work_.resize(size);
  integer_work_.resize(integers);
  dsyevd_("V", "U", &a.rows, a.data, &a.leading, eigenvalues, work_.data(), &size,
          integer_work_.data(), &integers, &info, 1, 1);
  return info;
}

} // namespace graft
