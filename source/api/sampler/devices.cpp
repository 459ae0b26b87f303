#include "api/sampler/devices.hpp"

#include "api/lease.hpp"
#include "api/routing.hpp"
#include "api/together.hpp"
#include "core/blas_threads.hpp"
#include "model/prior_fingerprint.hpp"
#include "sampler/moves/traits.hpp"
#include "sampler/replicates/same_on_ranks.hpp"

namespace graft {
namespace {

bool has_device_code(const Part &part) {
  return part.user && part.user->has_on_device(UserModel::Quantity::log_likelihood);
}

// By a weighted sum, since nodes may round differently as they compute the numbers.
bool is_same_as_roots(const Communicator &ranks, const std::vector<double> &values) {
  double sum = 0;
  double size = 0;
  for (size_t k = 0; k < values.size(); ++k) {
    sum += static_cast<double>(k % 101 + 101) * values[k];
    size += 101 * std::abs(values[k]);
  }
  return !(std::abs(ranks.roots(sum) - sum) > 1e-7 * size);
}

bool is_same_linear_data(const Communicator &ranks, const Part &part) {
  const StatedData &data = *part.data;
  const auto is_same = [&](const std::vector<double> &values) {
    return is_same_as_roots(ranks, values);
  };
  return is_same(part.linear->green) && is_same(data.observed) && is_same(data.noise_sd) &&
         is_same(part.anchor) && ranks.roots(part.is_held) == part.is_held &&
         ranks.roots(data.kernels.size()) == data.kernels.size() &&
         is_same(data.kernel_covariance) &&
         std::all_of(data.kernels.begin(), data.kernels.end(), is_same);
}

void require_same_prior(const Communicator &ranks, const Inversion &inversion, ConstMatrix points) {
  const std::vector<double> own = fingerprint_of_prior(inversion, points);
  std::vector<double> roots = own;
  ranks.share(roots);
  for (size_t k = 0; k < own.size(); k += fingerprint_width)
    if (!is_same_prior(&roots[k], &own[k]))
      throw Error(GRAFT_INVALID_ARGUMENT, "rank 0 has another prior of parameter ",
                  k / fingerprint_width, ", counting from 0");
}

// Ranks that differed in these would pool samples of different posteriors. The rest shows only once
// there are samples.
void require_same_problem(const Communicator &ranks, const Inversion &inversion) {
  require_same_prior(ranks, inversion, {});
  for (const Part &part : inversion.parts) {
    require_same(ranks, "the kind of a data set or prior",
                 std::array{part.linear != nullptr, part.role == Part::Role::prior,
                            part.role == Part::Role::settled});
    std::vector<size_t> roots_parameters = part.parameters;
    ranks.share(roots_parameters);
    if (part.parameters != roots_parameters)
      throw Error(GRAFT_INVALID_ARGUMENT, "a data set or prior has other parameters on rank 0");
    if (part.role == Part::Role::prior)
      continue;
    require_same(ranks, "the number of predictions", part.predictions());
    require_same(ranks, "a noise scale", part.noise_scale);
    if (part.linear && !is_same_linear_data(ranks, part))
      throw Error(GRAFT_INVALID_ARGUMENT, "a linear data set is not the same as on rank 0");
  }
}

// Ranks that differed in these would not call the same collectives.
void require_same_settings(const Communicator &ranks, const SamplerOptions &options,
                           const Inversion &inversion) {
  require_same(ranks, "samples", options.samples);
  require_same(ranks, "seed", options.seed);
  require_same(ranks, "replicate", options.replicate);
  require_same(ranks, "replicates", options.replicates);
  require_same(ranks, "move", std::hash<std::string>()(options.move));
  require_same(ranks, "steps", options.steps);
  require_same(ranks, "max_steps", options.max_steps.value_or(0));
  require_same(ranks, "max_stages", options.max_stages);
  require_same(ranks, "split", options.is_split_dynamic);
  require_same(ranks, "prior_only", options.is_prior_only);
  require_same(ranks, "the number of parameters", inversion.prior.size());
  require_same(ranks, "the number of data sets and coupled priors", inversion.parts.size());
  require_same(ranks, "the cascade", inversion.cascade ? inversion.cascade->values.size() : 0);
  if (options.samples < 2 * ranks.size())
    throw Error(GRAFT_INVALID_ARGUMENT, options.samples, " samples are too few for ", ranks.size(),
                " ranks, expected 2 or more for each");
}

// A GPU leaves the host one thread's work, unless a model runs there. Ranks may be allowed the same
// cores, so each counts only on those of its own threads.
bool has_spare_core(const Inversion &inversion, Device device, int threads, size_t ranks) {
  size_t busy = device == cpu_device ? threads : 1;
  for (const Part &part : inversion.parts)
    if (part.user)
      busy = std::max(busy, part.user->threads_used(threads));
  const int cores = ranks > 1 ? std::min(allowed_cores(), threads) : allowed_cores();
  return static_cast<size_t>(cores) > busy;
}

std::vector<double> own_columns(const Part &part, ConstMatrix all) {
  std::vector<double> own;
  for (size_t j = 0; j < all.rows; ++j)
    for (const size_t i : part.parameters)
      own.push_back(all(j, i));
  return own;
}

class ChosenDevices final : public Devices {
public:
  Replicate start(const Inversion &inversion, const SamplerOptions &given,
                  std::shared_ptr<const Communicator> ranks) const override {
    inversion.require_consistent();
    require_same_settings(*ranks, given, inversion);
    SamplerOptions options = given;
    options.threads = thread_share();
    if (ranks->size() > 1) {
      require_same_problem(*ranks, inversion);
      limit_blas_threads(options.threads);
    }
    const size_t n = inversion.prior.size();
    const Device device =
        choose_device(gpu_is_faster::to_sample(n, options.samples / ranks->size()) ||
                      std::any_of(inversion.parts.begin(), inversion.parts.end(), has_device_code));
    std::unique_ptr<Sampler> sampler = Lease(device)->make_sampler(inversion, options, ranks);
    const size_t default_max_steps = move_named(sampler->progress().move).max_steps;
    Replicate replicate{std::move(sampler),
                        options,
                        n,
                        ranks,
                        device != cpu_device,
                        has_spare_core(inversion, device, options.threads, ranks->size()),
                        default_max_steps};
    if (ranks->size() > 1) {
      const std::vector<double> points = roots_first_samples(replicate);
      require_same_prior(*ranks, inversion, {points.data(), points.size() / n, n});
      require_same_scores(*this, inversion.datasets(), replicate, points);
    }
    return replicate;
  }

