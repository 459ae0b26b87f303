// Test data in GSL's types.
#pragma once

#include <gsl/gsl_matrix.h>
#include <gsl/gsl_randist.h>
#include <gsl/gsl_rng.h>
#include <gsl/gsl_statistics_double.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

namespace test {

class Random {
public:
  explicit Random(unsigned long seed) { gsl_rng_set(r_.get(), seed); }
  operator const gsl_rng *() const { return r_.get(); }

  double normal() const { return gsl_ran_ugaussian(*this); }
  std::vector<double> normals(size_t count) const {
    std::vector<double> values(count);
    std::generate(values.begin(), values.end(), [&] { return normal(); });
    return values;
  }

private:
  std::unique_ptr<gsl_rng, void (*)(gsl_rng *)> r_{gsl_rng_alloc(gsl_rng_mt19937), gsl_rng_free};
};

// A matrix whose rows are padded with NaN, so that ignoring tda shows.
class Padded {
public:
  // Row-major values; those left out are 0.
  Padded(size_t rows, size_t columns, const std::vector<double> &values = {})
      : storage_(rows * (columns + padding), NAN),
        matrix_{rows, columns, columns + padding, storage_.data(), nullptr, 0} {
    for (size_t k = 0; k < rows * columns; ++k)
      (*this)(k / columns, k % columns) = k < values.size() ? values[k] : 0;
  }
  Padded(const Padded &other) : Padded(other.rows(), other.columns(), other.values()) {}
  Padded &operator=(const Padded &) = delete;

  size_t rows() const { return matrix_.size1; }
  size_t columns() const { return matrix_.size2; }
  double &operator()(size_t i, size_t j = 0) const { return matrix_.data[i * matrix_.tda + j]; }
  operator gsl_matrix *() { return &matrix_; }
  operator const gsl_matrix *() const { return &matrix_; }
  // The first column, with a stride.
  gsl_vector *vector() const {
    vector_ = {rows(), matrix_.tda, matrix_.data, nullptr, 0};
    return &vector_;
  }

  std::vector<double> values() const {
    std::vector<double> all;
    for (size_t i = 0; i < rows(); ++i)
      all.insert(all.end(), &(*this)(i), &(*this)(i) + columns());
    return all;
  }
  double row_mean(size_t i) const { return gsl_stats_mean(&(*this)(i), 1, columns()); }
  double row_covariance(size_t i, size_t k) const {
    return gsl_stats_covariance(&(*this)(i), 1, &(*this)(k), 1, columns());
  }
  bool is_padding_intact() const {
    for (size_t k = 0; k < storage_.size(); ++k)
      if (k % matrix_.tda >= columns() && !std::isnan(storage_[k]))
        return false;
    return true;
  }

private:
  static constexpr size_t padding = 3;
  std::vector<double> storage_;
  gsl_matrix matrix_;
  mutable gsl_vector vector_{};
};

inline bool all_nan(const std::vector<double> &values) {
  return std::all_of(values.begin(), values.end(), [](double x) { return std::isnan(x); });
}

// NaN if either has one.
inline double largest_difference(const std::vector<double> &a, const std::vector<double> &b) {
  double largest = 0;
  for (size_t k = 0; k < a.size() && !std::isnan(largest); ++k)
    largest = std::max(std::abs(a[k] - b.at(k)), largest);
  return largest;
}

inline std::vector<double> scaled_identity(size_t n, double scale) {
  std::vector<double> a(n * n);
  for (size_t i = 0; i < n; ++i)
    a[i * n + i] = scale;
  return a;
}

} // namespace test
