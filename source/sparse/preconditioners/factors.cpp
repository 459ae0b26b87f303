#include "sparse/preconditioners/factors.hpp"

#include "core/arrays.hpp"
#include "core/blas_threads.hpp"
#include "sparse/products/lower_blocks.hpp"

#include <graft/linalg.hpp>

namespace graft {
namespace {

using std::int64_t;

// c += sign a b, for column-major blocks
template <class T>
void add_product(size_t size, T sign, const T *a, const T *b, T *c) {
  for (size_t j = 0; j < size; ++j)
    for (size_t k = 0; k < size; ++k) {
      const T factor = sign * b[j * size + k];
      GRAFT_SIMD
      for (size_t i = 0; i < size; ++i)
        c[j * size + i] += a[k * size + i] * factor;
    }
}

template <class T>
class DiagonalInverter {
public:
  DiagonalInverter(const BsrShape &shape, const char *what)
      : shape_(shape), what_(what), factors_(shape.block_area()), inverse_(shape.block_area()),
        pivots_(shape.block) {}

  // Inverts the row's diagonal block in place, and returns its number.
  int64_t operator()(Bsr<T> &a, size_t row) {
    const int64_t k = a.find(row, static_cast<int>(row));
    const size_t first = row * shape_.block,
                 size = std::min<size_t>(shape_.block, shape_.rows - first);
    if (k < a.starts[row + 1] && static_cast<size_t>(a.indices[k]) == row &&
        invert(a.block_at(k), size))
      return k;
    if (size == 1)
      throw Error(GRAFT_SINGULAR, what_, " is zero in row ", first, ", counting from 0");
    throw Error(GRAFT_SINGULAR, what_, " is singular in rows ", first, " to ", first + size - 1,
                ", counting from 0");
  }

private:
  // Of its leading part, so that the zeros beyond the matrix's edge stay.
  bool invert(T *block, size_t size) {
    const MatrixView<T> part(block, size, size, shape_.block);
    if (size == 1)
      return std::isfinite(*block) && std::isfinite(*block = 1 / *block);
    const Matrix factors(factors_.data(), size, size), inverse(inverse_.data(), size, size);
    cpu_.copy(part, factors);
    set_identity(cpu_, inverse);
    if (factor_lu(cpu_, factors, pivots_.data()) != 0)
      return false;
    solve_lu(cpu_, factors, pivots_.data(), inverse);
    cpu_.copy(inverse, part);
    return std::all_of(block, block + shape_.block_area(),
                       [](T value) { return std::isfinite(value); });
  }

  BsrShape shape_;
  const char *what_;
  Cpu cpu_;
  std::vector<double> factors_, inverse_;
  std::vector<int> pivots_;
};

template <class T>
auto diagonal_of(const Bsr<T> &a) {
  return [&a](size_t row) {
    return std::pair(a.find(row, static_cast<int>(row)), a.find(row, static_cast<int>(row) + 1));
  };
}

// Elimination fills the zero diagonal of a saddle-point matrix, which files seldom list.
template <class T>
Bsr<T> with_whole_diagonal(const Bsr<T> &a, int threads) {
  return assemble<T>(
      a, threads,
      [&](size_t row, auto add) {
        std::for_each(a.indices.begin() + a.starts[row], a.indices.begin() + a.starts[row + 1],
                      add);
        add(static_cast<int>(row));
      },
      [&](Bsr<T> &copy, size_t row) {
        for (int64_t k = a.starts[row]; k < a.starts[row + 1]; ++k)
          std::copy_n(a.block_at(k), a.block_area(), copy.block_at(copy.find(row, a.indices[k])));
      });
}

template <class T>
bool is_symmetric(const Bsr<T> &a) {
  for (size_t row = 0; row < a.block_rows(); ++row)
    for (int64_t k = a.starts[row]; k < a.starts[row + 1]; ++k)
      if (!has_twin(a, row, k))
        return false;
  return true;
}

} // namespace

template <class T>
Bsr<T> invert_diagonal(const Bsr<T> &a, int threads) {
  const SerialBlas serial;
  Bsr<T> inverse = select_blocks(a, a, threads, diagonal_of(a));
  DiagonalInverter<T> invert(a, "the diagonal");
  for (size_t row = 0; row < a.block_rows(); ++row)
    invert(inverse, row);
  return inverse;
}

// Row by row. A block left of the diagonal holds lower D until it has eliminated.
template <class T>
IncompleteLu<T> factor_incompletely(const Bsr<T> &a, int threads) {
  const SerialBlas serial;
  Bsr<T> lu = with_whole_diagonal(a, threads);
  DiagonalInverter<T> invert(a, "the pivot of ILU(0)");
  std::vector<int64_t> diagonal(a.block_rows()), in_row(a.block_rows(), -1);
  std::vector<T> product(a.block_area());
  const auto replace_by_product = [&](int64_t target, int64_t left, int64_t right) {
    std::fill(product.begin(), product.end(), T{});
    add_product<T>(a.block, 1, lu.block_at(left), lu.block_at(right), product.data());
    std::copy(product.begin(), product.end(), lu.block_at(target));
  };
  detail::run_vectorised([&] {
    for (size_t row = 0; row < a.block_rows(); ++row) {
      const int64_t first = lu.starts[row], last = lu.starts[row + 1];
      for (int64_t k = first; k < last; ++k)
        in_row[lu.indices[k]] = k;
      for (int64_t k = first; k < last && static_cast<size_t>(lu.indices[k]) < row; ++k) {
        const int above = lu.indices[k];
        const auto eliminate = [&](int64_t target, int64_t source) {
          add_product<T>(a.block, -1, lu.block_at(k), lu.block_at(source), lu.block_at(target));
        };
        // Through the shorter of the two rows, or one enormous row would cost n^2.
        if (const int64_t end = lu.starts[above + 1]; end - diagonal[above] <= 8 * (last - k)) {
          for (int64_t source = diagonal[above] + 1; source < end; ++source)
            if (const int64_t target = in_row[lu.indices[source]]; target >= first)
              eliminate(target, source);
        } else {
          for (int64_t target = k + 1; target < last; ++target)
            if (const int64_t source = lu.find(above, lu.indices[target]);
                source < end && lu.indices[source] == lu.indices[target])
              eliminate(target, source);
        }
        replace_by_product(k, k, diagonal[above]);
      }
      diagonal[row] = invert(lu, row);
      for (int64_t k = diagonal[row] + 1; k < last; ++k)
        replace_by_product(k, diagonal[row], k);
    }
  });
  const size_t padded = a.block_rows() * a.block;
  const auto part = [&](auto source) {
    return select_blocks(lu, {padded, padded, a.block}, threads, source);
  };
  return {part([&](size_t row) { return std::pair(lu.starts[row], diagonal[row]); }),
          part(diagonal_of(lu)),
          part([&](size_t row) { return std::pair(diagonal[row] + 1, lu.starts[row + 1]); }),
          LowerBlocks<T>::suit(a.block) && is_symmetric(a)};
}

template Bsr<float> invert_diagonal(const Bsr<float> &, int);
template Bsr<double> invert_diagonal(const Bsr<double> &, int);
template IncompleteLu<float> factor_incompletely(const Bsr<float> &, int);
template IncompleteLu<double> factor_incompletely(const Bsr<double> &, int);

} // namespace graft
