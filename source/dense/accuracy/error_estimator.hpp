// Finds how fast refinement converges, and so the error of its result, by the probes that
// rules.hpp describes.
#pragma once

#include "dense/factored.hpp"

#include <graft/buffer.hpp>
#include <graft/cpu.hpp>

#include <vector>

namespace graft {

inline std::vector<double> first_probe(size_t n) {
  std::vector<double> probe(n);
  for (size_t j = 0; j < n; ++j)
    probe[j] = probe_entry(j);
  return probe;
}

// The same, kept between calls.
class ProbeEntries {
public:
  const double *first(size_t count) {
    while (entries_.size() < count)
      entries_.push_back(probe_entry(entries_.size()));
    return entries_.data();
  }

private:
  std::vector<double> entries_;
};

// What even probes say of some factors. It holds for every right-hand side.
struct FactorQuality {
  double rate = 0;
  double least_solution = HUGE_VAL; // of which they vouch for the largest component

  bool is_valid() const { return least_solution < HUGE_VAL; }
};

// What graded probes say of some solutions.
struct Estimate {
  double rate = 0;
  double error = HUGE_VAL; // as a share of each solution's largest component
};

class ErrorEstimator {
public:
  FactorQuality vouch(const Factored &a, size_t n);
  // The same in two parts, for a caller that divides the first product along with other vectors.
  void start_even(const Factored &a, Matrix product) {
    const size_t n = product.columns;
    if (const double *known = a.first_product())
      Cpu::Team().for_each(static_cast<int>(n), [&](int i) { product(0, i) = known[i]; });
    else
      a.multiply(as_row(entries_.first(n), n), product);
    const auto entry = [&](size_t i) { return product(0, i); };
    least_solution_ = least_term / extreme_of(n, 1, entry, Least{});
  }
  FactorQuality finish_even(const Factored &a, ConstMatrix recovered, ConstMatrix solutions = {}) {
    const size_t n = recovered.columns;
    const double *p = entries_.first(n);
    const double miss = largest_of(n, [&](size_t i) { return recovered(0, i) - p[i]; });
    return miss <= sure_chance ? FactorQuality{miss, least_solution_}
                               : go_on_evenly(a, n, miss, solutions);
  }

  Estimate estimate(const Factored &a, const Vectors &solved, ConstMatrix correction,
                    ProbeRule rule);

private:
  FactorQuality go_on_evenly(const Factored &a, size_t n, double first_miss, ConstMatrix solutions);
  void prepare(size_t n);
  double probe(const Factored &a, int number);

  ProbeEntries entries_;
  double least_solution_ = 0;
  Buffer<Cpu> storage_;
  Matrix sizes_, missed_, probe_, product_;
};

} // namespace graft