  // For a density a model's host function is preferred, since it gives the same on every node.
  void evaluate(const Part &part, UserModel::Quantity quantity, ConstMatrix values,
                Matrix result) const override {
    const bool is_prediction = quantity == UserModel::Quantity::prediction;
    Device device = cpu_device;
    if (is_prediction)
      device = choose_device(part.user ? part.user->has_on_device(quantity)
                                       : gpu_is_faster::to_reduce(result.columns, values.columns));
    else if (!part.user->has_on_host(quantity))
      device = choose_device(true);
    const std::vector<double> own = own_columns(part, values);
    Lease(device)->evaluate(part, quantity, {own.data(), values.rows, part.parameters.size()},
                            result, is_prediction ? thread_share() : 1);
  }
};

} // namespace

const Devices &chosen_devices() {
  static const ChosenDevices devices;
  return devices;
}

Inversion describe(const graft_model &model, const graft_prior &prior) {
  if (prior.parameters != model.parameters)
    throw Error(GRAFT_SHAPE_MISMATCH, "the prior has ", prior.parameters,
                " parameters, but the model has ", model.parameters);
  const auto n = static_cast<double>(model.parameters);
  require_memory<Cpu>(3 * sizeof(double) * n * n, model.parameters, " parameters"); // to set up
  Inversion inversion(Prior{});
  std::vector<size_t> from_model;
  for (const auto &[count, marginal, is_from_model] : prior.blocks)
    for (size_t k = 0; k < count; ++k) {
      if (is_from_model)
        from_model.push_back(inversion.prior.size());
      inversion.prior.push_back(marginal);
    }
  inversion.parts = model.parts;
  inversion.parts.insert(inversion.parts.end(), prior.parts.begin(), prior.parts.end());
  inversion.delegate_priors(from_model); // last, since their draws may depend on the others
  return inversion;
}

} // namespace graft
