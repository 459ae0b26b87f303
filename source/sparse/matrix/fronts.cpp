#include "sparse/matrix/fronts.hpp"

#include <graft/detail/sparse/host_matrix_product.hpp>

#include <cmath>
#include <utility>

namespace graft {
namespace {

// For a loop over the rows in this order, which is now at k and knows them up to end.
void prefetch_row(const Bsr<double> &a, const int *order, size_t k, size_t end, bool with_values) {
  constexpr size_t ahead = 8;
  if (k + 2 * ahead >= end)
    return;
  __builtin_prefetch(&a.starts[order[k + 2 * ahead]]);
  const std::int64_t start = a.starts[order[k + ahead]];
  __builtin_prefetch(a.indices.data() + start);
  if (with_values)
    __builtin_prefetch(a.block_at(start));
}

} // namespace

// A dense row is not followed, since it would join all unknowns in one front.
Fronts::Fronts(const Bsr<double> &a) : order(a.rows + 1) {
  const auto n = static_cast<double>(a.rows);
  const auto longest = static_cast<std::int64_t>(10 * std::sqrt(n));
  std::vector<char> is_seen(a.rows);
  size_t done = 0, reached = 0;
  const auto reach = [&](int i) {
    order[reached] = i;
    reached += 1 - std::exchange(is_seen[i], 1);
  };
  for (int seed = 0; done < a.rows; ++seed)
    for (reach(seed); done < reached;) {
      width += std::pow(reached - done, 2) / n;
      for (const size_t end = reached; done < end; ++done) {
        prefetch_row(a, order.data(), done, reached, false);
        const std::int64_t first = a.starts[order[done]], last = a.starts[order[done] + 1];
        if (last - first <= longest)
          std::for_each(a.indices.begin() + first, a.indices.begin() + last, reach);
      }
    }
  order.pop_back();
}

bool is_scattered(const Bsr<double> &a) {
  constexpr size_t rows_in_cache = 60000, samples = 16, window = 64, line = 8;
  if (a.rows < rows_in_cache)
    return false;
  size_t lines = 0, entries = 0;
  for (size_t sample = 0; sample < samples; ++sample) {
    const size_t top = a.rows / samples * sample + window;
    std::vector<size_t> read(a.indices.begin() + a.starts[top],
                             a.indices.begin() + a.starts[top + window]);
    for (size_t &column : read)
      column /= line;
    std::sort(read.begin(), read.end());
    lines += std::unique(read.begin(), read.end()) - read.begin();
    entries += read.size();
  }
  return 5 * lines > 2 * entries;
}

bool is_badly_cut(const Bsr<double> &a, size_t ranks) {
  constexpr size_t rows_held_whole = 3000, samples = 1000;
  if (ranks == 1 || a.rows < rows_held_whole)
    return false;
  const size_t run = a.rows / ranks + 1;
  size_t crossing = 0, entries = 0;
  for (size_t sample = 0; sample < samples; ++sample) {
    const size_t i = a.rows * sample / samples;
    for (std::int64_t k = a.starts[i]; k < a.starts[i + 1]; ++k, ++entries)
      crossing += a.indices[k] / run != i / run ? 1 : 0;
  }
  return 5 * crossing > entries;
}

Renumbered::Renumbered(const Bsr<double> &a, int threads)
    : order(Fronts(a).order), matrix(std::make_shared<Bsr<double>>()), sources(a.indices.size()) {
  Bsr<double> &m =
      *matrix = {a, HostArray<std::int64_t>(a.rows + 1), HostArray<int>(sources.size())};
  m.values.reserve(sources.size());
  HostArray<int> places(a.rows);
  share_steps(threads, a.rows, 8 * a.rows, [&](size_t first, size_t last) {
    for (size_t i = first; i < last; ++i) {
      places[order[i]] = static_cast<int>(i);
      m.starts[i + 1] = a.starts[order[i] + 1] - a.starts[order[i]];
    }
  });
  m.starts[0] = 0;
  std::partial_sum(m.starts.begin(), m.starts.end(), m.starts.begin());
  share_steps(threads, a.rows, sources.size(), [&](size_t first, size_t last) {
    std::vector<int> columns;
    for (size_t i = first; i < last; ++i) {
      prefetch_row(a, order.data(), i, last, false);
      columns.assign(a.indices.begin() + a.starts[order[i]],
                     a.indices.begin() + a.starts[order[i] + 1]);
      for (int &column : columns)
        column = places[column];
      detail::for_each_rank(columns.data(), static_cast<int>(columns.size()), [&](int k, int rank) {
        m.indices[m.starts[i] + rank] = columns[k];
        sources[m.starts[i] + rank] = k;
      });
    }
  });
  take_values(a, threads);
}

void Renumbered::take_values(const Bsr<double> &a, int threads) const {
  share_steps(threads, a.rows, sources.size(), [&](size_t first, size_t last) {
    for (size_t i = first; i < last; ++i) {
      prefetch_row(a, order.data(), i, last, true);
      const double *row = a.block_at(a.starts[order[i]]);
      for (std::int64_t k = matrix->starts[i]; k < matrix->starts[i + 1]; ++k)
        *matrix->block_at(k) = row[sources[k]];
    }
  });
}

} // namespace graft
