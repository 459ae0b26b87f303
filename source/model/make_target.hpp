// Builds the Target of an Inversion.
#pragma once

#include "model/composite_models.hpp"
#include "model/linear_model.hpp"
#include "model/target.hpp"
#include "model/user_term.hpp"

#include <map>

namespace graft {

template <class Exec>
class TargetMaker {
public:
  TargetMaker(Exec &exec, const Inversion &inversion, Workers workers)
      : exec_(exec), parts_(inversion.parts), prior_(inversion.prior), workers_(workers) {}

  Target make() {
    Factors background = factors_of(Part::Role::prior);
    const Factors tempered = factors_of(Part::Role::tempered);
    for (const std::shared_ptr<Model> &factor : tempered)
      if (tempered.size() > 1 && dynamic_cast<UserTerm<Exec> *>(factor.get()) != nullptr)
        target_.user_terms.push_back(factor);
    target_.tempered = product_of(exec_, tempered);
    target_.settled = product_of(exec_, factors_of(Part::Role::settled));
    if (target_.settled)
      background.push_back(target_.settled);
    target_.background = product_of(exec_, background);
    return std::move(target_);
  }

private:
  // Linear parts that share a noise scale, or have none, become one unless they change.
  Factors factors_of(Part::Role role) {
    Factors factors;
    std::map<std::optional<size_t>, std::vector<const Part *>> by_scale;
    for (size_t index = 0; index < parts_.size(); ++index) {
      const Part &part = parts_[index];
      if (part.role != role)
        continue;
      if (part.user)
        factors.push_back(std::make_shared<UserTerm<Exec>>(exec_, part, prior_, workers_));
      else if (part.has_model_error())
        factors.push_back(anchored(index));
      else
        by_scale[part.noise_scale].push_back(&part);
    }
    for (const auto &[scale, parts] : by_scale)
      factors.push_back(in_coordinates(linear(parts), parts));
    return factors;
  }

  std::shared_ptr<Model> anchored(size_t index) {
    const std::vector<const Part *> parts{&parts_[index]};
    const auto model = linear(parts);
    const auto apply = [model, &exec = exec_, n = prior_.size()](const Part &moved) {
      model->assign(combine(exec, {&moved}, n));
    };
    target_.anchors.push_back({index, parts_[index], apply});
    return in_coordinates(model, parts);
  }

  std::shared_ptr<LinearModel<Exec>> linear(const std::vector<const Part *> &parts) {
    std::optional<NoiseScale> scale;
    if (const auto i = parts.front()->noise_scale)
      scale = NoiseScale{*i, prior_[*i].transform};
    return std::make_shared<LinearModel<Exec>>(exec_, combine(exec_, parts, prior_.size()), scale);
  }

  std::shared_ptr<Model> in_coordinates(std::shared_ptr<Model> model,
                                        const std::vector<const Part *> &parts) {
    std::vector<Transform> transforms(prior_.size());
    bool is_transformed = false;
    for (const Part *part : parts)
      for (const size_t i : part->parameters) {
        transforms[i] = prior_[i].transform;
        is_transformed = is_transformed || transforms[i].kind != Transform::none;
      }
    if (!is_transformed)
      return model;
    return std::make_shared<Transformed<Exec>>(exec_, std::move(model), transforms);
  }

  Exec &exec_;
  const std::vector<Part> &parts_;
  const Prior &prior_;
  Workers workers_;
  Target target_;
};

} // namespace graft
