// Seeded linear systems.
#pragma once

#include <graft/view.hpp>

#include "support/matrices.hpp"

#include <array>
#include <numeric>

namespace test {

using Values = std::vector<double>;
using Sizes = std::vector<size_t>;

inline graft::Matrix view(const Padded &a) {
  const gsl_matrix *matrix = a;
  return {matrix->data, matrix->size1, matrix->size2, matrix->tda};
}

// Both sides of the sizes at which the solvers change their method.
inline Sizes sizes_between(size_t least, size_t most) {
  Sizes sizes;
  for (const size_t n : {1,  2,  3,  5,  7,   8,   9,   15,  16,  17,  23,  24,  25,   31,  32,
                         33, 63, 64, 65, 130, 255, 256, 257, 319, 321, 511, 513, 1023, 1025})
    if (least <= n && n <= most)
      sizes.push_back(n);
  return sizes;
}

template <class Entry>
Padded tabulate(size_t rows, size_t columns, Entry entry) {
  Padded a(rows, columns);
  for (size_t i = 0; i < rows; ++i)
    for (size_t j = 0; j < columns; ++j)
      a(i, j) = entry(i, j);
  return a;
}

// What a result holds before the call.
constexpr double unwritten = -77;

inline Padded blank(size_t rows, size_t columns = 1) {
  return {rows, columns, Values(rows * columns, unwritten)};
}

inline bool is_blank(const Padded &x) {
  return x.values() == Values(x.rows() * x.columns(), unwritten);
}

inline double signed_uniform(const Random &random) { return gsl_ran_flat(random, -1, 1); }

// Of size 1 to 2, so that a relative residual means something.
inline Padded right_sides(const Random &random, size_t n, size_t columns = 1) {
  return tabulate(n, columns, [&](size_t, size_t) {
    const double value = signed_uniform(random);
    return value + std::copysign(1.0, value);
  });
}

inline Sizes permutation(const Random &random, size_t n) {
  Sizes order(n);
  std::iota(order.begin(), order.end(), 0);
  gsl_ran_shuffle(random, order.data(), n, sizeof(size_t));
  return order;
}

inline Padded permuted(const Padded &a, const Sizes &rows, const Sizes &columns) {
  return tabulate(a.rows(), a.rows(), [&](size_t i, size_t j) { return a(rows[i], columns[j]); });
}

inline Padded shuffled(const Random &random, const Padded &a) {
  const Sizes rows = permutation(random, a.rows());
  return permuted(a, rows, permutation(random, a.rows()));
}

// Random where has(i, j), and with a diagonal that keeps a sparse matrix well conditioned.
template <class Pattern>
Padded with_pattern(const Random &random, size_t n, Pattern has) {
  return tabulate(n, n, [&](size_t i, size_t j) {
    const double value = i == j || has(i, j) ? signed_uniform(random) : 0;
    return i == j ? value + std::copysign(1.5, value) : value;
  });
}

inline Padded full(const Random &random, size_t n) {
  return tabulate(n, n, [&](size_t, size_t) { return signed_uniform(random); });
}

inline Padded tiny_diagonal(const Random &random, size_t n) {
  return tabulate(n, n, [&](size_t i, size_t j) {
    return signed_uniform(random) * (i == j && n > 1 ? 1e-18 : 1);
  });
}

// Of 1 to 27 rows, as the ions of an element make them.
inline Padded small_blocks(const Random &random, size_t n) {
  Sizes block;
  while (block.size() < n)
    block.insert(block.end(), 1 + gsl_rng_uniform_int(random, std::min<size_t>(27, n / 2 + 1)),
                 size_t{block.size()});
  return shuffled(random, with_pattern(random, n, [&](size_t i, size_t j) {
                    return block[i] == block[j] &&
                           (i + 1 == j || j + 1 == i || gsl_rng_uniform(random) < 0.15);
                  }));
}

inline Padded large_blocks(const Random &random, size_t n) {
  const auto block = [&](size_t i) { return i < n / 8 ? 0 : i < n / 3 ? 1 : 2; };
  return shuffled(
      random, with_pattern(random, n, [&](size_t i, size_t j) { return block(i) == block(j); }));
}

// As a rate matrix is, with its conservation law.
inline Padded band_and_row(const Random &random, size_t n) {
  const size_t dense = gsl_rng_uniform_int(random, n);
  return with_pattern(random, n,
                      [&](size_t i, size_t j) { return i == dense || (i <= j + 2 && j <= i + 1); });
}

// Elimination fills it in.
inline Padded scattered_and_row(const Random &random, size_t n) {
  return shuffled(random, with_pattern(random, n, [&](size_t i, size_t) {
                    return i == 0 || gsl_rng_uniform_int(random, n) < 4;
                  }));
}

// The first step of elimination makes it full.
inline Padded arrow(const Random &random, size_t n) {
  return with_pattern(random, n, [](size_t i, size_t j) { return i == 0 || j == 0; });
}

// I - Q, whose inverse has entries down to 1e-40 and less. A third of the rows of Q sum to exactly
// 1, and the others to less.
inline Padded chain(const Random &random, size_t n, bool sparse, bool transposed) {
  Values decay(n);
  for (size_t distance = 0; distance < n; ++distance)
    decay[distance] = std::pow(1e-60, static_cast<double>(distance) / static_cast<double>(n));
  const Sizes order = permutation(random, n);
  Padded a(n, n);
  Values q(n);
  for (size_t i = 0; i < n; ++i) {
    for (size_t j = 0; j < n; ++j) {
      const size_t distance = std::max(i, j) - std::min(i, j);
      const bool present = !sparse || distance <= 1 || gsl_rng_uniform_int(random, n) < 2;
      q[j] = present ? gsl_rng_uniform_pos(random) * decay[distance] : 0;
    }
    const double factor = gsl_ran_flat(random, 0.1, 0.9) / std::accumulate(q.begin(), q.end(), 0.0);
    const bool closed = i % 3 == 0 && i + 1 < n;
    for (double &entry : q)
      entry = closed ? std::floor(entry * factor * 0x1p52) * 0x1p-52 : entry * factor;
    if (closed)
      q[i + 1] += 1 - std::accumulate(q.begin(), q.end(), 0.0);
    for (size_t j = 0; j < n; ++j)
      (transposed ? a(order[j], order[i]) : a(order[i], order[j])) = (i == j ? 1 : 0) - q[j];
  }
  return a;
}

template <bool sparse, bool transposed>
Padded chain_of(const Random &random, size_t n) {
  return chain(random, n, sparse, transposed);
}

// The signs of I - Q, but no M-matrix. Without an exchange, the second pivot is all but 0.
inline Padded false_chain(const Random &random, size_t n) {
  return tabulate(n, n, [&](size_t i, size_t j) {
    return i == j ? 1 : i + j == 1 && n > 2 ? 1e-14 - 1 : -gsl_rng_uniform(random);
  });
}

struct Kind {
  const char *name;
  Padded (*make)(const Random &, size_t);
  bool is_chain = false;
};

constexpr std::array<Kind, 12> kinds{{{"full", full},
                                      {"tiny diagonal", tiny_diagonal},
                                      {"small blocks", small_blocks},
                                      {"large blocks", large_blocks},
                                      {"band and row", band_and_row},
                                      {"scattered and row", scattered_and_row},
                                      {"arrow", arrow},
                                      {"false chain", false_chain},
                                      {"full chain by rows", chain_of<false, false>, true},
                                      {"full chain by columns", chain_of<false, true>, true},
                                      {"sparse chain by rows", chain_of<true, false>, true},
                                      {"sparse chain by columns", chain_of<true, true>, true}}};

// Calls visit(kind, a) for every size and kind; past 130 rows, for "full" and a third of the rest.
template <class Visit>
void for_each_matrix(const Random &random, size_t most, Visit visit) {
  const Sizes sizes = sizes_between(1, most);
  for (size_t s = 0; s < sizes.size(); ++s)
    for (size_t k = 0; k < kinds.size(); ++k)
      if (sizes[s] <= 130 || k == 0 || (k + s) % 3 == 0)
        visit(kinds[k], kinds[k].make(random, sizes[s]));
}

inline Padded positive_definite(const Random &random, size_t n) {
  const Padded half = full(random, n);
  return tabulate(n, n, [&](size_t i, size_t j) {
    return half(i, j) + half(j, i) + (i == j ? 2 + 2 * std::sqrt(n) : 0);
  });
}

inline Padded nan_above_diagonal(const Padded &a) {
  return tabulate(a.rows(), a.rows(), [&](size_t i, size_t j) { return j > i ? NAN : a(i, j); });
}

// Integers up to size, with a last row that depends on the first two. Rounding hides that. n > 2.
inline Padded dependent_rows(const Random &random, size_t n, double size = 1000) {
  Padded a =
      tabulate(n, n, [&](size_t, size_t) { return std::round(size * signed_uniform(random)); });
  for (size_t j = 0; j < n; ++j)
    a(n - 1, j) = 3 * a(0, j) - 7 * a(1, j);
  return a;
}

// Exact for integers.
inline Padded product(const Padded &a, const Padded &x) {
  Padded b(a.rows(), x.columns());
  for (size_t i = 0; i < b.rows(); ++i)
    for (size_t j = 0; j < b.columns(); ++j) {
      long double sum = 0;
      for (size_t k = 0; k < a.columns(); ++k)
        sum += static_cast<long double>(a(i, k)) * x(k, j);
      b(i, j) = static_cast<double>(sum);
    }
  return b;
}

inline Padded small_integers(const Random &random, size_t n, size_t columns = 1) {
  return tabulate(n, columns, [&](size_t, size_t) {
    return static_cast<double>(1 + gsl_rng_uniform_int(random, 9));
  });
}

// Integers, with about this condition number in the 1-norm. n > 2.
inline Padded ill_conditioned(const Random &random, size_t n, double condition) {
  const Padded a = dependent_rows(random, n, condition / static_cast<double>(10 * n * n));
  a(n - 1, 0) += 1;
  return shuffled(random, a);
}

// Asks of a row that numbers near 1e15 add up to value, which rounding forbids. Returns the row.
inline size_t spoil_fullest_row(const Padded &a, const Padded &b, double value) {
  const size_t n = a.rows();
  const auto zeros = [&](size_t i) { return std::count(&a(i), &a(i) + n, 0.0); };
  size_t row = n / 2;
  for (size_t i = 0; i < n; ++i)
    row = zeros(i) < zeros(row) ? i : row;
  std::for_each(&a(row), &a(row) + n, [](double &entry) { entry *= 1e15; });
  b(row) = value;
  return row;
}

inline Values powers_of_ten(const Random &random, size_t n, double least, double most) {
  Values powers(n);
  for (double &power : powers)
    power = std::pow(10, least + (most - least) * gsl_rng_uniform(random));
  return powers;
}

inline Padded scaled(const Padded &a, const Values &rows, const Values &columns) {
  return tabulate(a.rows(), a.columns(),
                  [&](size_t i, size_t j) { return rows[i] * a(i, j) * columns[j]; });
}

} // namespace test
