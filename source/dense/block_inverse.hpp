// Inverts a BlockMatrix, and tests and improves the inverse. All matrices lie on the executor.
#pragma once

#include "dense/block_solve.hpp"

namespace graft {

// Inverts a matrix whose transpose is factored, and spends the factors. The result lies in `buffer`
// or in their place.
template <class Exec>
Matrix invert_blocks(Exec &exec, const BlockMatrix<Exec> &matrix, Buffer<Exec> &buffer) {
  const size_t n = matrix.size();
  const Blocks &blocks = matrix.blocks();
  Matrix inverse = buffer.matrix(n, n);
  for (size_t block = 0; block < blocks.count(); ++block) {
    const Matrix x = matrix.block_of(inverse, block);
    set_identity(exec, x);
    solve_lu(exec, matrix.block_of(matrix.factors(), block), matrix.pivots(block), x);
  }
  if (blocks.count() > 1) {
    const Matrix scattered(matrix.factors().data, n, n);
    fill(exec, scattered, 0.0);
    for (size_t block = 0; block < blocks.count(); ++block) {
      const ConstMatrix x = matrix.block_of(inverse, block);
      const size_t *rows = matrix.orders() + blocks[block].first;
      exec.for_each(x.rows, x.rows, [=] GRAFT_HOST_DEVICE(size_t i, size_t j) {
        scattered(rows[n + i], rows[j]) = x(i, j);
      });
    }
    inverse = scattered;
  }
  if (!matrix.row_exponents().empty())
    scale_lines(exec, inverse, matrix.row_exponents(), Lines::columns, inverse);
  return inverse;
}

// V X A, or V X if A is empty. V and the result lie on the host, row after row.
template <class Exec>
std::vector<double> multiply_from_host(Exec &exec, SolveStaging<Exec> &ferry,
                                       std::vector<double> rows, Operand x, ConstMatrix a = {}) {
  const Matrix vectors(rows.data(), rows.size() / x.view.rows, x.view.rows);
  const auto in_order = [](size_t j) { return j; };
  ferry.prepare(2, vectors.rows, vectors.columns);
  ferry.put(0, vectors, in_order);
  ferry.send(exec, 0, 1);
  multiply(exec, ferry[0], x, ferry[1]);
  const size_t result = a.rows == 0 ? 1 : 0;
  if (result == 0)
    multiply(exec, ferry[1], a, ferry[0]);
  ferry.receive(exec, result, 1);
  ferry.get(result, vectors, in_order);
  return rows;
}

// Cuts the entries to about 24 bits below the size of their line. The product of a matrix cut by
// rows and one cut by columns is then exact, in any order of summation (Ozaki and others 2012).
template <class Exec>
void cut_heads(Exec &exec, ConstMatrix a, Lines lines, double *sizes, Matrix heads) {
  sum_lines(exec, a.rows, lines, sizes,
            [=] GRAFT_HOST_DEVICE(size_t i, size_t j) { return std::fabs(a(i, j)); });
  exec.for_each(a.rows, a.rows, [=] GRAFT_HOST_DEVICE(size_t i, size_t j) {
    heads(i, j) = high_part(a(i, j), 1, 0x1p29 * sizes[lines == Lines::rows ? i : j]);
  });
}

// part <- whole - part
template <class Exec>
void take_rest(Exec &exec, ConstMatrix whole, Matrix part) {
  exec.for_each(part.rows, part.columns, [=] GRAFT_HOST_DEVICE(size_t i, size_t j) {
    part(i, j) = whole(i, j) - part(i, j);
  });
}

// The largest magnitude, and infinity for a NaN.
template <class Exec>
double largest_entry(Exec &exec, ConstMatrix a) {
  return exec.reduce(a.rows * a.columns, 0.0, Greatest{}, [=] GRAFT_HOST_DEVICE(size_t k) {
    return std::fabs(a.data[k]) < infinity ? std::fabs(a.data[k]) : infinity;
  });
}

// With R = I - X A, the error of X is about R X. Adds that to X (Newton's step) while it matters
// and shrinks. X has no padding.
template <class Exec>
void refine_inverse(Exec &exec, ConstMatrix a, const std::vector<int> &balancing, Matrix x) {
  const size_t n = a.rows;
  std::vector<int> opposite(n);
  std::transform(balancing.begin(), balancing.end(), opposite.begin(), std::negate());
  Buffer<Exec> storage;
  const Matrix all = storage.matrix(5 * n + 1, n);
  const auto part = [&](size_t index) { return all.block(index * n, 0, n, n); };
  const Matrix a_head = part(0), a_rest = part(1), scaled = part(2), work = part(3), r = part(4);
  double *sizes = all.row(5 * n);

  // X A = (X D^-1) (D A), where D evens out the rows of A, so that no head is lost.
  scale_lines(exec, a, balancing, Lines::rows, scaled);
  cut_heads(exec, scaled, Lines::columns, sizes, a_head);
  exec.copy(a_head, a_rest);
  take_rest(exec, scaled, a_rest);
  for (double before = 1;;) {
    scale_lines(exec, x, opposite, Lines::columns, scaled);
    cut_heads(exec, scaled, Lines::rows, sizes, work);
    set_identity(exec, r);
    multiply(exec, -1, work, a_head, 1, r);
    take_rest(exec, scaled, work);
    multiply(exec, -1, work, a_head, 1, r);
    multiply(exec, -1, scaled, a_rest, 1, r);
    multiply(exec, r, x, work);
    const double error = largest_entry(exec, work) / largest_entry(exec, x);
    if (!(error > inverse_tolerance / static_cast<double>(n) && error < before / 2))
      return;
    add(exec, work, x);
    before = error;
  }
}

} // namespace graft
