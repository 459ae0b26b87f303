// Seeded linear systems, and the checks of their solutions. Include it last, as harness.hpp.
#pragma once

#include <graft/batch.h>
#include <graft/dense.h>
#include <graft/fixed_point.h>
#include <graft/legacy.h>

#include "matrices.hpp"

#include <array>
#include <deque>
#include <malloc.h>
#include <numeric>
#include <utility>

#include "harness.hpp"

// For loops over cases: a failure says which one it was.
#define ASSERT_AT_MOST(value, limit, name, n)                                                      \
  ck_assert_msg((value) <= (limit), "%s, n = %zu: %s is %.3g, above %.3g", name, size_t(n),        \
                #value, double(value), double(limit))

#define ASSERT_STATUS(call, expected, name, n)                                                     \
  do {                                                                                             \
    const int returned = (call);                                                                   \
    ck_assert_msg(returned == (expected), "%s, n = %zu: %s is %d, not %d: %s", name, size_t(n),    \
                  #call, returned, int(expected), graft_last_error());                             \
  } while (false)

namespace test {

using Values = std::vector<double>;
using Sizes = std::vector<size_t>;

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

// ---- Matrices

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

// ---- Checks. An error is NaN if the result has one.

inline double worse(double error, long double other) {
  return std::isnan(error) || other <= error ? error : static_cast<double>(other);
}

// Entries below this have lost digits to underflow on their way.
constexpr double negligible = 1e-280;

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

// The least relative change of the entries of a and b that makes x exact (Oettli and Prager).
inline double backward_error(const Padded &a, const Padded &b, const Padded &x) {
  double error = 0;
  for (size_t j = 0; j < b.columns(); ++j)
    for (size_t i = 0; i < a.rows(); ++i) {
      long double residual = b(i, j);
      long double size = std::abs(residual) + negligible;
      for (size_t k = 0; k < a.rows(); ++k) {
        const long double term = static_cast<long double>(a(i, k)) * x(k, j);
        residual -= term;
        size += std::abs(term);
      }
      error = worse(error, std::abs(residual) / size);
    }
  return error;
}

// Rounding the exact solution costs 1.1e-16.
inline void assert_solves(const char *name, const Padded &a, const Padded &b, const Padded &x) {
  ASSERT_AT_MOST(backward_error(a, b, x), 1e-15, name, a.rows());
  ck_assert(x.is_padding_intact());
}

// |a inverse v - v| against |a| |inverse| |v|, for one v.
inline double inverse_error(const Padded &a, const Padded &inverse) {
  const size_t n = a.rows();
  const auto magnitudes = [n](const Padded &m) {
    return tabulate(n, m.columns(), [&](size_t i, size_t j) { return std::abs(m(i, j)); });
  };
  const Padded v = tabulate(n, 1, [](size_t i, size_t) { return 2 + std::sin(i); });
  const Values sizes = product(magnitudes(a), product(magnitudes(inverse), v)).values();
  return largest_difference(product(a, product(inverse, v)).values(), v.values()) /
         *std::max_element(sizes.begin(), sizes.end());
}

// The worst relative error of an entry of the inverse of an M-matrix. The reference is Gauss-Jordan
// in long double, without exchanges, which subtracts only on the diagonal.
inline double entrywise_error(const Padded &a, const Padded &inverse) {
  const size_t n = a.rows();
  const Values entries = a.values();
  std::vector<long double> exact(entries.begin(), entries.end());
  for (size_t k = 0; k < n; ++k) {
    long double *pivot_row = &exact[k * n];
    const long double pivot = std::exchange(pivot_row[k], 1);
    std::for_each(pivot_row, pivot_row + n, [&](long double &entry) { entry /= pivot; });
    for (size_t i = 0; i < n; ++i)
      if (long double *row = &exact[i * n]; i != k && row[k] != 0) {
        const long double factor = std::exchange(row[k], 0);
        for (size_t j = 0; j < n; ++j)
          row[j] -= factor * pivot_row[j];
      }
  }
  double error = 0;
  for (size_t k = 0; k < n * n; ++k)
    error = worse(error,
                  std::abs(inverse(k / n, k % n) - exact[k]) / (std::abs(exact[k]) + negligible));
  return error;
}

inline double least_entry(const Padded &a) { return gsl_matrix_min(a); }

inline void assert_inverts(const Kind &kind, const Padded &a, const Padded &inverse) {
  const size_t n = a.rows();
  ASSERT_AT_MOST(inverse_error(a, inverse), 1e-13, kind.name, n);
  ck_assert(inverse.is_padding_intact());
  if (!kind.is_chain)
    return;
  ASSERT_AT_MOST(-least_entry(inverse), 0, kind.name, n);
  if (n <= 130) {
    ASSERT_AT_MOST(entrywise_error(a, inverse), 1e-12, kind.name, n);
    return;
  }
  // The reference would take seconds. Some columns must be stable entry by entry.
  const Padded units = tabulate(n, 8, [&](size_t i, size_t j) { return i == j * n / 8 ? 1 : 0; });
  const Padded columns = tabulate(n, 8, [&](size_t i, size_t j) { return inverse(i, j * n / 8); });
  ASSERT_AT_MOST(backward_error(a, units, columns), 1e-12, kind.name, n);
}

inline bool is_warning(int status) {
  return status == GRAFT_RELATIVE_RESIDUAL || status == GRAFT_ABSOLUTE_RESIDUAL;
}

// Passes for a graft_factors *, and frees it.
class Factors {
public:
  Factors() = default;
  Factors(const Factors &) = delete;
  Factors &operator=(const Factors &) = delete;
  ~Factors() { graft_factors_free(handle_); }

  operator const graft_factors *() const { return handle_; }
  graft_factors **out() { return &handle_; }

private:
  graft_factors *handle_ = nullptr;
};

// ---- Batches

struct Member {
  Kind kind;
  Padded a, b;
  graft_status expected = GRAFT_SUCCESS; // of the solve
};

using Batch = std::deque<Member>;

// The members take the sizes in turn, and the kinds too.
inline Batch regular_batch(const Random &random, size_t count, const Sizes &sizes) {
  Batch batch;
  for (size_t k = 0; k < count; ++k) {
    const Kind &kind = kinds[k % kinds.size()];
    const size_t n = sizes[k % sizes.size()];
    batch.push_back({kind, kind.make(random, n), right_sides(random, n)});
  }
  return batch;
}

// Member 1 has a warning, and the first failure is that of member 3. Sizes are above 2.
inline Batch faulty_batch(const Random &random, const Sizes &sizes) {
  Batch batch = regular_batch(random, 21, sizes);
  const auto doomed = [&](size_t k, graft_status status) -> Padded & {
    batch[k].expected = status;
    return batch[k].a;
  };
  spoil_fullest_row(doomed(1, GRAFT_RELATIVE_RESIDUAL), batch[1].b, 1e-3);
  std::fill_n(&doomed(3, GRAFT_SINGULAR)(1), batch[3].a.rows(), 0);
  doomed(4, GRAFT_NOT_FINITE)(2, 1) = NAN;
  gsl_matrix_memcpy(doomed(8, GRAFT_SINGULAR), dependent_rows(random, batch[8].a.rows()));
  spoil_fullest_row(doomed(12, GRAFT_ABSOLUTE_RESIDUAL), batch[12].b, 0);
  gsl_matrix_set_zero(doomed(15, GRAFT_SINGULAR));
  doomed(20, GRAFT_NOT_FINITE)(0, 0) = INFINITY;
  return batch;
}

// What a call made of a batch.
struct Results {
  bool are_inverses;
  std::vector<graft_status> status;
  graft_status overall = GRAFT_INTERNAL_ERROR;
  std::string message{};
  std::deque<Padded> members{};

  Results(bool inverses, size_t count)
      : are_inverses(inverses), status(count, GRAFT_INTERNAL_ERROR) {}

  void record(graft_status returned) {
    overall = returned;
    message = graft_last_error();
  }
};

inline void assert_right(const Batch &batch, const Results &results) {
  for (size_t k = 0; k < batch.size(); ++k) {
    const auto &[kind, a, b, expected] = batch[k];
    const Padded &result = results.members[k];
    const graft_status status = results.status[k];
    const std::string name = "member " + std::to_string(k) + ", " + kind.name;
    if (is_warning(expected) && results.are_inverses) { // b, which causes it, has no part here
      ck_assert((is_warning(status) || status == GRAFT_SUCCESS) && !is_blank(result));
      continue;
    }
    ASSERT_STATUS(status, expected, name.c_str(), a.rows());
    if (status != GRAFT_SUCCESS && !is_warning(status))
      ck_assert_msg(is_blank(result), "%s was written", name.c_str());
    else if (results.are_inverses)
      assert_inverts({name.c_str(), kind.make, kind.is_chain}, a, result);
    else
      assert_solves(name.c_str(), a, b, result);
  }
  const auto gravity = [](graft_status s) {
    return s == GRAFT_SUCCESS ? 0 : is_warning(s) ? 1 : 2;
  };
  const auto first = std::max_element(results.status.begin(), results.status.end(),
                                      [&](auto s, auto t) { return gravity(s) < gravity(t); });
  ck_assert_int_eq(results.overall, *first);
  if (*first != GRAFT_SUCCESS)
    ASSERT_CONTAINS(results.message, "member " + std::to_string(first - results.status.begin()));
}

template <class Array>
decltype(auto) on_host(const Array &array) {
  if constexpr (std::is_same_v<Array, Padded>)
    return array;
  else
    return array.host();
}

// In these two, Array is Padded or its like on the device, and stream is nothing or one argument.
template <class Array, class Solve, class Invert, class... Stream>
void assert_packed_calls_right(const Batch &batch, Solve solve, Invert invert, Stream... stream) {
  const size_t count = batch.size();
  const size_t n = batch[0].a.rows();
  const auto pack = [&](Padded Member::*part) {
    Values all;
    for (const Member &member : batch) {
      const Values values = (member.*part).values();
      all.insert(all.end(), values.begin(), values.end());
    }
    return Padded(1, all.size(), all);
  };
  const auto data = [](const Array &array) { return array.vector()->data; };
  const Array a(pack(&Member::a));
  const Array b(pack(&Member::b));
  for (const bool inverses : {false, true}) {
    const size_t columns = inverses ? n : 1;
    const Array x(blank(1, count * n * columns));
    Results results(inverses, count);
    graft_status *status = results.status.data();
    results.record(inverses ? invert(count, n, data(a), data(x), status, stream...)
                            : solve(count, n, data(a), data(b), data(x), status, stream...));
    const Padded &all = on_host(x);
    ck_assert(all.is_padding_intact());
    for (const double *first = &all(0); results.members.size() < count; first += n * columns)
      results.members.emplace_back(n, columns, Values(first, first + n * columns));
    assert_right(batch, results);
  }
}

template <class Array, class Solve, class Invert, class... Stream>
void assert_mixed_calls_right(const Batch &batch, Solve solve, Invert invert, Stream... stream) {
  for (const bool inverses : {false, true}) {
    std::deque<Array> inputs;
    std::deque<Array> outputs;
    std::vector<gsl_matrix *> a;
    std::vector<gsl_matrix *> inverse;
    std::vector<gsl_vector *> b;
    std::vector<gsl_vector *> x;
    for (const Member &member : batch) {
      const size_t n = member.a.rows();
      a.push_back(inputs.emplace_back(member.a));
      b.push_back(inputs.emplace_back(member.b).vector());
      inverse.push_back(outputs.emplace_back(blank(n, inverses ? n : 1)));
      x.push_back(outputs.back().vector());
    }
    Results results(inverses, batch.size());
    graft_status *status = results.status.data();
    results.record(inverses ? invert(a.size(), a.data(), inverse.data(), status, stream...)
                            : solve(a.size(), a.data(), b.data(), x.data(), status, stream...));
    for (const Array &output : outputs) {
      const Padded &result = on_host(output);
      ck_assert(result.is_padding_intact());
      results.members.push_back(result);
    }
    assert_right(batch, results);
  }
}

// Many members that are quick to make and to check. All differ, and every 997th has a zero row.
// It asserts nothing, so a caller can clean up before it fails.
class LongBatch {
public:
  LongBatch(size_t count, size_t n) : n_(n), a_(count * n * n), b_(count * n), status_(count) {
    for (size_t line = 0; line < count * n; ++line) {
      const size_t k = line / n;
      const size_t i = line % n;
      for (size_t j = 0; j < n && !(is_singular(k) && i == 1); ++j) {
        const size_t entry = (i * j + k) % 4 + (j == (i + k) % n ? 4 * n + k % 101 : 0);
        a_[line * n + j] = static_cast<double>(entry);
        b_[line] += a_[line * n + j] * exact(k, j);
      }
    }
  }

  size_t wrong_solutions() {
    Values x(b_.size(), unwritten);
    graft_solve_batched(status_.size(), n_, a_.data(), b_.data(), x.data(), status_.data());
    return count_wrong(x, [&](size_t k, size_t i) { return x[k * n_ + i]; });
  }

  size_t wrong_inverses() {
    Values inverse(a_.size(), unwritten);
    graft_invert_batched(status_.size(), n_, a_.data(), inverse.data(), status_.data());
    return count_wrong(inverse, [&](size_t k, size_t i) {
      const double *row = &inverse[(k * n_ + i) * n_];
      return std::inner_product(row, row + n_, &b_[k * n_], 0.0);
    });
  }

private:
  static bool is_singular(size_t k) { return k % 997 == 996; }
  static double exact(size_t k, size_t i) { return static_cast<double>(k + i + 1); }

  template <class Solution>
  size_t count_wrong(const Values &result, Solution solution) const {
    const size_t each = result.size() / status_.size();
    size_t wrong = 0;
    for (size_t k = 0; k < status_.size(); ++k) {
      bool right = status_[k] == (is_singular(k) ? GRAFT_SINGULAR : GRAFT_SUCCESS);
      for (size_t i = 0; i < (is_singular(k) ? each : n_); ++i)
        right = right && (is_singular(k) ? result[k * each + i] == unwritten
                                         : std::abs(solution(k, i) / exact(k, i) - 1) < 1e-11);
      wrong += right ? 0 : 1;
    }
    return wrong;
  }

  size_t n_;
  Values a_, b_;
  std::vector<graft_status> status_;
};

// ---- Memory

// What malloc has handed out. A sanitizer has a heap and a test for leaks of its own.
inline double heap_bytes() {
#if __GLIBC_PREREQ(2, 33)
  const auto heap = mallinfo2();
#else
  const auto heap = mallinfo();
#endif
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

// Small calls of every sort, some of which fail. Returns whether all ended as they should.
inline bool make_calls(int count) {
  const auto assemble = [](const graft_cells *cells, void *) {
    std::fill_n(cells->a, cells->count, 1);
    return 0;
  };
  const auto update = [](const graft_cells *cells, void *) {
    std::fill_n(cells->converged, cells->count, 1);
    return 0;
  };
  Values a{4, 1, 1, 3, 0, 0, 1, 1};
  Values b{1, 2, 3, 4};
  Values x(4);
  const Padded matrix(2, 2, a);
  const Padded column(2, 1, b);
  const Padded result(2, 1);
  bool right = true;
  for (int round = 0; right && round < count / 10; ++round) { // freeing the factors is the tenth
    const auto factor = round % 2 == 0 ? graft_factor_lu : graft_factor_cholesky;
    Factors factors;
    right = solve_matrix(a.data(), b.data(), 2, x.data(), round) == 0 &&
            invert_matrix(a.data(), x.data(), 2) == 0 && factor(matrix, factors.out()) == 0 &&
            graft_factors_solve(factors, column.vector(), result.vector()) == 0 &&
            graft_factors_log_det(factors, x.data(), nullptr) == 0 &&
            graft_solve_batched(2, 2, a.data(), b.data(), x.data(), nullptr) == GRAFT_SINGULAR &&
            graft_fixed_point(2, 1, 5, assemble, update, nullptr, nullptr, nullptr, 1) == 0 &&
            graft_solve(column, column.vector(), result.vector()) == GRAFT_SHAPE_MISMATCH &&
            solve_matrix(nullptr, b.data(), 2, x.data(), round) == 4;
  }
  return right;
}

} // namespace test
