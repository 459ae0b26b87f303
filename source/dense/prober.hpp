// Estimates the error of refined solutions, by the probes that accuracy.hpp describes.
#pragma once

#include "dense/factored.hpp"

#include <graft/buffer.hpp>
#include <graft/cpu.hpp>

#include <vector>

namespace graft {

// probe_entry(0), probe_entry(1), ...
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

class Prober {
public:
  // The least size of a solution for which even probes vouch; infinite if they fail.
  double least_vouched(const Factored &a, size_t n, ProbeRule rule);
  // One such probe in two parts, for a caller that divides the product along with other vectors.
  void start_even(const Factored &a, Matrix product, int number = 0) {
    const size_t n = product.columns;
    even_ = entries(n, number);
    if (const double *known = number == 0 ? a.first_product() : nullptr)
      Cpu::Team().for_each(static_cast<int>(n), [&](int i) { product(0, i) = known[i]; });
    else
      a.multiply(as_row(even_, n), product);
    least_product_ = extreme_of(
        n, 1, [&](size_t i) { return product(0, i); }, Least{});
  }
  double finish_even(ConstMatrix recovered, ProbeRule rule = strict_probes) const {
    const auto missed = [&](size_t i) { return recovered(0, i) - even_[i]; };
    return largest_of(recovered.columns, missed) < rule.tolerance ? least_term / least_product_
                                                                  : HUGE_VAL;
  }

  // By graded probes, as a share of each solution's largest component; infinite if they fail.
  double estimate(const Factored &a, const Vectors &solved, ConstMatrix correction, ProbeRule rule);

private:
  const double *entries(size_t n, int number) {
    return entries_.first((number + 1) * n) + number * n;
  }

  ProbeEntries entries_;
  const double *even_ = nullptr; // the probe in hand
  double least_product_ = 0;
  Buffer<Cpu> storage_;
};

} // namespace graft
