#include "model/inversion.hpp"

#include <algorithm>
#include <numeric>

namespace graft {
namespace {

bool contains(const std::vector<size_t> &indices, size_t i) {
  return std::find(indices.begin(), indices.end(), i) != indices.end();
}

template <class... Parts>
Error invalid(const Parts &...parts) {
  return Error(GRAFT_INVALID_ARGUMENT, parts..., ", counting from 0");
}

void require_noise_scale(const Inversion &inversion, size_t i) {
  if (inversion.prior[i].transform.range.low < 0)
    throw invalid("a noise scale needs a prior that rules out negative values: parameter ", i);
  for (const Part &part : inversion.parts)
    if (part.linear && contains(part.parameters, i))
      throw invalid("a noise scale can have no column in a Green's matrix, and no multivariate "
                    "normal prior: parameter ",
                    i);
}

// The earlier samples stand for these factors, so they must have all that the factors depend on.
void require_inherited(const Part &part, const Cascade &cascade) {
  std::vector<size_t> needed = part.role == Part::Role::prior ? part.drawn : part.parameters;
  if (part.noise_scale)
    needed.push_back(*part.noise_scale);
  for (const size_t i : needed)
    if (!contains(cascade.parameters, i))
      throw invalid(part.role == Part::Role::prior ? "a prior that the earlier run used"
                                                   : "a data set that the earlier run took in",
                    " covers what that run did not sample: parameter ", i);
}

} // namespace

void Part::set_anchor(std::vector<double> values, bool hold) {
  if (!has_model_error())
    throw Error(GRAFT_INVALID_ARGUMENT, "a data set without a model error takes no anchor");
  if (values.size() != parameters.size())
    throw Error(GRAFT_SHAPE_MISMATCH, "the model error needs an anchor of ", parameters.size(),
                " values, not ", values.size());
  anchor = std::move(values);
  is_held = hold;
}

double Part::linear_log_density(const double *x) const {
  const size_t length = linear->length;
  const double *columns = linear->columns.data();
  const double *end = columns + linear->columns.size();
  std::vector<double> residual(end - length, end);
  for (size_t k = 0; k < parameters.size(); ++k)
    for (size_t row = 0; row < length; ++row)
      residual[row] -= columns[k * length + row] * x[parameters[k]];
  return linear->constant -
         std::inner_product(residual.begin(), residual.end(), residual.begin(), 0.0) / 2;
}

void Inversion::delegate_priors(const std::vector<size_t> &parameters) {
  std::vector<Part> priors;
  std::vector<int> owners(prior.size());
  for (const Part &part : parts) {
    if (!part.user || !part.user->has_prior())
      continue;
    Part own{nullptr, part.user, part.parameters, Part::Role::prior};
    for (const size_t i : part.parameters)
      if (contains(parameters, i) && ++owners[i] == 1)
        own.drawn.push_back(i);
    if (!own.drawn.empty())
      priors.push_back(std::move(own));
  }
  for (const size_t i : parameters)
    if (owners[i] != 1)
      throw invalid("a prior that is left to the model needs one model with draw_prior and "
                    "log_prior, and ",
                    owners[i], " cover parameter ", i);
  parts.insert(parts.end(), priors.begin(), priors.end());
}

void Inversion::start_from(Cascade earlier) {
  for (const auto &[dataset, anchor] : earlier.anchors) {
    Part &part = parts[dataset];
    part.role = Part::Role::settled;
    if (part.is_held && !anchor.empty() && anchor != part.anchor)
      throw Error(GRAFT_INVALID_ARGUMENT, "the model error of data set ", dataset,
                  ", counting from 0, is held at another anchor than the earlier run's");
    if (!part.is_held && (part.has_model_error() || !anchor.empty()))
      part.set_anchor(anchor, true);
  }
  cascade = std::move(earlier);
}

std::vector<Part> Inversion::datasets() const {
  const auto is_prior = [](const Part &part) { return part.role == Part::Role::prior; };
  return {parts.begin(), std::find_if(parts.begin(), parts.end(), is_prior)};
}

bool Inversion::has_user_model() const {
  return std::any_of(parts.begin(), parts.end(),
                     [](const Part &part) { return part.user != nullptr; });
}

size_t Inversion::bulk() const {
  const auto is_transformed = [&](size_t i) { return prior[i].transform.kind != Transform::none; };
  size_t bulk = 0;
  for (const Part &part : parts) {
    const bool has_copy =
        part.user || std::any_of(part.parameters.begin(), part.parameters.end(), is_transformed);
    bulk += 1 + (has_copy ? 1 : 0) + (part.noise_scale ? 2 : 0);
  }
  return bulk;
}

bool Inversion::inherits(const Part &part) const {
  return cascade && std::any_of(part.drawn.begin(), part.drawn.end(),
                                [&](size_t i) { return contains(cascade->parameters, i); });
}

// A cascade must not reuse the random numbers of the runs that it starts from. They had fewer
// settled data sets.
std::uint32_t Inversion::first_stage() const {
  const auto is_settled = [](const Part &part) { return part.role == Part::Role::settled; };
  return static_cast<std::uint32_t>(std::count_if(parts.begin(), parts.end(), is_settled)) << 22;
}

void Inversion::require_consistent() const {
  for (const Part &part : parts) {
    if (part.noise_scale)
      require_noise_scale(*this, *part.noise_scale);
    if (cascade && (part.role == Part::Role::settled || inherits(part)))
      require_inherited(part, *cascade);
  }
  if (std::none_of(parts.begin(), parts.end(),
                   [](const Part &part) { return part.role == Part::Role::tempered; }))
    throw Error(GRAFT_INVALID_ARGUMENT, cascade ? "the cascade adds" : "the model has",
                " no data set");
}

} // namespace graft
