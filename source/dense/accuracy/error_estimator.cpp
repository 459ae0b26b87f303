#include "dense/accuracy/error_estimator.hpp"

namespace graft {

void ErrorEstimator::prepare(size_t n) {
  const Matrix all = storage_.matrix(4, round_up(n, 8));
  size_t row = 0;
  for (Matrix *vector : {&sizes_, &missed_, &probe_, &product_})
    *vector = all.block(row++, 0, 1, n);
}

// Leaves |G p| in missed_, and returns the most of that over the sizes. Inline, or else
// run_vectorised could not compile it again.
inline double ErrorEstimator::probe(const Factored &a, int number) {
  const size_t n = sizes_.columns;
  const double *entries = entries_.first((number + 1) * n) + number * n;
  for (size_t i = 0; i < n; ++i)
    probe_(0, i) = sizes_(0, i) * entries[i];
  a.multiply(probe_, product_);
  a.divide(product_, missed_);
  for (size_t i = 0; i < n; ++i)
    missed_(0, i) = std::abs(missed_(0, i) - probe_(0, i));
  return largest_of(n, [&](size_t i) { return missed_(0, i) / sizes_(0, i); });
}

FactorQuality ErrorEstimator::vouch(const Factored &a, size_t n) {
  prepare(n);
  start_even(a, product_);
  a.divide(product_, missed_);
  return finish_even(a, missed_);
}

FactorQuality ErrorEstimator::go_on_evenly(const Factored &a, size_t n, double first_miss,
                                           ConstMatrix solutions) {
  // Where the components span forty orders, one graded probe is likely to do.
  const auto component = [&](size_t i) { return solutions(0, i); };
  const auto unless_zero = [&](size_t i) { return component(i) != 0 ? component(i) : HUGE_VAL; };
  const bool is_graded = solutions.rows > 0 && extreme_of(n, HUGE_VAL, unless_zero, Least{}) <
                                                   1e-40 * largest_of(n, component);
  if (!(first_miss < most_miss) || is_graded)
    return {};
  prepare(n);
  std::fill_n(sizes_.data, n, 1);
  double rate = HUGE_VAL;
  detail::run_vectorised([&] {
    rate = find_rate(
        quick_probes, most_miss, first_miss, [&](int number) { return probe(a, number); },
        [] { return false; });
  });
  return rate < most_miss && a.allows_rate(rate) ? FactorQuality{rate, least_solution_}
                                                 : FactorQuality();
}

// One probe serves all solutions. Each is scaled to the least of them, at which underflow shows.
Estimate ErrorEstimator::estimate(const Factored &a, const Vectors &solved, ConstMatrix correction,
                                  ProbeRule rule) {
  const size_t n = solved.x.columns;
  prepare(n);
  double *sizes = sizes_.data;
  // If b = 0, then x = 0 is exact, provided that the matrix is regular.
  const auto size_of = [&](size_t k) {
    return largest_in(solved.b.row(k), n) == 0 ? HUGE_VAL : largest_in(solved.x.row(k), n);
  };
  const double least = extreme_of(solved.x.rows, HUGE_VAL, size_of, Least{});
  const double floor = least < HUGE_VAL ? rule.floor * least : 0;
  const auto widen = [&] {
    for (size_t i = 0; i < n; ++i)
      sizes[i] = std::max({sizes[i], rule.widening * missed_(0, i), floor});
    return largest_in(missed_.data, n) < least;
  };

  Estimate found;
  detail::run_vectorised([&] {
    std::fill_n(sizes, n, least < HUGE_VAL ? 0 : 1);
    for (size_t k = 0; k < solved.x.rows; ++k)
      if (const double size = size_of(k); size < HUGE_VAL)
        for (size_t i = 0; i < n; ++i)
          sizes[i] = std::max(sizes[i], graded_size(rule, solved.x(k, i) * (least / size),
                                                    correction(k, i) * (least / size)));
    const double at_first = largest_in(sizes, n);
    const double rate = find_rate(
        rule, most_miss, HUGE_VAL, [&](int number) { return probe(a, number); }, widen);
    if (least > 0 && rate < most_miss && a.allows_rate(rate))
      found = {rate, error_bound(at_first, largest_in(missed_.data, n)) / least};
  });
  return found;
}

} // namespace graft
