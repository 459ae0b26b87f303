#include "dense/structure.hpp"

#include "core/arrays.hpp"

#include <algorithm>
#include <cmath>

namespace graft {
namespace {

// Sets of columns that rows tie together. A row costs its words, however many bits it has.
class ColumnSets {
public:
  explicit ColumnSets(size_t n)
      : words_(pattern_words(n)), parent_(consecutive(n)), members_(n * words_) {
    for (size_t j = 0; j < n; ++j)
      members_[j * words_ + j / 64] = std::uint64_t{1} << j % 64;
  }

  size_t root(size_t column) {
    while (parent_[column] != column)
      column = parent_[column] = parent_[parent_[column]];
    return column;
  }

  // Returns one of the row's columns, or n if it has none.
  size_t tie(const std::uint64_t *row) {
    const size_t none = parent_.size();
    size_t set = none;
    for (size_t word = 0; word < words_; ++word)
      for (std::uint64_t bits = row[word]; (bits &= ~members_in(set, word)) != 0;) {
        const size_t other = root(64 * word + __builtin_ctzll(bits));
        set = set == none ? other : join(set, other);
      }
    return set;
  }

private:
  std::uint64_t members_in(size_t set, size_t word) const {
    return set < parent_.size() ? members_[set * words_ + word] : 0;
  }

  size_t join(size_t set, size_t other) {
    for (size_t word = 0; word < words_; ++word)
      members_[set * words_ + word] |= members_[other * words_ + word];
    return parent_[other] = set;
  }

  size_t words_;
  std::vector<size_t> parent_;
  std::vector<std::uint64_t> members_;
};

std::vector<size_t> ordered_by(const std::vector<size_t> &sets) {
  std::vector<size_t> order = consecutive(sets.size());
  std::stable_sort(order.begin(), order.end(),
                   [&](size_t i, size_t j) { return sets[i] < sets[j]; });
  return order;
}

// Such as a sum rule, which ties all the columns.
bool has_full_row(Pattern pattern) {
  const size_t n = pattern.rows;
  const std::uint64_t last = ~std::uint64_t{0} >> (64 * pattern.columns - n);
  for (size_t i = 0; i < n; ++i)
    if (const std::uint64_t *end = &pattern(i, pattern.columns - 1);
        *end == last && std::all_of(pattern.row(i), end, [](auto word) { return ~word == 0; }))
      return true;
  return false;
}

std::vector<std::uint64_t> pattern_of(ConstMatrix a) {
  const size_t words = pattern_words(a.rows);
  std::vector<std::uint64_t> bits(a.rows * words);
  for (size_t i = 0; i < a.rows; ++i)
    for (size_t j = 0; j < a.rows; ++j)
      bits[i * words + j / 64] |= std::uint64_t{a(i, j) != 0} << j % 64;
  return bits;
}

} // namespace

int sign_of(std::vector<size_t> order) {
  int sign = 1;
  for (size_t i = 0; i < order.size(); ++i)
    for (; order[i] != i; sign = -sign)
      std::swap(order[i], order[order[i]]);
  return sign;
}

size_t count_nonzeros(const double *row, size_t n) {
  size_t count = 0;
  detail::run_vectorised([&] { count = n - std::count(row, row + n, 0.0); });
  return count;
}

Blocks::Blocks(size_t n, Pattern pattern) : n_(n) {
  if (pattern.rows == 0 || has_full_row(pattern))
    return;
  ColumnSets sets(n);
  std::vector<size_t> row_sets(n);
  std::vector<size_t> column_sets(n);
  for (size_t i = 0; i < n; ++i)
    if (row_sets[i] = sets.tie(pattern.row(i)); row_sets[i] == n)
      return;
  for (size_t i = 0; i < n; ++i) {
    row_sets[i] = sets.root(row_sets[i]);
    column_sets[i] = sets.root(i);
  }
  if (std::count(column_sets.begin(), column_sets.end(), column_sets[0]) == std::ptrdiff_t(n))
    return;

  std::vector<size_t> rows = ordered_by(row_sets);
  std::vector<size_t> columns = ordered_by(column_sets);
  const std::vector<size_t> in_order = pick(column_sets, columns);
  if (pick(row_sets, rows) != in_order)
    return;
  for (size_t i = 1; i <= n; ++i)
    if (i == n || in_order[i] != in_order[i - 1])
      ends_.push_back(i);
  rows_ = std::move(rows);
  columns_ = std::move(columns);
}

Blocks::Blocks(ConstMatrix a)
    : Blocks(a.rows, Pattern(pattern_of(a).data(), a.rows, pattern_words(a.rows))) {}

Blocks::Range Blocks::operator[](size_t block) const {
  const size_t first = block == 0 ? 0 : ends_[block - 1];
  return {first, (ends_.empty() ? n_ : ends_[block]) - first};
}

std::vector<size_t> Blocks::part_of(const std::vector<size_t> &order, size_t block) const {
  const std::vector<size_t> places = consecutive((*this)[block].size, (*this)[block].first);
  return ends_.empty() ? places : pick(order, places);
}

int Blocks::sign() const { return sign_of(rows_) * sign_of(columns_); }

size_t Blocks::equivalent_size() const {
  if (count() == 1)
    return n_;
  double cubes = 0;
  for (size_t block = 0; block < count(); ++block)
    cubes += std::pow((*this)[block].size, 3);
  return std::lround(std::cbrt(cubes));
}

Blocks Blocks::joined(size_t least) const {
  Blocks fewer = *this;
  fewer.ends_.clear();
  size_t first = 0;
  for (const size_t end : ends_)
    if (end == n_ || (end - first >= least && n_ - end >= least))
      fewer.ends_.push_back(first = end);
  return fewer.count() > 1 ? fewer : Blocks(n_);
}

} // namespace graft
