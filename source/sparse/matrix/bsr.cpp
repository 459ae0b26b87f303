#include "sparse/matrix/bsr.hpp"

#include "core/arrays.hpp"

#include <atomic>
#include <optional>

namespace graft {
namespace {

using std::int64_t;

// The entries of a block row.
template <class T>
std::pair<int64_t, int64_t> entries_of(const CsrView<T> &csr, size_t block, size_t block_row) {
  return {csr.starts[block_row * block], csr.starts[std::min(csr.rows, (block_row + 1) * block)]};
}

template <class T>
void require_finite_row(const Bsr<T> &a, size_t block_row) {
  const T *end = a.block_at(a.starts[block_row + 1]);
  const T *bad = std::find_if_not<const T *>(a.block_at(a.starts[block_row]), end,
                                             [](T value) { return std::isfinite(value); });
  if (bad == end)
    return;
  const auto k = static_cast<size_t>(bad - a.values.data()), block = static_cast<size_t>(a.block);
  const size_t row = block_row * block + k % block;
  const size_t column = a.indices[k / a.block_area()] * block + k / block % block;
  throw not_finite("the matrix", *bad, row * a.columns + column, a.columns);
}

template <class T>
double bytes_per_entry(const CsrView<T> &csr, int block, size_t spacing) {
  const BsrShape shape{csr.rows, csr.columns, block};
  // A few rows even of the largest blocks.
  spacing = std::min(spacing, shape.block_rows() / 8) | 1;
  size_t blocks = 0;
  int64_t entries = 0;
  std::vector<int> found;
  for (size_t row = spacing / 2; row < shape.block_rows(); row += spacing) {
    const auto [first, last] = entries_of(csr, block, row);
    found.clear();
    for (int64_t k = first; k < last; ++k)
      if (const int column = csr.indices[k] / block; found.empty() || found.back() != column)
        found.push_back(column);
    std::sort(found.begin(), found.end());
    blocks += std::unique(found.begin(), found.end()) - found.begin();
    entries += last - first;
  }
  const size_t bytes = blocks * (shape.block_area() * sizeof(T) + sizeof(int));
  return entries > 0 ? static_cast<double>(bytes) / static_cast<double>(entries) : infinity;
}

// Returns false if a column comes twice.
template <class T>
bool sort_row(Bsr<T> &a, size_t row, std::vector<std::pair<int, T>> &pairs) {
  int *first = a.indices.data() + a.starts[row], *last = a.indices.data() + a.starts[row + 1];
  if (std::adjacent_find(first, last, std::greater_equal<>()) == last)
    return true;
  T *values = a.block_at(a.starts[row]);
  pairs.resize(last - first);
  std::transform(first, last, values, pairs.begin(),
                 [](int j, T value) { return std::pair(j, value); });
  std::sort(pairs.begin(), pairs.end(),
            [](const auto &p, const auto &q) { return p.first < q.first; });
  for (size_t k = 0; k < pairs.size(); ++k)
    std::tie(first[k], values[k]) = pairs[k];
  return std::adjacent_find(first, last) == last;
}

// The common case, in which each entry keeps its row's place. There is none if some must be summed.
template <class T>
std::optional<Bsr<T>> copy_rows(const CsrView<T> &csr, int threads) {
  const int64_t origin = csr.starts[0], entries = csr.starts[csr.rows] - origin;
  require_memory<Cpu>(static_cast<double>(entries) * (sizeof(T) + sizeof(int)), entries,
                      " blocks of size 1");
  Bsr<T> a{{csr.rows, csr.columns, 1}, HostArray<int64_t>(csr.rows + 1), HostArray<int>(entries)};
  a.values.reserve(entries);
  share_steps(threads, csr.rows + 1, csr.rows, [&](size_t first, size_t last) {
    std::transform(csr.starts + first, csr.starts + last, a.starts.data() + first,
                   [=](int64_t start) { return start - origin; });
  });
  std::atomic<bool> has_repeats{false};
  share_steps(threads, csr.rows, entries, [&](size_t first, size_t last) {
    std::vector<std::pair<int, T>> pairs;
    // By pieces that stay in cache.
    for (size_t top = first, bottom = 0; top < last && !has_repeats; top = bottom) {
      bottom = std::min(top + 1024, last);
      const int64_t start = a.starts[top], size = a.starts[bottom] - start;
      std::copy_n(csr.indices + origin + start, size, a.indices.data() + start);
      std::copy_n(csr.values + origin + start, size, a.block_at(start));
      for (size_t row = top; row < bottom; ++row) {
        if (!sort_row(a, row, pairs))
          has_repeats = true;
        require_finite_row(a, row);
      }
    }
  });
  return has_repeats ? std::nullopt : std::optional(std::move(a));
}

} // namespace

template <class T>
int detect_block_size(const CsrView<T> &csr, size_t sampled_entries) {
  const auto entries = static_cast<size_t>(csr.starts[csr.rows] - csr.starts[0]);
  size_t used_rows = 0;
  for (size_t i = 0; i < csr.rows; ++i)
    used_rows += csr.starts[i + 1] > csr.starts[i] ? 1 : 0;
  // A row stores at least a block's width, which must not double its entries.
  const size_t largest =
      std::min<size_t>(largest_block_size, 2 * entries / std::max<size_t>(used_rows, 1));
  int best = 1;
  double least = sizeof(T) + sizeof(int);
  for (int block = 2; block <= static_cast<int>(largest); ++block)
    if (const double bytes = bytes_per_entry(csr, block, entries / sampled_entries);
        bytes < least) {
      least = bytes;
      best = block;
    }
  return best;
}

template <class T>
Bsr<T> to_bsr(const CsrView<T> &csr, int block, int threads) {
  if (std::optional<Bsr<T>> a = block == 1 ? copy_rows(csr, threads) : std::nullopt)
    return std::move(*a);
  return assemble<T>(
      {csr.rows, csr.columns, block}, threads,
      [&](size_t row, auto add) {
        const auto [first, last] = entries_of(csr, block, row);
        for (int64_t k = first; k < last; ++k)
          add(csr.indices[k] / block);
      },
      [&](Bsr<T> &a, size_t row) {
        for (size_t i = row * block; i < std::min(csr.rows, (row + 1) * block); ++i)
          for (int64_t k = csr.starts[i]; k < csr.starts[i + 1]; ++k) {
            const size_t j = csr.indices[k] % block;
            a.block_at(a.find(row, csr.indices[k] / block))[j * block + i % block] += csr.values[k];
          }
        require_finite_row(a, row);
      });
}

template <class T>
Bsr<T> copy_blocks(const CsrView<T> &blocks, int block, int threads) {
  const auto size = static_cast<size_t>(block);
  return assemble<T>(
      {blocks.rows, blocks.columns, block}, threads,
      [&](size_t row, auto add) {
        std::for_each(blocks.indices + blocks.starts[row], blocks.indices + blocks.starts[row + 1],
                      add);
      },
      [&](Bsr<T> &a, size_t row) {
        const size_t height = std::min(size, a.rows - row * size);
        for (int64_t k = blocks.starts[row]; k < blocks.starts[row + 1]; ++k) {
          const size_t width = std::min(size, a.columns - blocks.indices[k] * size);
          const T *from = blocks.values + k * a.block_area();
          T *to = a.block_at(a.find(row, blocks.indices[k]));
          for (size_t j = 0; j < width; ++j)
            for (size_t i = 0; i < height; ++i)
              to[j * size + i] += from[i * size + j];
        }
        require_finite_row(a, row);
      });
}

template <class T>
Bsr<T> transpose(const Bsr<T> &a, int threads) {
  const Csr<int64_t> sources =
      gather_rows<int64_t>(a.block_columns(), a.block_rows(), [&](auto visit) {
        for (size_t row = 0; row < a.block_rows(); ++row)
          for (int64_t k = a.starts[row]; k < a.starts[row + 1]; ++k)
            visit(a.indices[k], row, k);
      });
  const auto size = static_cast<size_t>(a.block);
  return assemble<T>(
      {a.columns, a.rows, a.block}, threads,
      [&](size_t row, auto add) {
        std::for_each(sources.indices.begin() + sources.starts[row],
                      sources.indices.begin() + sources.starts[row + 1], add);
      },
      [&](Bsr<T> &result, size_t row) {
        for (int64_t k = sources.starts[row]; k < sources.starts[row + 1]; ++k)
          for (size_t e = 0; e < a.block_area(); ++e)
            result.block_at(k)[e] = a.block_at(sources.values[k])[e % size * size + e / size];
      });
}

template int detect_block_size(const CsrView<float> &, size_t);
template int detect_block_size(const CsrView<double> &, size_t);
template Bsr<float> to_bsr(const CsrView<float> &, int, int);
template Bsr<double> to_bsr(const CsrView<double> &, int, int);
template Bsr<float> copy_blocks(const CsrView<float> &, int, int);
template Bsr<double> copy_blocks(const CsrView<double> &, int, int);
template Bsr<float> transpose(const Bsr<float> &, int);
template Bsr<double> transpose(const Bsr<double> &, int);

} // namespace graft
