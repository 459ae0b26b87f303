// Small operations on an executor's arrays.
#pragma once

#include <graft/buffer.hpp>
#include <graft/error.hpp>
#include <graft/view.hpp>

#include <cmath>
#include <cstddef>
#include <limits>
#include <numeric>
#include <vector>

namespace graft {

using std::size_t;

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr double log_two_pi = 1.8378770664093454836;

struct Plus {
  template <class T>
  GRAFT_HOST_DEVICE T operator()(const T &a, const T &b) const {
    return a + b;
  }
};

struct Least {
  template <class T>
  GRAFT_HOST_DEVICE T operator()(const T &a, const T &b) const {
    return b < a ? b : a;
  }
};

struct Greatest {
  template <class T>
  GRAFT_HOST_DEVICE T operator()(const T &a, const T &b) const {
    return a < b ? b : a;
  }
};

// Two sums that are taken in one pass.
struct Pair {
  double first;
  double second;

  GRAFT_HOST_DEVICE Pair operator+(const Pair &other) const {
    return {first + other.first, second + other.second};
  }
};

struct Interval {
  double low, high;
};

template <class T>
std::vector<T> pick(const std::vector<T> &all, const std::vector<size_t> &indices) {
  std::vector<T> some;
  some.reserve(indices.size());
  for (const size_t i : indices)
    some.push_back(all[i]);
  return some;
}

// first, first + 1, ...
inline std::vector<size_t> consecutive(size_t count, size_t first = 0) {
  std::vector<size_t> indices(count);
  std::iota(indices.begin(), indices.end(), first);
  return indices;
}

// Copies a matrix into a buffer, without its padding.
template <class Exec, class T, class From>
MatrixView<T> load(Exec &exec, Buffer<Exec, T> &buffer, MatrixView<From> from) {
  const MatrixView<T> to = buffer.matrix(from.rows, from.columns);
  exec.copy(from, to);
  return to;
}

template <class Exec, class T, class Allocator>
T *load(Exec &exec, Buffer<Exec, T> &buffer, const std::vector<T, Allocator> &from) {
  return load(exec, buffer, as_row(from.data(), from.size())).data;
}

template <class Exec>
std::vector<double> to_host(Exec &exec, ConstMatrix from) {
  std::vector<double> values(from.rows * from.columns);
  exec.copy(from, Matrix(values.data(), from.rows, from.columns));
  exec.synchronize();
  return values;
}

template <class Exec, class T>
void fill(Exec &exec, MatrixView<T> a, T value) {
  exec.for_each(a.rows, a.columns, [=] GRAFT_HOST_DEVICE(size_t i, size_t j) { a(i, j) = value; });
}

template <class Exec>
void set_identity(Exec &exec, Matrix a) {
  exec.for_each(a.rows, a.columns,
                [=] GRAFT_HOST_DEVICE(size_t i, size_t j) { a(i, j) = i == j ? 1 : 0; });
}

// By strips of eight columns, so that all of each cache line is used when it is read.
template <class Exec>
void transpose(Exec &exec, ConstMatrix from, Matrix to) {
  constexpr size_t strip = 8;
  const size_t strips = to.rows / strip;
  exec.for_each(strips, to.columns, [=] GRAFT_HOST_DEVICE(size_t s, size_t j) {
    for (size_t i = 0; i < strip; ++i)
      to(s * strip + i, j) = from(j, s * strip + i);
  });
  exec.for_each(to.rows % strip, to.columns, [=] GRAFT_HOST_DEVICE(size_t i, size_t j) {
    to(strips * strip + i, j) = from(j, strips * strip + i);
  });
}

template <class Exec>
void copy_lower(Exec &exec, ConstMatrix from, Matrix to) {
  exec.for_each_team(to.rows, [=] GRAFT_HOST_DEVICE(typename Exec::Team team, size_t i) {
    team.for_each(static_cast<int>(i) + 1, [=](int j) { to(i, j) = from(i, j); });
  });
}

// Fills the strict upper triangle with the transpose of a lower one, by strips of eight rows so
// that all of each cache line is used when it is read. The two may be one matrix.
template <class Exec>
void mirror_lower(Exec &exec, ConstMatrix from, Matrix to) {
  constexpr size_t strip = 8;
  exec.for_each((to.rows + strip - 1) / strip, to.columns,
                [=] GRAFT_HOST_DEVICE(size_t s, size_t j) {
                  for (size_t i = s * strip; i < Least{}((s + 1) * strip, j); ++i)
                    to(i, j) = from(j, i);
                });
}

template <class Exec>
void clear_upper_triangle(Exec &exec, Matrix a) {
  exec.for_each(a.rows, a.columns,
                [=] GRAFT_HOST_DEVICE(size_t i, size_t j) { a(i, j) = j > i ? 0 : a(i, j); });
}

template <class Exec>
void add(Exec &exec, ConstMatrix term, Matrix sum) {
  exec.for_each(sum.rows, sum.columns,
                [=] GRAFT_HOST_DEVICE(size_t i, size_t j) { sum(i, j) += term(i, j); });
}

// Adds factor * column[i] to all of row i.
template <class Exec>
void shift_rows(Exec &exec, double factor, const double *column, Matrix a) {
  exec.for_each(a.rows, a.columns,
                [=] GRAFT_HOST_DEVICE(size_t i, size_t j) { a(i, j) += factor * column[i]; });
}

constexpr double lowest_finite = std::numeric_limits<double>::lowest();

// The index of the first value that is NaN, +infinity or below lowest; size if there is none.
template <class Exec>
size_t find_non_finite(Exec &exec, const double *values, size_t size,
                       double lowest = lowest_finite) {
  return exec.reduce(size, size, Least{}, [=] GRAFT_HOST_DEVICE(size_t k) {
    return values[k] >= lowest && values[k] < infinity ? size : k;
  });
}

inline Error not_finite(const char *name, double value, size_t index, size_t columns) {
  const std::string column = columns > 1 ? detail::join(", column ", index % columns) : "";
  return Error(GRAFT_NOT_FINITE, name, " is ", std::isnan(value) ? "NaN" : "infinite", " in row ",
               index / columns, column);
}

// The matrix has no padding.
template <class Exec>
void require_finite(Exec &exec, const char *name, ConstMatrix a, double lowest = lowest_finite) {
  const size_t k = find_non_finite(exec, a.data, a.rows * a.columns, lowest);
  if (k < a.rows * a.columns)
    throw not_finite(name, to_host(exec, as_row(a.data + k, 1))[0], k, a.columns);
}

} // namespace graft
