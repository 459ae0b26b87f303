// A user's log likelihood or log prior as a factor of the density.
#pragma once

#include "model/dynamic_split.hpp"
#include "model/inversion.hpp"
#include "model/model.hpp"

#include <map>

namespace graft {

// Who evaluates a user's model.
struct Workers {
  int threads = 1;
  const Communicator *ranks = nullptr; // among which the split is dynamic, if it is
};

// Calls a user's model with arrays on the executor: on its device if the model can, or else by way
// of the host.
template <class Exec>
class UserCalls {
public:
  using Quantity = UserModel::Quantity;

  UserCalls(Exec &exec, std::shared_ptr<const UserModel> model, Workers workers)
      : exec_(exec), model_(std::move(model)), workers_(workers) {}

  bool has(Quantity quantity) const {
    return runs_on_device(quantity) || model_->has_on_host(quantity);
  }

  void operator()(Quantity quantity, ConstMatrix x, Matrix result) {
    if (runs_on_device(quantity) && workers_.ranks == nullptr) {
      evaluate_on_device(quantity, x, result);
    } else if (Exec::is_host) {
      evaluate_all(quantity, x, result);
    } else {
      exec_.synchronize(); // the last results may still be on their way
      const Matrix host_x = host_x_.matrix(x.rows, x.columns);
      const Matrix host_result = host_result_.matrix(result.rows, result.columns);
      exec_.copy(x, host_x);
      exec_.synchronize();
      evaluate_all(quantity, host_x, host_result);
      exec_.copy(host_result, result);
    }
  }

private:
  void evaluate_on_device(Quantity quantity, ConstMatrix x, Matrix result) {
    if (result.columns == 1) // as on the host, what is left unwritten has failed
      fill(exec_, result, not_a_number);
    model_->evaluate_on_device(quantity, x, result, exec_.stream());
  }

  // These two take arrays on the host.

  void evaluate_all(Quantity quantity, ConstMatrix x, Matrix result) {
    const auto here = [&](ConstMatrix some, Matrix their) { evaluate_here(quantity, some, their); };
    if (workers_.ranks == nullptr) {
      here(x, result);
      return;
    }
    const size_t grain = model_->threads_used(workers_.threads);
    hand_outs_.try_emplace(quantity, *workers_.ranks, grain).first->second(x, result, here);
  }

  void evaluate_here(Quantity quantity, ConstMatrix x, Matrix result) {
    if (!runs_on_device(quantity)) {
      model_->evaluate_on_host(quantity, x, result, workers_.threads);
      return;
    }
    const Matrix values = device_result_.matrix(result.rows, result.columns);
    evaluate_on_device(quantity, load(exec_, device_x_, x), values);
    exec_.copy(values, result);
    exec_.synchronize();
  }

  bool runs_on_device(Quantity quantity) const {
    return !Exec::is_host && model_->has_on_device(quantity);
  }

  Exec &exec_;
  std::shared_ptr<const UserModel> model_;
  Workers workers_;
  std::map<Quantity, DynamicSplit> hand_outs_;
  Buffer<Exec> device_x_, device_result_;
  Buffer<typename Exec::Pinned> host_x_, host_result_;
};

template <class Exec>
class UserTerm final : public Model {
public:
  using Quantity = UserModel::Quantity;

  struct Source {
    size_t parameter;
    Transform transform;
  };

  UserTerm(Exec &exec, const Part &part, const Prior &prior, Workers workers)
      : exec_(exec), call_(exec, part.user, workers), size_(part.parameters.size()),
        value_(part.role == Part::Role::prior ? Quantity::log_prior : Quantity::log_likelihood),
        gradient_(part.role == Part::Role::prior ? Quantity::log_prior_gradient
                                                 : Quantity::gradient) {
    std::vector<Source> sources;
    sources.reserve(part.parameters.size());
    for (const size_t i : part.parameters)
      sources.push_back({i, prior[i].transform});
    load(exec, sources_, sources);
  }

  void log_likelihood(ConstMatrix x, double *result) override {
    call_(value_, values_of(x), as_column(result, x.columns));
  }

  bool has_gradient() const override { return call_.has(gradient_); }

  void gradient(ConstMatrix x, Matrix result) override {
    const Source *sources = sources_.data();
    const Matrix own = own_gradient_.matrix(x.columns, size_);
    call_(gradient_, values_of(x), own);
    if (size_ < x.rows)
      fill(exec_, result, 0.0);
    exec_.for_each(size_, x.columns, [=] GRAFT_HOST_DEVICE(size_t k, size_t j) {
      const size_t i = sources[k].parameter;
      result(i, j) = own(j, k) * sources[k].transform.slope(x(i, j));
    });
  }

  // One row for each sample. It is public only because nvcc needs that for a device lambda.
  ConstMatrix values_of(ConstMatrix x) {
    const Source *sources = sources_.data();
    const Matrix rows = rows_.matrix(x.columns, size_);
    exec_.for_each(size_, x.columns, [=] GRAFT_HOST_DEVICE(size_t k, size_t j) {
      rows(j, k) = sources[k].transform.value(x(sources[k].parameter, j));
    });
    return rows;
  }

private:
  Exec &exec_;
  UserCalls<Exec> call_;
  size_t size_;
  Quantity value_, gradient_;
  Buffer<Exec, Source> sources_;
  Buffer<Exec> rows_, own_gradient_;
};

} // namespace graft
