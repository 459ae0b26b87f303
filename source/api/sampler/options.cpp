#include <graft/sampler.h>

#include "api/arguments.hpp"
#include "api/guard.hpp"
#include "api/sampler/handles.hpp"
#include "sampler/moves/traits.hpp"

using namespace graft;

namespace {

SamplerOptions &values(graft_sampler_options *options) {
  return require("options", options).values;
}

} // namespace

graft_status graft_sampler_options_alloc(graft_sampler_options **options) {
  return guard([&] { hand_over("options", options, [] { return graft_sampler_options{}; }); });
}

graft_status graft_sampler_options_set_samples(graft_sampler_options *options, size_t samples) {
  return guard([&] { values(options).samples = checked_count("samples", samples, 2); });
}

graft_status graft_sampler_options_set_seed(graft_sampler_options *options, uint64_t seed) {
  return guard([&] { values(options).seed = seed; });
}

graft_status graft_sampler_options_set_replicate(graft_sampler_options *options, size_t replicate) {
  return guard([&] { values(options).replicate = checked_count("replicate", replicate, 0); });
}

graft_status graft_sampler_options_set_replicates(graft_sampler_options *options,
                                                  size_t replicates) {
  return guard(
      [&] { values(options).replicates = checked_count("replicates", replicates, 1, 1000); });
}

graft_status graft_sampler_options_set_progress(graft_sampler_options *options,
                                                graft_progress_fn progress, void *data) {
  return guard([&] {
    require("options", options).progress = progress;
    options->progress_data = data;
  });
}

graft_status graft_sampler_options_set_move(graft_sampler_options *options, const char *move) {
  return guard([&] {
    const std::string name = &require("move", move);
    values(options).move = name == "auto" ? name : move_named(name).name;
  });
}

const char *graft_sampler_move_name(size_t index) {
  return index < all_moves().size() ? all_moves()[index].name : nullptr;
}

graft_status graft_sampler_options_set_steps(graft_sampler_options *options, size_t steps) {
  return guard([&] { values(options).steps = checked_count("steps", steps, 0); });
}

graft_status graft_sampler_options_set_max_steps(graft_sampler_options *options, size_t max_steps) {
  return guard([&] { values(options).max_steps = checked_count("max_steps", max_steps, 1); });
}

graft_status graft_sampler_options_set_max_stages(graft_sampler_options *options,
                                                  size_t max_stages) {
  return guard([&] { values(options).max_stages = checked_count("max_stages", max_stages, 1); });
}

graft_status graft_sampler_options_set_split(graft_sampler_options *options, const char *split) {
  return guard([&] {
    const std::string name = &require("split", split);
    if (name != "static" && name != "dynamic")
      throw Error(GRAFT_INVALID_ARGUMENT, "split is \"", name, "\", expected static or dynamic");
    values(options).is_split_dynamic = name == "dynamic";
  });
}

graft_status graft_sampler_options_set_prior_only(graft_sampler_options *options, int prior_only) {
  return guard([&] { values(options).is_prior_only = prior_only != 0; });
}

size_t graft_sampler_options_samples(const graft_sampler_options *options) {
  return options != nullptr ? options->values.samples : SamplerOptions{}.samples;
}

void graft_sampler_options_free(graft_sampler_options *options) { delete options; }
