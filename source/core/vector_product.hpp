// What every matrix-vector product is asked for.
#pragma once

#include "core/place.hpp"
#include "core/stream_scratch.hpp"

namespace graft {

// y = alpha op(A) x + beta y, for columns x and y.
template <class T>
struct VectorProduct {
  MatrixView<const T> x;
  MatrixView<T> y;
  T alpha = 1, beta = 0;
  bool is_transposed = false;

  // Finishes entry i of y, given that of op(A) x.
  GRAFT_HOST_DEVICE void store(size_t i, T sum) const {
    y(i, 0) = beta != 0 ? alpha * sum + beta * y(i, 0) : alpha * sum;
  }
};

// Finishes all of y. A null op(A) x stands for zeros.
template <class Exec, class T>
void store_sums(Exec &exec, const VectorProduct<T> &product, const T *sums) {
  exec.for_each(product.y.rows, [=] GRAFT_HOST_DEVICE(size_t i) {
    product.store(i, sums != nullptr ? sums[i] : 0);
  });
}

// A caller's vector as one without gaps in the executor's memory. It is copied only if it must be.
template <class Exec, class T>
class StagedVector {
public:
  template <class U>
  MatrixView<U> open(Exec &exec, MatrixView<U> vector, MemorySpace place, bool is_read = true) {
    copy_ = {};
    if (vector.stride == 1 && (Exec::is_host || place == MemorySpace::device))
      return vector;
    copy_ = as_column(room_.reserve(exec, vector.rows), vector.rows);
    if (is_read)
      exec.copy(vector, copy_);
    return copy_;
  }

  void write_back(Exec &exec, MatrixView<T> vector) { exec.copy(copy_, vector); }

private:
  StreamScratch<Exec, T> room_;
  MatrixView<T> copy_;
};

// Calls multiply on a product whose vectors are staged, and waits as Where promises.
template <class Exec, class T>
class StagedProduct {
public:
  template <class Multiply>
  void run(Exec &exec, const VectorProduct<T> &product, Where where, Multiply multiply) {
    VectorProduct<T> staged = product;
    staged.x = x_.open(exec, product.x, where.place);
    staged.y = y_.open(exec, product.y, where.place, product.beta != 0);
    if (product.alpha != 0)
      multiply(staged);
    else
      store_sums<Exec, T>(exec, staged, nullptr);
    y_.write_back(exec, product.y);
    if (!where.is_queued())
      exec.synchronize();
  }

private:
  StagedVector<Exec, T> x_, y_;
};

} // namespace graft
