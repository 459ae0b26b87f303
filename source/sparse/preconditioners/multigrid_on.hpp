// Multigrid as an operator, on either executor.
#pragma once

#include "sparse/matrix/resident_rows.hpp"
#include "sparse/operator_on.hpp"

#include <graft/multigrid.hpp>

namespace graft {

template <class Exec, class T>
class MultigridOn final : public MultigridOperator<T> {
public:
  static std::shared_ptr<MultigridOperator<T>> make(const Placement &placement,
                                                    const MultigridInput<T> &input) {
    const DeviceScope<Exec> scope(placement.first_gpu());
    return std::make_shared<MultigridOn>(placement, input);
  }

  MultigridOn(const Placement &placement, const MultigridInput<T> &input)
      : device_(placement.first_gpu()), rows_(exec_, input.a, placement.threads) {
    exec_.use_threads(placement.threads);
    detail::RemotePart<T> remote = input.remote;
    if (remote.rows != nullptr)
      remote.values =
          load(exec_, remote_values_, as_row(remote.values, remote.rows->pattern.indices.size()))
              .data;
    multigrid_ = std::make_unique<Multigrid<Exec, T>>(exec_, rows_.view, remote, input.options);
    is_near_inverse_ = multigrid_->is_near_inverse();
  }

  void multiply(const VectorProduct<T> &product, Where where) override {
    run(product, where, [&](const T *b, T *x) {
      multigrid_->apply(b, x, work_.reserve(exec_, multigrid_->work_size()));
    });
  }

  void multiply_by_matrix(const VectorProduct<T> &product, Where where) override {
    run(product, where, [&](const T *x, T *y) {
      if (!streamed_)
        streamed_.emplace(exec_, detail::lanes_of(rows_.view)).update(exec_);
      multiply_rows(detail::LaneLoops<Exec, 1>(exec_), streamed_->view(), detail::lanes_of(x),
                    detail::Store<T, 1>{detail::lanes_of(y)});
    });
  }

  bool is_near_inverse() const override { return is_near_inverse_; }

  bool fits_values() const override { return fits_values_; }

  graft_status update() override {
    const DeviceScope<Exec> scope(device_);
    exec_.activate();
    rows_.reload(exec_);
    return renew();
  }

  std::optional<graft_status> update_from_device(const double *values, const ValueOrder &order,
                                                 void *stream) override {
    const DeviceScope<Exec> scope(device_);
    exec_.activate(stream);
    return rows_.take_values(exec_, values, order) ? std::optional(renew()) : std::nullopt;
  }

  void copy_values_to(T *host) override {
    const DeviceScope<Exec> scope(device_);
    exec_.activate();
    rows_.write_back(exec_, host);
  }

private:
  template <class Apply>
  void run(const VectorProduct<T> &product, Where where, Apply apply) {
    const std::lock_guard lock(mutex_);
    const DeviceScope<Exec> scope(device_);
    exec_.activate(where.stream);
    staging_.run(exec_, product, where,
                 [&](const VectorProduct<T> &staged) { multiply_by(apply, exec_, staged, sums_); });
  }

  graft_status renew() {
    const graft_status status = multigrid_->update()[0];
    is_near_inverse_ = multigrid_->is_near_inverse();
    fits_values_ = is_near_inverse_ || multigrid_->fits_values();
    if (streamed_)
      streamed_->update(exec_);
    exec_.synchronize();
    return status;
  }

  std::mutex mutex_;
  int device_;
  Exec exec_;
  ResidentRows<Exec, T> rows_;
  Buffer<Exec, T> remote_values_;
  std::unique_ptr<Multigrid<Exec, T>> multigrid_;
  std::optional<detail::StreamedRows<Exec, T, 1>> streamed_; // A, from its first product on
  bool is_near_inverse_ = false, fits_values_ = true;
  StagedProduct<Exec, T> staging_;
  StreamScratch<Exec, T> work_, sums_;
};

} // namespace graft
