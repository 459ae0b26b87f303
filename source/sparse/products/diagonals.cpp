#include "sparse/products/diagonals.hpp"

#include "sparse/products/prefetch.hpp"

#include <graft/detail/scalars/packs.hpp>

#include <map>

namespace graft {
namespace {

using std::int64_t;

// Each diagonal is a stream from memory, and a core can follow only so many.
constexpr size_t most_diagonals = 128;

// The offsets that a quarter of some evenly spaced rows have.
template <class T>
std::vector<int> common_offsets(const Bsr<T> &a) {
  constexpr size_t samples = 61;
  std::map<int, size_t> counts;
  for (size_t sample = 0; sample < samples && a.rows > 0; ++sample) {
    const size_t row = a.rows * sample / samples;
    if (a.starts[row + 1] - a.starts[row] <= int64_t{most_diagonals})
      for (int64_t k = a.starts[row]; k < a.starts[row + 1]; ++k)
        ++counts[a.indices[k] - static_cast<int>(row)];
  }
  std::vector<int> offsets;
  for (const auto &[offset, count] : counts)
    if (4 * count >= samples && offsets.size() < most_diagonals)
      offsets.push_back(offset);
  return offsets;
}

} // namespace

template <class T>
Diagonals<T>::Diagonals(const Bsr<T> &a) {
  const std::vector<int> candidates = common_offsets(a);
  std::vector<size_t> entries(candidates.size() + 1);
  for (size_t row = 0; row < a.rows; ++row)
    match_offsets(a, row, candidates, [&](int64_t /*k*/, int64_t d) { ++entries[d + 1]; });
  std::vector<std::vector<T>> values;
  for (size_t d = 0; d < candidates.size(); ++d) {
    const size_t row = std::max(-candidates[d], 0), column = std::max(candidates[d], 0);
    // Any emptier, and its zeros would cost more than indices.
    if (const size_t size = std::min(a.rows - row, a.columns - column);
        4 * entries[d + 1] >= 3 * size) {
      offsets_.push_back(candidates[d]);
      diagonals_.push_back({row, column, size, nullptr});
      values.emplace_back(size);
    }
  }
  for (size_t row = 0; row < a.rows; ++row)
    match_offsets(a, row, offsets_, [&](int64_t k, int64_t d) {
      if (d >= 0)
        values[d][row - diagonals_[d].first_row] = *a.block_at(k);
    });
  store(values);
}

template <class T>
void Diagonals<T>::store(const std::vector<std::vector<T>> &values) {
  // Each starts five cache lines further into a page, or all would compete for the same sets.
  constexpr size_t page = 4096 / sizeof(T), stagger = 320 / sizeof(T);
  std::vector<size_t> starts(values.size());
  size_t total = 0;
  for (size_t d = values.size(); d-- > 0;) {
    const size_t mirror =
        std::find(offsets_.begin(), offsets_.end(), -offsets_[d]) - offsets_.begin();
    if (mirror > d && mirror < values.size() && values[mirror] == values[d]) {
      starts[d] = starts[mirror];
    } else {
      starts[d] = total;
      total += (values[d].size() + page - 1) / page * page + stagger;
    }
  }
  T *all = values_.reserve(total);
  for (size_t d = 0; d < values.size(); ++d) {
    std::copy(values[d].begin(), values[d].end(), all + starts[d]);
    diagonals_[d].values = all + starts[d];
  }
}

// Does nothing, and gives false, if a diagonal begins or ends within the strip.
template <class T>
bool Diagonals<T>::multiply_strip(size_t top, const VectorProduct<T> &product) const {
  constexpr size_t width = scalars::pack_size<T>, packs = strip_rows / width;
  using Pack = typename scalars::PackOf<T, width>::Type;
  using Unaligned = typename scalars::PackOf<T, width>::Unaligned;
  constexpr int ahead = 1024; // less than for a single stream
  Pack sums[packs] = {};
  for (const Diagonal &diagonal : diagonals_) {
    const size_t end = diagonal.first_row + diagonal.size, at = top - diagonal.first_row;
    if (top < diagonal.first_row || top + strip_rows > end) {
      if (top < end && top + strip_rows > diagonal.first_row)
        return false;
      continue;
    }
    const T *own_x = product.x.data + diagonal.first_column + at;
    const Unaligned *values = reinterpret_cast<const Unaligned *>(diagonal.values + at),
                    *x = reinterpret_cast<const Unaligned *>(own_x);
    prefetch_stream<ahead>(diagonal.values + at, strip_rows);
    // The other diagonals follow the last one through x.
    if (&diagonal == &diagonals_.back())
      prefetch_stream<ahead>(own_x, strip_rows);
    GRAFT_UNROLL
    for (size_t i = 0; i < packs; ++i) {
      const Pack value = values[i], factor = x[i];
      sums[i] += value * (value != 0 ? factor : 0);
    }
  }
  Unaligned *y = reinterpret_cast<Unaligned *>(product.y.data + top);
  prefetch_stream<ahead>(product.y.data + top, strip_rows);
  const T alpha = product.alpha, beta = product.beta;
  GRAFT_UNROLL
  for (size_t i = 0; i < packs; ++i)
    y[i] = beta != 0 ? alpha * sums[i] + beta * y[i] : alpha * sums[i];
  return true;
}

template <class T>
void Diagonals<T>::multiply_edge(size_t top, size_t bottom, const VectorProduct<T> &product) const {
  T sums[strip_rows] = {};
  for (const Diagonal &diagonal : diagonals_) {
    const size_t end = std::min(bottom, diagonal.first_row + diagonal.size);
    for (size_t row = std::max(top, diagonal.first_row); row < end; ++row) {
      const size_t at = row - diagonal.first_row;
      const T value = diagonal.values[at], factor = product.x.data[diagonal.first_column + at];
      sums[row - top] += value * (value != 0 ? factor : 0);
    }
  }
  for (size_t row = top; row < bottom; ++row)
    product.store(row, sums[row - top]);
}

template <class T>
void Diagonals<T>::multiply(size_t first, size_t last, const VectorProduct<T> &product) const {
  if (diagonals_.empty() && product.beta == 1)
    return;
  detail::run_vectorised([&] {
    for (size_t top = first; top < last; top += strip_rows)
      if (top + strip_rows > last || !multiply_strip(top, product))
        multiply_edge(top, std::min(last, top + strip_rows), product);
  });
}

template class Diagonals<float>;
template class Diagonals<double>;

} // namespace graft
