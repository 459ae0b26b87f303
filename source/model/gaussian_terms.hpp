// A density whose factors are all Gaussian forms.
#pragma once

#include "distributions/marginal.hpp"
#include "model/model.hpp"

namespace graft {

struct GaussianTerm {
  const GaussianForm *form;
  bool is_tempered;

  double power(double beta) const { return is_tempered ? beta : 1; }
  // Equal for terms that share a noise scale, and 0 for those that have none.
  size_t group() const { return form->scale ? form->scale->parameter + 1 : 0; }
};

// In the order of their groups. Empty if any factor has another form.
std::vector<GaussianTerm> gaussian_terms(const Model &model, const Model *background);

// The terms [first, last) that share a noise scale.
struct ScaledGroup {
  size_t parameter, first, last;
};

std::vector<ScaledGroup> scaled_groups(const std::vector<GaussianTerm> &terms);

// All but the noise scales.
std::vector<size_t> linear_parameters(const std::vector<GaussianTerm> &terms, size_t parameters);

// Whether the density is that, once the noise scales are given.
bool is_gaussian_in_a_box(const std::vector<GaussianTerm> &terms, const Prior &prior);

} // namespace graft
