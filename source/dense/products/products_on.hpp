#pragma once

#include "dense/products/products.hpp"
#include "dense/products/pseudo_inverse.hpp"
#include "dense/products/symv.hpp"

namespace graft {

// GEMV or SYMV of a matrix and of vectors without gaps, all in the executor's memory.
template <class Exec, class T>
class DenseKernels {
public:
  void multiply(Exec &exec, MatrixView<const T> a, Stored stored, const VectorProduct<T> &p,
                Launch launch) {
    if (stored == Stored::whole)
      multiply_vector(exec, p.alpha, a, p.is_transposed, p.x, p.beta, p.y);
    else
      symv_.multiply(exec, a, stored == Stored::lower, p, launch);
  }

private:
  SymvOn<Exec, T> symv_;
};

// Copier::copy(exec, from, to, threads) moves a large matrix to or from the executor's memory.
template <class Exec, class Copier>
class DenseProductsOn final : public DenseProducts {
public:
  explicit DenseProductsOn(Exec &exec) : exec_(exec) {}

  void multiply(const DenseProduct<float> &product) override { floats_.run(exec_, product); }
  void multiply(const DenseProduct<double> &product) override { doubles_.run(exec_, product); }

  void pseudo_invert(ConstMatrix a, double cutoff, Matrix inverse, size_t &rank,
                     int threads) override {
    graft::pseudo_invert(exec_, a, cutoff, inverse, rank, [&](ConstMatrix from, Matrix to) {
      copier_.copy(exec_, from, to, threads);
    });
  }

private:
  template <class T>
  struct Precision {
    void run(Exec &exec, const DenseProduct<T> &product) {
      const int threads_before = exec.threads();
      exec.use_threads(product.threads);
      Buffer<Exec, T> uploaded;
      staging.run(exec, product.vectors, product.where, [&](const VectorProduct<T> &vectors) {
        MatrixView<const T> a = product.a;
        if (!Exec::is_host && product.where.place == MemorySpace::host)
          a = load(exec, uploaded, a);
        kernels.multiply(exec, a, product.stored, vectors, product.launch);
      });
      exec.use_threads(threads_before);
    }

    StagedProduct<Exec, T> staging;
    DenseKernels<Exec, T> kernels;
  };

  Exec &exec_;
  Copier copier_;
  Precision<float> floats_;
  Precision<double> doubles_;
};

} // namespace graft
