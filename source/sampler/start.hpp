// The population at beta = 0: draws from the prior, or from an earlier posterior and the prior of
// the rest. Since these are draws, the evidence needs no prior's normalising constant.
#pragma once

#include "model/linear_model.hpp"
#include "model/target.hpp"
#include "sampler/mixing.hpp"
#include "sampler/moves/gibbs.hpp"
#include "sampler/sampler.hpp"

#include <set>

namespace graft {

template <class Exec>
class Start {
public:
  // Streams are numbered as stages are. first_stage is the run's own first number.
  Start(Exec &exec, const Communicator &communicator, Population<Exec> &population,
        const SamplerOptions &options, std::uint32_t first_stage, size_t first_sample)
      : exec_(exec), communicator_(communicator), population_(population), options_(options),
        stage_(first_stage), first_sample_(first_sample) {}

  void draw(const Inversion &inversion, const Target &target) {
    population_.draw_from_prior(stream(Purpose::prior), first_sample_);
    if (inversion.cascade)
      inherit(*inversion.cascade, target.settled.get());
    for (const Part &part : inversion.parts)
      if (part.user && !inversion.inherits(part))
        undrawn_.insert(part.drawn.begin(), part.drawn.end());
    for (const Part &part : inversion.parts) {
      if (part.role != Part::Role::prior || inversion.inherits(part))
        continue;
      --stage_; // each has streams that no stage will reach
      if (part.linear)
        draw_multivariate_normal(part);
      else
        draw_from_model(part);
    }
    if (target.background)
      require_possible();
  }

private:
  RandomStream stream(Purpose purpose) const {
    return {options_.seed, options_.replicate, stage_, purpose};
  }

  Matrix row(size_t i) const { return population_.x().block(i, 0, 1, population_.size()); }

  // Sets a parameter's coordinates from value(j).
  template <class Value>
  void set_row(size_t i, const char *origin, Value value) {
    const Marginal &marginal = population_.host_prior()[i];
    std::vector<double> coordinates(population_.size());
    for (size_t j = 0; j < coordinates.size(); ++j) {
      const double x = value(j);
      if (!(x >= marginal.transform.range.low && x <= marginal.transform.range.high))
        throw Error(GRAFT_INVALID_ARGUMENT, origin, " gives parameter ", i,
                    ", counting from 0, the value ", x, ", which its prior rules out");
      coordinates[j] = marginal.clamp(marginal.transform.coordinate(x));
    }
    exec_.copy(as_row(coordinates.data(), coordinates.size()), row(i));
    exec_.synchronize();
  }

  // Another number of samples takes them evenly, and keeps copies together as resampling does.
  void inherit(const Cascade &cascade, Model *settled) {
    const size_t n = cascade.parameters.size();
    const auto source = [&](size_t j) {
      return (first_sample_ + j) * cascade.log_likelihood.size() / options_.samples;
    };
    for (size_t k = 0; k < n; ++k)
      set_row(cascade.parameters[k], "the earlier run",
              [&](size_t j) { return cascade.values[source(j) * n + k]; });

    const Matrix values = as_row(population_.log_likelihood(), population_.size());
    if (settled == nullptr)
      throw Error(GRAFT_INVALID_ARGUMENT, "the cascade names no data set of the earlier run");
    settled->log_likelihood(population_.x(), values.data);
    const std::vector<double> now = to_host(exec_, values);
    for (size_t j = 0; j < now.size(); ++j)
      if (const double then = cascade.log_likelihood[source(j)];
          !(std::abs(now[j] - then) <= 0.01 + 1e-9 * std::abs(then)))
        throw Error(GRAFT_INVALID_ARGUMENT,
                    "the data sets of the earlier run have changed: the log likelihood of its "
                    "sample ",
                    source(j), " was ", then, " and is now ", now[j],
                    ". That also happens if that run had prior_only, or if its parameters or data "
                    "sets are matched to the wrong ones");
  }

