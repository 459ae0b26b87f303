// Seeded batches, and the checks of the calls on them.
#pragma once

#include <graft/batch.h>

#include <deque>

#include "dense/solution_checks.hpp"

namespace test {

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

} // namespace test
