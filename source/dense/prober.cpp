#include "dense/prober.hpp"

namespace graft {

double Prober::least_vouched(const Factored &a, size_t n, ProbeRule rule) {
  const Matrix both = storage_.matrix(2, round_up(n, 8));
  const Matrix product = both.block(0, 0, 1, n), recovered = both.block(1, 0, 1, n);
  double least = 0;
  for (int number = 0; number < rule.passes && least < HUGE_VAL; ++number) {
    start_even(a, product, number);
    a.divide(product, recovered);
    least = std::max(least, finish_even(recovered, rule));
  }
  return least;
}

double Prober::estimate(const Factored &a, const Vectors &solved, ConstMatrix correction,
                        ProbeRule rule) {
  const size_t count = solved.x.rows;
  const size_t n = solved.x.columns;
  const Matrix all = storage_.matrix(4 * count, round_up(n, 8));
  const auto part = [&](size_t index) { return all.block(index * count, 0, count, n); };
  const Matrix sizes = part(0), probes = part(1), products = part(2), missed = part(3);
  const auto for_each = [&](auto body) {
    for (size_t k = 0; k < count; ++k)
      for (size_t i = 0; i < n; ++i)
        body(k, i);
  };
  const auto first_size = [&](size_t k, size_t i) {
    return graded_size(rule, solved.x(k, i), correction(k, i));
  };
  const auto probe = [&](int number) {
    const double *p = entries(n, number + 1);
    for_each([&](size_t k, size_t i) { probes(k, i) = sizes(k, i) * p[i]; });
    a.multiply(probes, products);
    a.divide(products, missed);
    for_each([&](size_t k, size_t i) { missed(k, i) = std::abs(missed(k, i) - probes(k, i)); });
    return holds_everywhere(
        sizes, [&](size_t k, size_t i) { return missed(k, i) < rule.tolerance * sizes(k, i); });
  };
  // e = d + G e, where e is about as large as the probe. If b = 0, then x = 0 is exact.
  const auto worst_error = [&] {
    return largest_of(count, [&](size_t k) {
      const auto error = [&](size_t i) { return first_size(k, i) + missed(k, i); };
      return largest_in(solved.b.row(k), n) == 0
                 ? 0
                 : largest_of(n, error) / largest_in(solved.x.row(k), n);
    });
  };
  const auto widen = [&] {
    for (size_t k = 0; k < count; ++k) {
      const double floor = rule.floor * largest_in(solved.x.row(k), n);
      for (size_t i = 0; i < n; ++i)
        sizes(k, i) = std::max({sizes(k, i), rule.widening * missed(k, i), floor});
    }
    return worst_error() < 1;
  };

  double error = HUGE_VAL;
  detail::run_vectorised([&] {
    for_each([&](size_t k, size_t i) { sizes(k, i) = first_size(k, i); });
    if (recovers_probes(rule, probe, widen))
      error = worst_error();
  });
  return error;
}

} // namespace graft
