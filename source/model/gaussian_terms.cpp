#include "model/gaussian_terms.hpp"

#include <algorithm>

namespace graft {

std::vector<GaussianTerm> gaussian_terms(const Model &model, const Model *background) {
  std::vector<GaussianTerm> terms;
  for (const Model *factor : {&model, background}) {
    if (factor == nullptr)
      continue;
    const std::vector<const GaussianForm *> forms = factor->gaussian_forms();
    if (forms.empty())
      return {};
    for (const GaussianForm *form : forms)
      terms.push_back({form, factor == &model});
  }
  std::stable_sort(terms.begin(), terms.end(),
                   [](GaussianTerm a, GaussianTerm b) { return a.group() < b.group(); });
  return terms;
}

std::vector<ScaledGroup> scaled_groups(const std::vector<GaussianTerm> &terms) {
  std::vector<ScaledGroup> groups;
  for (size_t k = 0; k < terms.size(); ++k) {
    const std::optional<NoiseScale> &scale = terms[k].form->scale;
    if (scale && (groups.empty() || groups.back().parameter != scale->parameter))
      groups.push_back({scale->parameter, k, k});
    if (scale)
      ++groups.back().last;
  }
  return groups;
}

std::vector<size_t> linear_parameters(const std::vector<GaussianTerm> &terms, size_t parameters) {
  std::vector<size_t> linear;
  for (size_t i = 0; i < parameters; ++i)
    if (std::none_of(terms.begin(), terms.end(),
                     [&](GaussianTerm term) { return term.group() == i + 1; }))
      linear.push_back(i);
  return linear;
}

bool is_gaussian_in_a_box(const std::vector<GaussianTerm> &terms, const Prior &prior) {
  const std::vector<size_t> linear = linear_parameters(terms, prior.size());
  return !terms.empty() && std::all_of(linear.begin(), linear.end(),
                                       [&](size_t i) { return prior[i].is_gaussian(); });
}

} // namespace graft
