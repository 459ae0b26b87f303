#include "sampler/moves/ep_sites.hpp"

#include <algorithm>

namespace graft {

EpSites::EpSites(Prior prior) : prior_(std::move(prior)) {
  for (const Marginal &marginal : prior_) {
    const double variance = marginal.sd * marginal.sd;
    centre_.push_back(marginal.mode);
    stiffness_.push_back(marginal.is_bounded() ? 1 / variance : 0);
    variance_.push_back(variance);
    bounded_ += static_cast<size_t>(marginal.is_bounded());
  }
  pull_.resize(prior_.size());
  wanted_mean_ = pull_;
  wanted_variance_ = variance_;
}

// A line changes no parameter that comes after its own, so few lines meet the tightest bounds.
std::vector<size_t> EpSites::order() const {
  std::vector<size_t> order = consecutive(prior_.size());
  const auto pressure = [&](size_t i) {
    return prior_[i].is_bounded() ? stiffness_[i] * variance_[i] : -1;
  };
  std::stable_sort(order.begin(), order.end(),
                   [&](size_t a, size_t b) { return pressure(a) < pressure(b); });
  return order;
}

void EpSites::observe(size_t i, double shift, double variance) {
  if (!std::isfinite(shift) || !std::isnormal(variance))
    throw Error(GRAFT_NUMERICAL_FAILURE, "the data fix parameter ", i,
                ", counting from 0, beyond double precision");
  centre_[i] += shift;
  pull_[i] += stiffness_[i] * shift;
  variance_[i] = wanted_variance_[i] = variance;
  if (!prior_[i].is_bounded())
    return;
  const double curvature = std::max(1 / variance - stiffness_[i], 0.0);
  const TruncatedNormal::Summary wanted =
      TruncatedNormal{curvature, -pull_[i], prior_[i].about(centre_[i]).support}.summarise();
  if (std::isfinite(wanted.mean) && std::isnormal(wanted.variance)) {
    wanted_mean_[i] = wanted.mean;
    wanted_variance_[i] = wanted.variance;
  }
}

bool EpSites::is_settled() const {
  for (size_t i = 0; i < prior_.size(); ++i)
    if (wanted_mean_[i] * wanted_mean_[i] > variance_[i] ||
        std::abs(std::log(wanted_variance_[i] / variance_[i])) > 1)
      return false;
  return true;
}

// Damped, since all sites change at once. The least stiffness keeps every variance finite.
void EpSites::improve() {
  constexpr double damping = 0.7;
  for (size_t i = 0; i < prior_.size(); ++i) {
    if (!prior_[i].is_bounded())
      continue;
    const double change = 1 / wanted_variance_[i] - 1 / variance_[i];
    stiffness_[i] = std::max(stiffness_[i] + damping * change, 1e-3 / std::pow(prior_[i].sd, 2));
    pull_[i] -= damping * wanted_mean_[i] / wanted_variance_[i];
    wanted_mean_[i] = 0;
    wanted_variance_[i] = variance_[i];
  }
}

std::vector<Matrix> EpSites::state() {
  std::vector<Matrix> state;
  for (auto *values : {&centre_, &stiffness_, &pull_, &variance_, &wanted_mean_, &wanted_variance_})
    state.push_back(as_row(values->data(), values->size()));
  return state;
}

} // namespace graft
