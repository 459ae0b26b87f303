#include <graft/prior.h>

#include "api/arguments.hpp"
#include "api/guard.hpp"
#include "api/handles.hpp"

using namespace graft;

namespace {

void add_block(graft_prior *prior, size_t count, Marginal marginal) {
  require("prior", prior).blocks.push_back({checked_count("count", count, 1), marginal});
  prior->parameters += count;
}

} // namespace

graft_status graft_prior_alloc(graft_prior **prior) {
  return guard([&] { hand_over("prior", prior, [] { return graft_prior{}; }); });
}

graft_status graft_prior_add_normal(graft_prior *prior, size_t count, double mean, double sd) {
  return guard([&] { add_block(prior, count, Marginal::normal(mean, sd)); });
}

graft_status graft_prior_add_uniform(graft_prior *prior, size_t count, double low, double high) {
  return guard([&] { add_block(prior, count, Marginal::uniform(low, high)); });
}

graft_status graft_prior_add_truncated_normal(graft_prior *prior, size_t count, double mean,
                                              double sd, double low, double high) {
  return guard([&] { add_block(prior, count, Marginal::truncated_normal(mean, sd, low, high)); });
}

void graft_prior_free(graft_prior *prior) { delete prior; }
