// A matrix that owns its entries, which start at 0.
#pragma once

#include "core/arrays.hpp"

namespace graft::uq {

class OwnedMatrix {
public:
  OwnedMatrix() = default;
  OwnedMatrix(size_t rows, size_t columns)
      : rows_(rows), columns_(columns), entries_(bytes_of<double>(rows, columns) / sizeof(double)) {
  }

  size_t rows() const { return rows_; }
  size_t columns() const { return columns_; }
  size_t size() const { return entries_.size(); }

  double *row(size_t i) { return view().row(i); }
  const double *row(size_t i) const { return view().row(i); }
  double &operator()(size_t i, size_t j) { return row(i)[j]; }
  double operator()(size_t i, size_t j) const { return row(i)[j]; }

  Matrix view() { return {entries_.data(), rows_, columns_}; }
  ConstMatrix view() const { return {entries_.data(), rows_, columns_}; }

private:
  size_t rows_ = 0, columns_ = 0;
  std::vector<double> entries_;
};

inline void scale(double a, double *x, size_t size) {
  for (size_t j = 0; j < size; ++j)
    x[j] *= a;
}

// y += a x
inline void add_multiple(double a, const double *x, double *y, size_t size) {
  for (size_t j = 0; j < size; ++j)
    y[j] += a * x[j];
}

} // namespace graft::uq
