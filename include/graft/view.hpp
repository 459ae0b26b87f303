// A row-major matrix in memory that something else owns, on the host or on a device.
#pragma once

#include <graft/detail/compiler.hpp>

#include <cstddef>
#include <type_traits>

namespace graft {

template <class T>
struct MatrixView {
  T *data = nullptr;
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t stride = 0; // between rows, as GSL's tda

  MatrixView() = default;
  GRAFT_HOST_DEVICE MatrixView(T *data, std::size_t rows, std::size_t columns, std::size_t stride)
      : data(data), rows(rows), columns(columns), stride(stride) {}
  GRAFT_HOST_DEVICE MatrixView(T *data, std::size_t rows, std::size_t columns)
      : MatrixView(data, rows, columns, columns) {}
  template <class U, class = std::enable_if_t<std::is_same_v<const U, T>>>
  GRAFT_HOST_DEVICE MatrixView(const MatrixView<U> &other)
      : MatrixView(other.data, other.rows, other.columns, other.stride) {}

  GRAFT_HOST_DEVICE T *row(std::size_t i) const { return data + i * stride; }
  GRAFT_HOST_DEVICE T &operator()(std::size_t i, std::size_t j) const { return row(i)[j]; }

  GRAFT_HOST_DEVICE MatrixView block(std::size_t i, std::size_t j, std::size_t height,
                                     std::size_t width) const {
    return {row(i) + j, height, width, stride};
  }
  GRAFT_HOST_DEVICE MatrixView top(std::size_t height) const {
    return block(0, 0, height, columns);
  }
  GRAFT_HOST_DEVICE MatrixView column(std::size_t j) const { return block(0, j, rows, 1); }
};

using Matrix = MatrixView<double>;
using ConstMatrix = MatrixView<const double>;

template <class T>
MatrixView<T> as_row(T *data, std::size_t size) {
  return {data, 1, size};
}

template <class T>
MatrixView<T> as_column(T *data, std::size_t size) {
  return {data, size, 1};
}

} // namespace graft
