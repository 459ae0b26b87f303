#include "dense/host/sparse_lu.hpp"

#include <numeric>
#include <utility>

namespace graft {
namespace {

// The multiplications up to which this beats the dense solver, with a margin, since those of an
// attempt that fails are lost. Past a few n^2 a GPU would win, if there is one.
double budget_of(size_t size, bool for_inverse) {
  const auto n = static_cast<double>(size);
  return (for_inverse ? 6 : 1) * n * n * std::min(n / 200, 2.0);
}

// Rows that span no more than this fill in little as they stand.
constexpr int narrow_span = 32;

} // namespace

bool SparseLu::factor(ConstMatrix a, Pattern pattern, bool for_inverse) {
  n_ = a.rows;
  const double budget = budget_of(n_, for_inverse);
  bool is_factored = false;
  detail::run_vectorised(
      [&] { is_factored = collect(a, pattern, for_inverse, budget) && eliminate(budget); });
  return is_factored;
}

bool SparseLu::collect(ConstMatrix a, Pattern pattern, bool transposes, double budget) {
  size_t count = 0;
  for (size_t word = 0; word < n_ * pattern.columns; ++word)
    count += __builtin_popcountll(pattern.data[word]);
  // Even a band with that many entries would take this long.
  if (const auto entries = static_cast<double>(count); entries * entries > 4 * budget * double(n_))
    return false;

  by_rows_.resize(count);
  Entry *next = by_rows_.data();
  int span = 0;
  for (int i = 0; i < static_cast<int>(n_); ++i) {
    const Entry *first = next;
    for_each_bit(pattern.row(i), pattern.columns, [&](int j) { *next++ = {i, j, a(i, j)}; });
    if (next == first)
      return false;
    span = std::max(span, next[-1].column - first->column);
  }

  bool is_finite = true;
  in_order_ = transposes;
  places_.assign(n_, 0);
  for (Entry &entry : by_rows_) {
    is_finite &= std::isfinite(entry.value);
    if (transposes) {
      std::swap(entry.row, entry.column);
      in_order_ &= (entry.value > 0) == (entry.row == entry.column);
    }
    ++places_[entry.column];
  }
  order_columns(span <= narrow_span);
  entries_.resize(count);
  for (const Entry &entry : by_rows_)
    entries_[places_[entry.column]++] = entry;
  return is_finite;
}

// Takes the emptiest columns first, which keeps a full row, such as a sum rule, from spreading.
// Turns the columns' counts in places_ into their starts.
void SparseLu::order_columns(bool is_narrow) {
  steps_.resize(n_ + 1);
  if (is_narrow) {
    for (size_t j = 0; j < n_; ++j)
      steps_[j].column = static_cast<int>(j);
  } else {
    turn_.assign(n_ + 2, 0); // a counting sort
    for (const size_t count : places_)
      ++turn_[count + 1];
    std::partial_sum(turn_.begin(), turn_.end(), turn_.begin());
    for (size_t j = 0; j < n_; ++j)
      steps_[turn_[places_[j]]++].column = static_cast<int>(j);
  }
  size_t start = 0;
  for (size_t k = 0; k < n_; ++k) {
    steps_[k].entries = start;
    start += std::exchange(places_[steps_[k].column], start);
  }
  steps_[n_].entries = start;
}

bool SparseLu::eliminate(double budget) {
  waiting_ = round_up(n_, 64);
  turn_.resize(n_);
  std::iota(turn_.begin(), turn_.end(), waiting_);
  touched_.assign(2 * pattern_words(n_), 0);
  column_.assign(n_, 0);
  steps_[0].lower = steps_[0].upper = 0;

  double spent = 0;
  double lately = 0; // per column
  for (size_t k = 0; k < n_; ++k) {
    if (lower_.size() < steps_[k].lower + n_)
      lower_.resize(2 * steps_[k].lower + n_);
    if (upper_.size() < steps_[k].upper + n_)
      upper_.resize(2 * steps_[k].upper + n_);
    const auto cost = static_cast<double>(update_column(k));
    spent += cost;
    lately += (cost - lately) / 32;
    if (spent + lately * static_cast<double>(n_ - k) > budget || !choose_pivot(k))
      return false;
  }
  return true;
}

// Applies to column k the earlier steps that reach it, in their order. Returns their cost.
size_t SparseLu::update_column(size_t k) {
  double *const column = column_.data();
  std::uint64_t *const touched = touched_.data();
  const auto touch = [&, turn = turn_.data()](int row) {
    touched[turn[row] / 64] |= std::uint64_t{1} << turn[row] % 64;
  };
  for (size_t e = steps_[k].entries, end = steps_[k + 1].entries; e < end; ++e) {
    column[entries_[e].row] = entries_[e].value;
    touch(entries_[e].row);
  }

  size_t cost = 0;
  Elimination *upper = &upper_[steps_[k].upper];
  for (size_t word = 0; word <= k / 64; ++word)
    while (touched[word] != 0) {
      const Step *step = &steps_[64 * word + __builtin_ctzll(touched[word])];
      touched[word] &= touched[word] - 1;
      const double entry = std::exchange(column[step->pivot_row], 0);
      *upper++ = {step->pivot_row, 0, entry};
      const Elimination *const end = &lower_[step[1].lower];
      for (const Elimination *lower = &lower_[step->lower]; lower != end; ++lower) {
        column[lower->target] -= lower->factor * entry;
        touch(lower->target);
      }
      cost += 1 + step[1].lower - step->lower;
    }
  steps_[k + 1].upper = upper - upper_.data();
  return cost;
}

bool SparseLu::choose_pivot(size_t k) {
  Step &step = steps_[k];
  Elimination *const first = &lower_[step.lower];
  Elimination *last = first;
  Elimination *pivot = nullptr;
  double best = 0;
  std::uint64_t *const waiting_rows = &touched_[waiting_ / 64];
  for_each_bit(waiting_rows, waiting_ / 64, [&](int row) {
    const double value = column_[row];
    const double size = !in_order_ ? std::abs(value) : row == step.column ? value : 0;
    pivot = size > best ? last : pivot;
    best = std::max(best, size);
    *last++ = {row, 0, value};
    waiting_rows[row / 64] = 0;
  });
  if (pivot == nullptr)
    return false;

  const int row = step.pivot_row = pivot->target;
  const double reciprocal = step.reciprocal = 1 / pivot->factor;
  column_[row] = 0;
  turn_[row] = k;
  *pivot = *--last;
  steps_[k + 1].lower = last - lower_.data();
  for (Elimination *lower = first; lower != last; ++lower) {
    column_[lower->target] = 0;
    *lower = {lower->target, row, lower->factor * reciprocal};
  }
  for (Elimination *upper = &upper_[step.upper], *end = &upper_[steps_[k + 1].upper]; upper != end;
       ++upper)
    *upper = {upper->target, row, upper->factor * reciprocal};
  return true;
}

} // namespace graft
