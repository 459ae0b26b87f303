#include "sparse/solve/survey.hpp"

#include <cmath>
#include <mutex>

namespace graft::sparse {
namespace {

// The search takes no branch, since the rows of a mesh are too irregular to predict.
inline double entry_at(const Bsr<double> &a, size_t row, size_t column) {
  std::int64_t k = a.starts[row], length = a.starts[row + 1] - k;
  if (length == 0)
    return 0;
  for (; length > 1; length -= length / 2)
    k += a.indices[k + length / 2] <= static_cast<int>(column) ? length / 2 : 0;
  return a.indices[k] == static_cast<int>(column) ? a.values.data()[k] : 0;
}

// In whole numbers, so that the threads change no sum.
struct Tally {
  size_t null = 0, balanced = 0, diffusive = 0, heavy = 0, zero = 0, negative = 0, skew_percent = 0;
  size_t above = 0, below = 0;                       // nonzero entries
  std::pair<size_t, size_t> odd{SIZE_MAX, SIZE_MAX}; // the first without its mirror image

  void add(const Tally &other) {
    for (const auto count :
         {&Tally::null, &Tally::balanced, &Tally::diffusive, &Tally::heavy, &Tally::zero,
          &Tally::negative, &Tally::skew_percent, &Tally::above, &Tally::below})
      this->*count += other.*count;
    odd = std::min(odd, other.odd);
  }

  // Assembly leaves rounding errors between the two triangles.
  double compare(const Bsr<double> &a, size_t i, size_t j, double value) {
    const double gap = std::fabs(value - entry_at(a, j, i));
    if (gap > 1e-10 * std::fabs(value) && odd.first > i &&
        gap > 1e-13 * std::sqrt(std::fabs(entry_at(a, i, i))) *
                  std::sqrt(std::fabs(entry_at(a, j, j))))
      odd = {i, j};
    return gap;
  }

  void add_row(const Bsr<double> &a, size_t i) {
    double diagonal = 0, sum = 0, size = 0, gaps = 0;
    for (std::int64_t k = a.starts[i], end = a.starts[i + 1]; k < end; ++k) {
      const size_t j = a.indices[k];
      const double value = a.values.data()[k];
      sum += value;
      size += std::fabs(value);
      diagonal = j == i ? value : diagonal;
      (j > i ? above : below) += j != i && value != 0 ? 1 : 0;
      if (j > i)
        gaps += compare(a, i, j, value);
    }
    const double excess = diagonal < 0 ? -sum : sum, middle = std::fabs(diagonal);
    zero += diagonal == 0 ? 1 : 0;
    negative += diagonal < 0 ? 1 : 0;
    null += std::fabs(sum) <= 1e-15 * size ? 1 : 0;
    balanced += std::fabs(sum) < 0.01 * middle ? 1 : 0;
    diffusive += excess > -1e-6 * size && (size + excess) / 2 < 1.75 * middle ? 1 : 0;
    heavy += excess > 0.1 * size ? 1 : 0;
    skew_percent += gaps > 0 ? static_cast<size_t>(std::fmin(100, 200 * gaps / size)) : 0;
  }
};

} // namespace

Survey survey(const Bsr<double> &a, int threads) {
  Tally all;
  std::mutex mutex;
  const auto tally_rows = [&](auto add_row) {
    share_steps(threads, a.rows, a.indices.size(), [&](size_t first, size_t last) {
      Tally some;
      for (size_t i = first; i < last; ++i)
        add_row(some, i);
      const std::lock_guard lock(mutex);
      all.add(some);
    });
  };
  tally_rows([&](Tally &some, size_t i) { some.add_row(a, i); });
  // Only then can an entry below the diagonal lack its mirror image unnoticed.
  if (all.odd.first == SIZE_MAX && all.above != all.below)
    tally_rows([&](Tally &some, size_t i) {
      for (std::int64_t k = a.starts[i]; k < a.find(i, static_cast<int>(i)); ++k)
        some.compare(a, i, a.indices[k], *a.block_at(k));
    });
  const auto share = [&](size_t count) {
    return static_cast<double>(count) / static_cast<double>(a.rows);
  };
  const auto [i, j] = all.odd;
  return {a.rows,
          a.indices.size(),
          i == SIZE_MAX ? ""
                        : detail::join("entry (", i + 1, ", ", j + 1, ") differs from entry (",
                                       j + 1, ", ", i + 1, "), counting from 1"),
          share(all.skew_percent) / 100,
          all.zero + all.negative == 0,
          all.zero > 0,
          all.null == a.rows,
          share(all.balanced),
          share(all.diffusive),
          share(all.heavy)};
}

} // namespace graft::sparse
