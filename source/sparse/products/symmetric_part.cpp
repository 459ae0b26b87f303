#include "sparse/products/symmetric_part.hpp"

#include "sparse/products/prefetch.hpp"
#include "sparse/products/share_tasks.hpp"
#include "sparse/products/small_block.hpp"

namespace graft {
namespace {

using std::int64_t;

// A thread looks through the columns within reach before its own, which should not be many more.
template <class T>
size_t longest_reach(const Bsr<T> &a) {
  const size_t row_bytes = a.indices.size() * a.block_area() * sizeof(T) / a.block_rows();
  return std::max(2 * bytes_per_thread / (row_bytes + 1), a.block_rows() / 8);
}

template <class T>
Bsr<T> without(const Bsr<T> &a, const std::vector<bool> &is_taken) {
  const auto for_each_left = [&](size_t row, auto visit) {
    for (int64_t k = a.starts[row]; k < a.starts[row + 1]; ++k)
      if (!is_taken[k])
        visit(k);
  };
  return assemble<T>(
      a, 1,
      [&](size_t row, auto add) { for_each_left(row, [&](int64_t k) { add(a.indices[k]); }); },
      [&](Bsr<T> &rest, size_t row) {
        T *next = rest.block_at(rest.starts[row]);
        for_each_left(row,
                      [&](int64_t k) { next = std::copy_n(a.block_at(k), a.block_area(), next); });
      });
}

} // namespace

template <class T>
std::optional<SymmetricPart<T>> SymmetricPart<T>::take_from(std::shared_ptr<const Bsr<T>> &a) {
  if (!LowerBlocks<T>::suit(a->block) || a->rows != a->columns || a->indices.empty())
    return {};
  const size_t whole_rows = a->rows / a->block, limit = longest_reach(*a);
  std::vector<bool> is_taken(a->indices.size()), is_stored(is_taken);
  size_t pairs = 0, reach = 0;
  for (size_t row = 0; row < whole_rows; ++row)
    for (int64_t k = a->find(row, static_cast<int>(row)); k < a->starts[row + 1]; ++k)
      if (const size_t column = a->indices[k];
          column < whole_rows && column - row <= limit && has_twin(*a, row, k)) {
        is_stored[k] = is_taken[k] = true;
        is_taken[a->find(column, static_cast<int>(row))] = true;
        pairs += column != row ? 1 : 0;
        reach = std::max(reach, column - row);
      }
  if (4 * pairs <= a->indices.size())
    return {};
  SymmetricPart part({*a, [&](int64_t k) -> bool { return is_stored[k]; }}, reach);
  a = std::make_shared<Bsr<T>>(without(*a, is_taken));
  return part;
}

template <class T>
SymmetricPart<T>::SymmetricPart(LowerBlocks<T> lower, size_t reach)
    : lower_(std::move(lower)), reach_(reach) {
  with_small_block(lower_.block,
                   [&](auto size) { sums_.resize(lower_.columns() * SmallBlock<T, size>::width); });
}

template <class T>
void SymmetricPart<T>::multiply(Cpu &exec, const VectorProduct<T> &product) {
  const size_t blocks = lower_.rows.size();
  const auto row_at = [&](size_t k) -> size_t {
    const auto first = lower_.starts.begin(), last = lower_.starts.end() - 1;
    return (k < blocks ? std::lower_bound(first, last, static_cast<int64_t>(k)) : last) - first;
  };
  with_small_block(lower_.block, [&](auto size) {
    exec.share(blocks, bytes_per_thread / (size * size * sizeof(T)), [&](size_t from, size_t to) {
      multiply_rows<size>(row_at(from), row_at(to), product);
    });
  });
}

// Column j adds to the sums of the rows below it, and its transpose completes row j. A thread adds
// only to its own rows, always from left to right, so the thread count changes no bit.
template <class T>
template <int B>
void SymmetricPart<T>::multiply_rows(size_t first, size_t last, const VectorProduct<T> product) {
  using Block = SmallBlock<T, B>;
  const int64_t *starts = lower_.starts.data();
  const int *rows = lower_.rows.data();
  const T *values = lower_.values(), *x = product.x.data;
  const auto sums_of = [sums = sums_.data()](size_t row) {
    return sums + row * Block::width + Block::idle;
  };
  for (size_t j = first - std::min(first, reach_); j < first; ++j)
    for (int64_t k = starts[j + 1] - 1; k >= starts[j] && static_cast<size_t>(rows[k]) >= first;
         --k)
      if (const size_t i = rows[k]; i < last)
        Block(values + k * B * B).add_product(x + j * B, sums_of(i));
  for (size_t j = first; j < last; ++j) {
    typename Block::Dots above;
    T own_x[B] = {};
    if (starts[j] < starts[j + 1])
      std::copy_n(x + j * B, B, own_x);
    for (int64_t k = starts[j]; k < starts[j + 1]; ++k) {
      prefetch_stream(values + k * B * B, B * B);
      const Block block(values + k * B * B);
      const size_t i = rows[k];
      if (i < last)
        block.add_product(own_x, sums_of(i));
      if (i != j)
        block.add_transposed_product(x + i * B, above);
    }
    for (int e = 0; e < B; ++e)
      if (j * B + e < product.y.rows)
        product.store(j * B + e, sums_of(j)[e] + above[e]);
    std::fill_n(sums_of(j) - Block::idle, Block::width, T{});
  }
}

template class SymmetricPart<float>;
template class SymmetricPart<double>;

} // namespace graft
