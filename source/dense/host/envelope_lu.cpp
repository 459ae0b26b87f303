#include "dense/host/envelope_lu.hpp"

#include "dense/accuracy/zero_sums.hpp"

namespace graft {
namespace {

// An empty row gets the first panel, and fails there as a pivot.
Span span_of(const std::uint64_t *words, size_t count) {
  size_t first = 0;
  size_t last = count - 1;
  while (first < last && words[first] == 0)
    ++first;
  while (first < last && words[last] == 0)
    --last;
  if (words[first] == 0)
    return {0, 8};
  return {static_cast<int>(64 * first + __builtin_ctzll(words[first])) / 8 * 8,
          static_cast<int>(round_up(64 * last + 64 - __builtin_clzll(words[last]), 8))};
}

} // namespace

size_t EnvelopeLu::measure(size_t n, Pattern pattern) {
  Span *spans = spans_.reserve(n);
  const Span full{0, static_cast<int>(round_up(n, 8))};
  size_t below = 0;
  for (size_t i = 0; i < n; ++i) {
    spans[i] = pattern.rows == 0 ? full : span_of(pattern.row(i), pattern.columns);
    below += std::max(static_cast<int>(i / 8 * 8) - spans[i].first, 0);
  }
  return below;
}

bool EnvelopeLu::factor(ConstMatrix a, Buffer<Cpu> &scratch, const std::vector<double> &weights) {
  a_ = a;
  scales_.resize(weights.size());
  std::transform(weights.begin(), weights.end(), scales_.begin(), balancing_scale);
  const int n = static_cast<int>(a.rows);
  const int padded = static_cast<int>(round_up(n, 8));
  const Matrix storage = scratch.matrix(padded + 3, padded_stride(n));
  int *places = indices_.reserve(padded + padded / 8);
  int *reach = places + padded;
  lu_ = {n,
         rows_.reserve(padded),
         reach,
         weights.empty() ? nullptr : scales_.data(),
         probe_.first(padded),
         storage.row(padded),
         storage.row(padded + 1),
         storage.row(padded + 2),
         places,
         parts_.reserve(padded + 3)};

  std::fill_n(reach, padded / 8, 0);
  for (int i = 0; i < n; ++i) {
    lu_.rows[i] = {storage.row(i), spans_.data()[i], i};
    reach[lu_.rows[i].span.first / 8] = i + 1;
  }
  for (int i = n; i < padded; ++i)
    lu_.rows[i] = {storage.row(i), {padded, padded}, i};
  for (int p = 1; p < padded / 8; ++p)
    reach[p] = std::max(reach[p], reach[p - 1]);
  return kernels_.factor(a, lu_);
}

void EnvelopeLu::divide(const Matrix &spent, const Matrix &result) const {
  for (size_t k = 0; k < spent.rows; ++k)
    for (size_t i = 0; i < scales_.size(); ++i)
      spent(k, i) *= scales_[i];
  kernels_.divide(lu_, spent, result);
}

void EnvelopeLu::take_residual(const Vectors &vectors) const {
  kernels_.take_residual(a_, spans_.data(), vectors);
}

void EnvelopeLu::multiply(ConstMatrix vectors, Matrix products) const {
  for (size_t k = 0; k < vectors.rows; ++k)
    kernels_.multiply(a_, spans_.data(), vectors.row(k), products.row(k));
}

bool EnvelopeLu::allows_rate(double rate) const {
  Cpu cpu;
  return rate <= safe_miss(lu_.n, lu_.n) || !has_zero_sums(cpu, a_);
}

} // namespace graft
