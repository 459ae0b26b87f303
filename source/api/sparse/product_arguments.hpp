// Checks the arguments of the products, and chooses where they run.
#pragma once

#include "api/arguments.hpp"
#include "api/device.hpp"
#include "api/guard.hpp"
#include "api/tune/kernel_tuning.hpp"
#include "dense/products/gemm_tiles.hpp"
#include "sparse/operator.hpp"

#include <graft/products.h>

struct graft_product_options {
  std::vector<int> gpus;
  std::size_t memory_limit = 0;
  int block_size = 0;
};

namespace graft {

// None stands for the CPU.
inline std::vector<int> choose_gpus(const graft_product_options *options, bool gpu_is_faster) {
  std::vector<int> named = or_defaults(options).gpus;
  if (!named.empty() && device_setting() != DeviceSetting::cpu) {
    require_gpus(named);
    return named;
  }
  const Device device = choose_device(gpu_is_faster);
  return device == cpu_device ? std::vector<int>{} : std::vector{device};
}

template <class T>
Launches launches_on(Device device) {
  return device == cpu_device ? Launches{} : kernel_tuning(device).values.of<T>();
}

inline int checked_block_size(size_t size) {
  return static_cast<int>(checked_count("the block size", size, 1, largest_block_size));
}

inline int checked_restart(size_t length) {
  return static_cast<int>(checked_count("the restart length", length, 1, 4096));
}

// A C caller may pass any int.
inline bool is_transposed(const char *name, int op) {
  if (op != CblasNoTrans && op != CblasTrans && op != CblasConjTrans)
    throw Error(GRAFT_INVALID_ARGUMENT, name, " is ", op, ", expected CblasNoTrans or CblasTrans");
  return op != CblasNoTrans;
}

inline Stored stored_triangle(int triangle) {
  if (triangle != CblasLower && triangle != CblasUpper)
    throw Error(GRAFT_INVALID_ARGUMENT, "the triangle is ", triangle,
                ", expected CblasLower or CblasUpper");
  return triangle == CblasLower ? Stored::lower : Stored::upper;
}

inline void require_shape(size_t rows, size_t columns) {
  checked_count("the number of rows", rows, 1);
  checked_count("the number of columns", columns, 1);
}

template <class Gsl>
ViewOf<Gsl> stored_view(const char *name, const Gsl *a, Stored stored) {
  const ViewOf<Gsl> view = view_of(name, a);
  require_shape(view.rows, view.columns);
  if (stored != Stored::whole)
    require_square(name, view.rows, view.columns);
  return view;
}

// Views of one array, such as its columns, may lie between each other's rows. The test is exact for
// equal strides. For others it finds only a view that begins on an entry of the other.
template <class T>
void require_apart(const char *input, MatrixView<const T> a, const char *result, MatrixView<T> b) {
  const auto address = [](const T *data) {
    return reinterpret_cast<std::uintptr_t>(data) / sizeof(T);
  };
  if (a.rows == 0 || b.rows == 0)
    return;
  MatrixView<const T> low = a, high = b;
  if (address(low.data) > address(high.data))
    std::swap(low, high);
  const size_t distance = address(high.data) - address(low.data), column = distance % low.stride;
  const bool is_within = distance < (low.rows - 1) * low.stride + low.columns;
  if (is_within &&
      (column < low.columns || (low.stride == high.stride && column + high.columns > low.stride)))
    throw Error(GRAFT_INVALID_ARGUMENT, result, " overlaps ", input);
}

template <class T, class Gsl>
VectorProduct<T> product_of(bool is_transposed, T alpha, size_t rows, size_t columns, const Gsl *x,
                            T beta, Gsl *y) {
  const VectorProduct<T> product{view_of("x", x, is_transposed ? rows : columns),
                                 view_of("y", y, is_transposed ? columns : rows), alpha, beta,
                                 is_transposed};
  require_apart("x", product.x, "y", product.y);
  return product;
}

} // namespace graft
