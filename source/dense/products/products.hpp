// The dense work on a caller's own matrix, with the executor hidden.
#pragma once

#include "core/launches.hpp"
#include "core/vector_product.hpp"

#include <memory>

namespace graft {

// Which part of a matrix is read. A triangle stands for a symmetric matrix.
enum class Stored { whole, lower, upper };

template <class T>
struct DenseProduct {
  MatrixView<const T> a;
  Stored stored;
  VectorProduct<T> vectors;
  Where where;
  int threads;
  Launch launch;
};

class DenseProducts {
public:
  virtual ~DenseProducts() = default;

  virtual void multiply(const DenseProduct<float> &product) = 0;
  virtual void multiply(const DenseProduct<double> &product) = 0;
  virtual void pseudo_invert(ConstMatrix a, double cutoff, Matrix inverse, size_t &rank,
                             int threads) = 0;
};

class Cpu;
class Gpu;

std::shared_ptr<DenseProducts> make_dense_products(Cpu &exec);
std::shared_ptr<DenseProducts> make_dense_products(Gpu &exec);

} // namespace graft
