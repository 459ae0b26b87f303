// The CPU executor's general products. One with a vector among its operands goes to the level-2
// routine, which does not pack the matrix first.
#include <graft/cpu.hpp>

#include "core/blas_threads.hpp"
#include "core/lapack.hpp"

namespace graft {
namespace {

using detail::In;
using detail::Level3;
using detail::Out;

const char *operation(bool is_transposed) { return is_transposed ? "T" : "N"; }
const char *side(Level3 form) { return form.is_left ? "L" : "R"; }
const char *triangle(Level3 form) { return form.is_lower ? "L" : "U"; }
const char *diagonal(Level3 form) { return form.is_unit ? "U" : "N"; }

int depth_of(In a) { return a.transposed ? a.rows : a.columns; }

// Of a single row or column.
template <class T>
int increment(detail::ColumnMajor<T> vector) {
  return vector.rows == 1 ? vector.leading : 1;
}

template <class T>
MatrixView<T> as_vector(detail::ColumnMajor<T> vector) {
  return MatrixView<T>(vector.data, vector.rows * vector.columns, 1, increment(vector));
}

// x <- op(A)^-1 x. dtrsv uses one thread, so dgemv gets all but small blocks on the diagonal.
void solve_by_halves(Cpu &cpu, Level3 form, In a, Matrix x) { // NOLINT(misc-no-recursion)
  constexpr int most_whole = 256;
  if (a.rows <= most_whole) {
    const auto step = static_cast<int>(x.stride);
    return dtrsv_(triangle(form), operation(a.transposed), diagonal(form), &a.rows, a.data,
                  &a.leading, x.data, &step, 1, 1, 1);
  }
  struct Range {
    int first, size;
  } early{0, a.rows / 2}, late{early.size, a.rows - early.size};
  if (form.is_lower == a.transposed)
    std::swap(early, late);
  const auto block = [&](Range rows, Range columns) {
    const std::ptrdiff_t offset = rows.first + std::ptrdiff_t{columns.first} * a.leading;
    return In{a.data + offset, rows.size, columns.size, a.leading, a.transposed};
  };
  const auto part = [&](Range range) { return x.block(range.first, 0, range.size, 1); };
  solve_by_halves(cpu, form, block(early, early), part(early));
  cpu.gemv(-1, a.transposed ? block(early, late) : block(late, early), part(early), 1, part(late));
  solve_by_halves(cpu, form, block(late, late), part(late));
}

// For a C of one row, with A on its right: C^T = op(A)^T B^T, and so on.
bool multiply_row(Cpu &cpu, Level3 form, In a, In b, Out c) {
  const int x_step = increment(b);
  a.transposed = !a.transposed;
  if (form.routine == Level3::symm) {
    for (int j = 0; form.beta == 0 && j < c.columns; ++j)
      as_vector(c)(j, 0) = 0;
    dsymv_(triangle(form), &a.rows, &form.alpha, a.data, &a.leading, b.data, &x_step, &form.beta,
           c.data, &c.leading, 1);
  } else if (form.routine == Level3::gemm) {
    cpu.gemv(form.alpha, a, as_vector(b), form.beta, as_vector(c));
  } else if (form.routine == Level3::trmm && form.alpha == 1) {
    dtrmv_(triangle(form), operation(a.transposed), diagonal(form), &a.rows, a.data, &a.leading,
           c.data, &c.leading, 1, 1, 1);
  } else if (form.routine == Level3::trsm && form.alpha == 1) {
    solve_by_halves(cpu, form, a, as_vector(c));
  } else {
    return false;
  }
  return true;
}

// C += alpha x y^T, and its symmetric forms.
bool add_outer_product(Level3 form, In x, In y, Out c) {
  const int x_step = increment(x), y_step = increment(y);
  if (form.routine == Level3::gemm)
    dger_(&c.rows, &c.columns, &form.alpha, x.data, &x_step, y.data, &y_step, c.data, &c.leading);
  else if (form.routine == Level3::syrk)
    dsyr_(triangle(form), &c.rows, &form.alpha, x.data, &x_step, c.data, &c.leading, 1);
  else if (form.routine == Level3::syr2k)
    dsyr2_(triangle(form), &c.rows, &form.alpha, x.data, &x_step, y.data, &y_step, c.data,
           &c.leading, 1);
  else
    return false;
  return true;
}

} // namespace

void Cpu::level3(Level3 form, In a, In b, Out c) {
  const BlasCall call;
  const int depth = depth_of(a);
  if (c.rows == 1 &&
      (form.routine == Level3::gemm ? multiply_row(*this, form, b, a, c)
                                    : !form.is_left && multiply_row(*this, form, a, b, c)))
    return;
  if (depth == 1 && form.beta == 1 && add_outer_product(form, a, b, c))
    return;
  switch (form.routine) {
  case Level3::gemm:
    return gemm(form.alpha, a, b, form.beta, c);
  case Level3::symm:
    return dsymm_(side(form), triangle(form), &c.rows, &c.columns, &form.alpha, a.data, &a.leading,
                  b.data, &b.leading, &form.beta, c.data, &c.leading, 1, 1);
  case Level3::syrk:
    return dsyrk_(triangle(form), operation(a.transposed), &c.rows, &depth, &form.alpha, a.data,
                  &a.leading, &form.beta, c.data, &c.leading, 1, 1);
  case Level3::syr2k:
    return dsyr2k_(triangle(form), operation(a.transposed), &c.rows, &depth, &form.alpha, a.data,
                   &a.leading, b.data, &b.leading, &form.beta, c.data, &c.leading, 1, 1);
  case Level3::trmm:
  case Level3::trsm:
    return (form.routine == Level3::trmm ? dtrmm_ : dtrsm_)(
        side(form), triangle(form), operation(a.transposed), diagonal(form), &c.rows, &c.columns,
        &form.alpha, a.data, &a.leading, c.data, &c.leading, 1, 1, 1, 1);
  }
}

} // namespace graft
