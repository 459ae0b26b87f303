#include <graft/prior.h>

#include "api/arguments.hpp"
#include "api/distribution.hpp"
#include "api/guard.hpp"
#include "api/lease.hpp"
#include "api/routing.hpp"
#include "api/sampler/handles.hpp"

using namespace graft;

namespace {

void add_block(graft_prior *prior, size_t count, const Marginal &marginal,
               bool is_from_model = false) {
  require("prior", prior)
      .blocks.push_back({checked_count("count", count, 1), marginal, is_from_model});
  prior->parameters += count;
}

graft_status add_pair(graft_prior *prior, size_t count, const char *family,
                      std::array<double, 2> values, Interval bounds = {-infinity, infinity}) {
  return graft_prior_add(prior, count, family, values.data(), values.size(), bounds.low,
                         bounds.high);
}

// The density is the likelihood of the data set mean = I x + noise.
LinearPart multivariate_normal(ConstMatrix mean, ConstMatrix covariance) {
  const size_t n = mean.rows;
  std::vector<double> identity(n * n);
  for (size_t i = 0; i < n; ++i)
    identity[i * n + i] = 1;
  const Lease engine(choose_device(gpu_is_faster::to_reduce(n, n)));
  LinearPart part = engine->reduce({{identity.data(), n, n}, mean, covariance, {}});
  part.green = {};
  return part;
}

} // namespace

graft_status graft_prior_alloc(graft_prior **prior) {
  return guard([&] { hand_over("prior", prior, [] { return graft_prior{}; }); });
}

graft_status graft_prior_add(graft_prior *prior, size_t count, const char *family,
                             const double *values, size_t value_count, double low, double high) {
  return guard([&] {
    add_block(prior, count, stated_marginal("prior", family, values, value_count, {low, high}));
  });
}

graft_status graft_prior_add_normal(graft_prior *prior, size_t count, double mean, double sd) {
  return add_pair(prior, count, "normal", {mean, sd});
}

graft_status graft_prior_add_uniform(graft_prior *prior, size_t count, double low, double high) {
  return add_pair(prior, count, "uniform", {low, high});
}

graft_status graft_prior_add_truncated_normal(graft_prior *prior, size_t count, double mean,
                                              double sd, double low, double high) {
  return add_pair(prior, count, "truncated_normal", {mean, sd}, {low, high});
}

graft_status graft_prior_add_log_uniform(graft_prior *prior, size_t count, double low,
                                         double high) {
  return add_pair(prior, count, "log_uniform", {low, high});
}

graft_status graft_prior_add_lognormal(graft_prior *prior, size_t count, double location,
                                       double scale, double low, double high) {
  return add_pair(prior, count, "lognormal", {location, scale}, {low, high});
}

graft_status graft_prior_add_laplace(graft_prior *prior, size_t count, double location,
                                     double scale, double low, double high) {
  return add_pair(prior, count, "laplace", {location, scale}, {low, high});
}

graft_status graft_prior_add_cauchy(graft_prior *prior, size_t count, double location, double scale,
                                    double low, double high) {
  return add_pair(prior, count, "cauchy", {location, scale}, {low, high});
}

graft_status graft_prior_add_multivariate_normal(graft_prior *prior, const gsl_vector *mean,
                                                 const gsl_matrix *covariance,
                                                 const gsl_vector *low, const gsl_vector *high) {
  return guard([&] {
    const ConstMatrix centre = view_of("mean", mean);
    const size_t n = centre.rows;
    const ConstMatrix spread = view_of("covariance", covariance, n, n);
    const auto bound = [&](const char *name, const gsl_vector *values, size_t i, double open) {
      return values != nullptr ? view_of(name, values, n)(i, 0) : open;
    };
    finite_view("mean", centre);
    const std::vector<size_t> parameters = consecutive(n, require("prior", prior).parameters);
    Part part{std::make_shared<LinearPart>(multivariate_normal(centre, spread)), nullptr,
              parameters, Part::Role::prior};
    part.drawn = parameters;

    graft_prior grown = *prior;
    for (size_t i = 0; i < n; ++i) {
      const Interval bounds{bound("low", low, i, -infinity), bound("high", high, i, infinity)};
      const Marginal alone = Marginal::truncated_normal(centre(i, 0), std::sqrt(spread(i, i)),
                                                        bounds.low, bounds.high);
      add_block(&grown, 1, Marginal::flat(alone.mode, alone.sd, bounds));
    }
    grown.parts.push_back(std::move(part));
    *prior = std::move(grown);
  });
}

graft_status graft_prior_add_from_model(graft_prior *prior, size_t count, double low, double high) {
  return guard([&] { add_block(prior, count, Marginal::flat(0, 1, {low, high}), true); });
}

void graft_prior_free(graft_prior *prior) { delete prior; }