  // Without bounds one Gibbs step is an exact draw. With them, sweeps double until the samples have
  // forgotten the last start and stopped drifting, and then go on for as long again.
  void draw_multivariate_normal(const Part &part) {
    constexpr size_t most_sweeps = 8192;
    const size_t n = part.parameters.size();
    const Part own{part.linear, nullptr, consecutive(n)};
    const Prior bounds = pick(population_.host_prior(), part.parameters);
    LinearModel<Exec> density(exec_, combine(exec_, {&own}, n));
    Population<Exec> block(exec_, density, bounds, population_.size());
    Mixing<Exec> mixing(exec_, communicator_, block);
    Gibbs<Exec> gibbs(exec_, block);
    const double noise = std::max(4 / std::sqrt(static_cast<double>(options_.samples)), 0.02);
    const bool is_bounded =
        std::any_of(bounds.begin(), bounds.end(), [](const Marginal &m) { return m.is_bounded(); });

    block.draw_from_prior(stream(Purpose::prior), first_sample_);
    gibbs.begin(
        {1, options_.samples, 0, {}, {options_.seed, options_.replicate, stage_, first_sample_}});
    gibbs.advance(is_bounded ? 4 : 1);
    for (size_t sweeps = 4; is_bounded; sweeps *= 2) {
      mixing.mark_start();
      gibbs.advance(sweeps);
      if (const auto [correlation, drift] = mixing.measure();
          correlation < noise && std::abs(drift) < noise) {
        gibbs.advance(2 * sweeps);
        break;
      }
      if (sweeps >= most_sweeps)
        throw Error(GRAFT_NUMERICAL_FAILURE,
                    "draws from the multivariate normal prior did not mix "
                    "within its bounds in ",
                    2 * sweeps, " sweeps");
    }
    for (size_t k = 0; k < n; ++k)
      exec_.copy(block.x().block(k, 0, 1, block.size()), row(part.parameters[k]));
    exec_.synchronize();
  }

  void draw_from_model(const Part &part) {
    const size_t n = part.parameters.size();
    std::vector<double> values(population_.size() * n);
    const Matrix rows(values.data(), population_.size(), n);
    for (size_t k = 0; k < n; ++k) {
      const size_t i = part.parameters[k];
      const std::vector<double> coordinates = to_host(exec_, row(i));
      const Transform transform = population_.host_prior()[i].transform;
      const bool is_undrawn = undrawn_.count(i) != 0;
      for (size_t j = 0; j < rows.rows; ++j)
        rows(j, k) = is_undrawn ? not_a_number : transform.value(coordinates[j]);
    }
    const std::vector<double> before = values;
    part.user->draw_prior(stream(Purpose::model_prior), first_sample_, rows);
    for (size_t k = 0; k < n; ++k) {
      const size_t i = part.parameters[k];
      if (std::count(part.drawn.begin(), part.drawn.end(), i) != 0) {
        set_row(i, "the model's draw_prior", [&](size_t j) { return rows(j, k); });
        undrawn_.erase(i);
        continue;
      }
      for (size_t j = 0; j < rows.rows; ++j)
        if (rows(j, k) != before[j * n + k] && !std::isnan(rows(j, k)))
          throw Error(
              GRAFT_INVALID_ARGUMENT, "the model's draw_prior sets parameter ", i,
              ", counting from 0, which has a prior of its own; leave that one to the model too");
    }
  }

  void require_possible() {
    const Matrix values = as_row(population_.log_likelihood(), population_.size());
    population_.evaluate_prior(population_.x(), values.data);
    const size_t j = find_non_finite(exec_, values.data, values.columns);
    if (j < values.columns)
      throw Error(GRAFT_MODEL_FAILURE, "the log prior is not finite at sample ", first_sample_ + j,
                  " of the first population, so log_prior and the draws disagree");
  }

  Exec &exec_;
  const Communicator &communicator_;
  Population<Exec> &population_;
  const SamplerOptions &options_;
  std::uint32_t stage_;
  size_t first_sample_;
  std::set<size_t> undrawn_; // left to a model
};

} // namespace graft
