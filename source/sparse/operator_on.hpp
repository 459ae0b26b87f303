// The kinds of operator, on either executor. Each kind has multiply(exec, product) for vectors
// without gaps in the executor's memory.
#pragma once

#include "core/device_scope.hpp"
#include "core/stream_scratch.hpp"
#include "dense/products/products_on.hpp"
#include "sparse/operator.hpp"
#include "sparse/preconditioners/incomplete_lu_on.hpp"
#include "sparse/products/kernels.hpp"

#include <mutex>

namespace graft {

template <class Exec, class T, class Kind>
class OperatorOn final : public Operator<T> {
public:
  template <class... Arguments>
  static std::shared_ptr<Operator<T>> make(const Placement &placement, Arguments &&...arguments) {
    const DeviceScope<Exec> scope(placement.first_gpu());
    return std::make_shared<OperatorOn>(placement, std::forward<Arguments>(arguments)...);
  }

  template <class... Arguments>
  explicit OperatorOn(Placement placement, Arguments &&...arguments)
      : placement_(std::move(placement)), kind_(exec_, std::forward<Arguments>(arguments)...) {
    exec_.use_threads(placement_.threads);
    exec_.synchronize();
  }

  void multiply(const VectorProduct<T> &product, Where where) override {
    const std::lock_guard lock(mutex_);
    const DeviceScope<Exec> scope(placement_.first_gpu());
    exec_.activate(where.stream);
    staging_.run(exec_, product, where,
                 [&](const VectorProduct<T> &staged) { kind_.multiply(exec_, staged); });
  }

private:
  std::mutex mutex_;
  Placement placement_;
  Exec exec_;
  Kind kind_;
  StagedProduct<Exec, T> staging_;
};

// Rows start on cache lines.
template <class Exec, class T>
MatrixView<T> aligned_matrix(Buffer<Exec, T> &buffer, size_t rows, size_t columns) {
  constexpr size_t line = 128 / sizeof(T);
  return buffer.matrix(rows, columns > 8 * line ? (columns + line - 1) / line * line : columns)
      .block(0, 0, rows, columns);
}

template <class Exec, class T>
class DenseOn {
public:
  DenseOn(Exec &exec, MatrixView<const T> a, Stored stored, Launch launch)
      : a_(aligned_matrix(storage_, a.rows, a.columns)), stored_(stored), launch_(launch) {
    exec.copy(a, a_);
  }

  void multiply(Exec &exec, const VectorProduct<T> &product) {
    kernels_.multiply(exec, a_, stored_, product, launch_);
  }

private:
  Buffer<Exec, T> storage_;
  MatrixView<T> a_;
  Stored stored_;
  Launch launch_;
  DenseKernels<Exec, T> kernels_;
};

// For a kind that only has apply(x, y), which sets y = A x.
template <class Exec, class T, class Apply>
void multiply_by(Apply apply, Exec &exec, const VectorProduct<T> &product,
                 StreamScratch<Exec, T> &work) {
  if (product.alpha == 1 && product.beta == 0)
    return apply(product.x.data, product.y.data);
  T *sums = work.reserve(exec, product.y.rows);
  apply(product.x.data, sums);
  store_sums<Exec, T>(exec, product, sums);
}

template <class Exec, class T>
class CallbackOn {
public:
  CallbackOn(Exec & /*exec*/, Callback<T> apply) : apply_(std::move(apply)) {}

  void multiply(Exec &exec, const VectorProduct<T> &product) {
    multiply_by([&](const T *x, T *y) { apply_(x, y, exec.stream()); }, exec, product, work_);
  }

private:
  Callback<T> apply_;
  StreamScratch<Exec, T> work_;
};

template <class Exec, class T>
std::shared_ptr<Operator<T>> make_sparse(const Placement &placement, SharedBsr<T> a) {
  return OperatorOn<Exec, T, BsrOn<Exec, T>>::make(placement, std::move(a), placement.launches);
}

template <class Exec, class T>
std::shared_ptr<Operator<T>> make_dense(const Placement &placement, MatrixView<const T> a,
                                        Stored stored) {
  return OperatorOn<Exec, T, DenseOn<Exec, T>>::make(placement, a, stored, placement.launches.symv);
}

template <class Exec, class T>
std::shared_ptr<Operator<T>> make_incomplete_lu(const Placement &placement,
                                                IncompleteLu<T> factors) {
  return OperatorOn<Exec, T, IncompleteLuOn<Exec, T>>::make(placement, std::move(factors),
                                                            placement.launches);
}

template <class Exec, class T>
std::shared_ptr<Operator<T>> make_callback(const Placement &placement, Callback<T> apply) {
  return OperatorOn<Exec, T, CallbackOn<Exec, T>>::make(placement, std::move(apply));
}

} // namespace graft
