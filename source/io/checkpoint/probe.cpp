#include "io/checkpoint/probe.hpp"

#include "api/sampler/scores.hpp"
#include "model/same_score.hpp"

#include <algorithm>

namespace graft::io {
namespace {

std::vector<double> score(const graft_model &model, const std::vector<double> &points) {
  const size_t n = model.parameters;
  return score_user_models(model, {points.data(), points.size() / n, n});
}

} // namespace

Probe::Probe(const Problem &problem, const graft_sampler &sampler) {
  constexpr size_t size = 2; // which every rank has
  std::vector<double> own(size * sampler.parameters);
  sampler.sampler->copy_samples({own.data(), size, sampler.parameters}, {});
  const std::vector<double> first = score(*problem.model, own);
  const std::vector<double> second = score(*problem.model, own);
  const auto is_repeated = [](double a, double b) { return a == b || std::isnan(a + b); };
  if (first.empty() || !std::equal(first.begin(), first.end(), second.begin(), is_repeated))
    return;
  points = own;
  scores = first;
}

std::string Probe::change_in(const graft_model &model) const {
  if (points.empty())
    return "";
  const std::vector<double> now = score(model, points);
  if (now.size() != scores.size())
    return "the model has gained or lost its prior";
  const auto [then, changed] =
      std::mismatch(scores.begin(), scores.end(), now.begin(), is_same_score);
  return then == scores.end() ? "" : describe_other_score(*then, *changed);
}

} // namespace graft::io
