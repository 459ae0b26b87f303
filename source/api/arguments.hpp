// Checks a C caller's arguments and turns GSL's types into views.
#pragma once

#include "core/arrays.hpp"

#include <graft/cpu.hpp>

#include <gsl/gsl_matrix.h>
#include <gsl/gsl_vector.h>

#include <algorithm>
#include <climits>

namespace graft {

template <class T>
T &require(const char *name, T *pointer) {
  if (pointer == nullptr)
    throw Error(GRAFT_INVALID_ARGUMENT, name, " is NULL");
  return *pointer;
}

// Counts are limited by BLAS's integers and by the 32-bit fields of a random number's counter.
inline std::size_t checked_count(const char *name, std::size_t count, std::size_t least,
                                 std::size_t most = INT_MAX) {
  if (count < least || count > most)
    throw Error(GRAFT_INVALID_ARGUMENT, name, " is ", count, ", expected ", least, " to ", most);
  return count;
}

inline std::size_t checked_index(const char *noun, std::size_t index, std::size_t count) {
  if (index >= count)
    throw Error(GRAFT_INVALID_ARGUMENT, "there is no ", noun, ' ', index, " among ", count);
  return index;
}

template <class Items>
auto &item_of(const char *noun, Items &items, std::size_t index) {
  return items[checked_index(noun, index, items.size())];
}

// Distinct indices below limit. NULL stands for 0, 1, ...
inline std::vector<size_t> checked_indices(const size_t *indices, size_t count, size_t limit,
                                           const char *noun = "parameter") {
  std::vector<size_t> copy =
      indices != nullptr ? std::vector(indices, indices + count) : consecutive(count);
  std::vector<size_t> sorted = copy;
  std::sort(sorted.begin(), sorted.end());
  checked_index(noun, sorted.back(), limit);
  if (const auto twice = std::adjacent_find(sorted.begin(), sorted.end()); twice != sorted.end())
    throw Error(GRAFT_INVALID_ARGUMENT, noun, ' ', *twice, " is named twice");
  return copy;
}

template <class Options>
Options or_defaults(const Options *options) {
  return options != nullptr ? *options : Options{};
}

inline void require_square(const char *name, std::size_t rows, std::size_t columns) {
  if (rows != columns)
    throw Error(GRAFT_SHAPE_MISMATCH, name, " is ", rows, " x ", columns,
                ", expected a square matrix");
}

template <class T>
MatrixView<T> checked_view(const char *name, MatrixView<T> view) {
  if (view.rows == 0 || view.columns == 0 || view.data == nullptr)
    throw Error(GRAFT_INVALID_ARGUMENT, name, " is empty");
  if (view.stride < view.columns)
    throw Error(GRAFT_INVALID_ARGUMENT, name, " has a stride that is too short");
  return view;
}

// GSL's matrices and vectors, of double or float.
template <class Gsl>
using ViewOf = MatrixView<std::remove_pointer_t<decltype(Gsl::data)>>;

template <class Gsl, decltype(Gsl::tda) = 0>
ViewOf<Gsl> view_of(const char *name, const Gsl *m) {
  require(name, m);
  return checked_view(name, ViewOf<Gsl>(m->data, m->size1, m->size2, m->tda));
}

// As a column.
template <class Gsl, class = decltype(Gsl::stride)>
ViewOf<Gsl> view_of(const char *name, const Gsl *v) {
  require(name, v);
  return checked_view(name, ViewOf<Gsl>(v->data, v->size, 1, v->stride));
}

inline Matrix view_of(const char *name, const gsl_matrix *m, std::size_t rows,
                      std::size_t columns) {
  const Matrix view = view_of(name, m);
  if (view.rows != rows || view.columns != columns)
    throw Error(GRAFT_SHAPE_MISMATCH, name, " is ", view.rows, " x ", view.columns, ", expected ",
                rows, " x ", columns);
  return view;
}

// A size of 0 is that of a rank without rows, which needs no vector.
template <class Gsl>
ViewOf<Gsl> view_of(const char *name, const Gsl *v, std::size_t size) {
  if (size == 0 && (v == nullptr || v->size == 0))
    return {nullptr, 0, 1};
  const ViewOf<Gsl> view = view_of(name, v);
  if (view.rows != size)
    throw Error(GRAFT_SHAPE_MISMATCH, name, " has ", view.rows, " entries, expected ", size);
  return view;
}

// require_finite, for a view that may have padding.
inline ConstMatrix finite_view(const char *name, ConstMatrix view) {
  for (size_t i = 0; i < view.rows; ++i)
    for (size_t j = 0; j < view.columns; ++j)
      if (!std::isfinite(view(i, j)))
        throw not_finite(name, view(i, j), i * view.columns + j, view.columns);
  return view;
}

inline std::vector<double> finite_copy(const char *name, ConstMatrix view) {
  Cpu cpu;
  return to_host(cpu, finite_view(name, view));
}

// Where a caller wants samples and their log likelihoods. Either may be empty.
struct SampleViews {
  Matrix samples, log_likelihood;

  SampleViews(gsl_matrix *rows, gsl_vector *column, size_t size, size_t parameters)
      : samples(rows != nullptr ? view_of("samples", rows, size, parameters) : Matrix()),
        log_likelihood(column != nullptr ? view_of("log_likelihood", column, size) : Matrix()) {}
};

inline gsl_matrix as_gsl(Matrix view) {
  return {view.rows, view.columns, view.stride, view.data, nullptr, 0};
}

// Gives the caller a new object, or NULL if making it throws.
template <class T, class Make>
void hand_over(const char *name, T **handle, Make make) {
  require(name, handle) = nullptr;
  *handle = new T(make());
}

} // namespace graft
