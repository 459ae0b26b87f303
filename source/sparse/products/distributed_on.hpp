// A rank's share of a distributed operator, on either executor.
#pragma once

#include "core/device_scope.hpp"
#include "sparse/operator.hpp"
#include "sparse/products/kernels.hpp"

#include <graft/detail/sparse/halo_product.hpp>

namespace graft {

template <class Exec, class T>
class DistributedOn final : public DistributedOperator<T> {
public:
  static std::shared_ptr<DistributedOperator<T>> make(const Placement &placement,
                                                      const RankRows<T> &rows) {
    const DeviceScope<Exec> scope(placement.first_gpu());
    return std::make_shared<DistributedOn>(placement, rows);
  }

  DistributedOn(const Placement &placement, const RankRows<T> &rows)
      : ranks_(rows.ranks), device_(placement.first_gpu()), product_(exec_, rows.ranks, rows.halo) {
    exec_.use_threads(placement.threads);
    if (!rows.local->indices.empty())
      local_.emplace(exec_, rows.local, placement.launches);
    exec_.copy(as_row(rows.remote.data(), rows.remote.size()),
               as_row(product_.values.data(), rows.remote.size()));
    exec_.synchronize();
  }

  void multiply(const VectorProduct<T> &product, Where where) override {
    const DeviceScope<Exec> scope(device_);
    exec_.activate(where.stream);
    VectorProduct<T> staged = product;
    try {
      staged.x = x_.open(exec_, product.x, where.place);
      staged.y = y_.open(exec_, product.y, where.place, product.beta != 0);
    } catch (...) {
      abstain();
      throw;
    }
    product_.multiply(
        {staged.x.data, staged.y.data, product.alpha, [this, &staged] { multiply_local(staged); }});
    y_.write_back(exec_, product.y);
    if (staged.y.data != product.y.data)
      exec_.synchronize();
  }

  void abstain() override {
    const DeviceScope<Exec> scope(device_);
    exec_.activate();
    product_.multiply({nullptr, nullptr, 0, [] {}});
  }

  void with_graph(const GraphUser &user) override {
    const DeviceScope<Exec> scope(device_);
    exec_.activate();
    user({ranks_, product_.graph, product_.runner, [this] {
            return product_.search([this](const T *x, T *y) {
              multiply_local({as_column(x, product_.rows), as_column(y, product_.rows)});
            });
          }});
  }

private:
  void multiply_local(const VectorProduct<T> &product) {
    if (local_ && product.alpha != 0)
      local_->multiply(exec_, product);
    else
      store_sums<Exec, T>(exec_, product, nullptr);
  }

  Ranks ranks_;
  int device_;
  Exec exec_;
  detail::HaloProduct<Exec, T> product_;
  std::optional<BsrOn<Exec, T>> local_;
  StagedVector<Exec, T> x_, y_;
};

} // namespace graft
