// Factors of the density that are made of others.
#pragma once

#include "model/model.hpp"

#include <algorithm>
#include <memory>

namespace graft {

using Factors = std::vector<std::shared_ptr<Model>>;

template <class Exec>
class ModelProduct final : public Model {
public:
  ModelProduct(Exec &exec, Factors factors) : exec_(exec), factors_(std::move(factors)) {}

  void log_likelihood(ConstMatrix x, double *result) override {
    sum(as_row(result, x.columns),
        [&](Model &factor, Matrix into) { factor.log_likelihood(x, into.data); });
  }

  bool has_gradient() const override {
    return std::all_of(factors_.begin(), factors_.end(),
                       [](const auto &factor) { return factor->has_gradient(); });
  }

  void gradient(ConstMatrix x, Matrix result) override {
    sum(result, [&](Model &factor, Matrix into) { factor.gradient(x, into); });
  }

  std::vector<const GaussianForm *> gaussian_forms() const override {
    std::vector<const GaussianForm *> all;
    for (const auto &factor : factors_) {
      const std::vector<const GaussianForm *> forms = factor->gaussian_forms();
      if (forms.empty())
        return {};
      all.insert(all.end(), forms.begin(), forms.end());
    }
    return all;
  }

private:
  template <class Evaluate>
  void sum(Matrix result, Evaluate evaluate) {
    const Matrix term = term_.matrix(result.rows, result.columns);
    evaluate(*factors_.front(), result);
    for (size_t k = 1; k < factors_.size(); ++k) {
      evaluate(*factors_[k], term);
      add(exec_, term, result);
    }
  }

  Exec &exec_;
  Factors factors_;
  Buffer<Exec> term_;
};

// Null if there are no factors.
template <class Exec>
std::shared_ptr<Model> product_of(Exec &exec, Factors factors) {
  if (factors.size() <= 1)
    return factors.empty() ? nullptr : factors.front();
  return std::make_shared<ModelProduct<Exec>>(exec, std::move(factors));
}

// Takes coordinates, for a model that takes values.
template <class Exec>
class Transformed final : public Model {
public:
  Transformed(Exec &exec, std::shared_ptr<Model> model, const std::vector<Transform> &transforms)
      : exec_(exec), model_(std::move(model)) {
    load(exec, transforms_, transforms);
  }

  void log_likelihood(ConstMatrix x, double *result) override {
    model_->log_likelihood(values_of(x), result);
  }

  bool has_gradient() const override { return model_->has_gradient(); }

  void gradient(ConstMatrix x, Matrix result) override {
    const Transform *transforms = transforms_.data();
    model_->gradient(values_of(x), result);
    exec_.for_each(x.rows, x.columns, [=] GRAFT_HOST_DEVICE(size_t i, size_t j) {
      result(i, j) *= transforms[i].slope(x(i, j));
    });
  }

  // It is public only because nvcc needs that for a device lambda.
  ConstMatrix values_of(ConstMatrix x) {
    const Transform *transforms = transforms_.data();
    const Matrix values = values_.matrix(x.rows, x.columns);
    exec_.for_each(x.rows, x.columns, [=] GRAFT_HOST_DEVICE(size_t i, size_t j) {
      values(i, j) = transforms[i].value(x(i, j));
    });
    return values;
  }

private:
  Exec &exec_;
  std::shared_ptr<Model> model_;
  Buffer<Exec, Transform> transforms_;
  Buffer<Exec> values_;
};

} // namespace graft
