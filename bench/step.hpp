// Times the sampler's random-walk step beside a peer that runs the same Markov chain.
#pragma once

#include "bench.hpp"
#include "walk_problem.hpp"

#include "model/linear_data.hpp"
#include "model/linear_model.hpp"
#include "sampler/moves/adaptation.hpp"
#include "sampler/moves/gaussian_walk.hpp"
#include "sampler/moves/random_walk.hpp"

#include <gsl/gsl_statistics_double.h>

#include <cstdio>

namespace bench {

// The shortest stage in the published runs. Graft's time includes all that a stage costs it beyond
// the steps, the eigendecomposition too.
constexpr size_t stage_steps = 100;

template <class Exec>
class Stage {
public:
  Stage(const WalkProblem &problem, size_t chains)
      : model_(exec_, reduce(problem)), population_(exec_, model_, problem.prior, chains) {
    const size_t n = problem.parameters;
    setting_ = {1, load(exec_, mean_, problem.mean),
                graft::ConstMatrix(load(exec_, factor_, problem.factor), n, n),
                graft::MoveStreams(1, 0, 0, 0)};
    load(exec_, start_, problem.start(chains));
  }

  // The scale at which the sampler would run.
  double tune() {
    graft::GaussianWalk<Exec> move(exec_, population_, {0, population_.size()});
    rewind();
    move.begin(setting_);
    double scale = graft::initial_scale(population_.parameters());
    for (size_t step = 0; step < 80; step += 10) {
      const auto accepted = static_cast<double>(move.advance({step, 10, scale}));
      scale = graft::adapt_scale(scale, accepted / 10 / static_cast<double>(population_.size()),
                                 population_.parameters());
    }
    return scale;
  }

  template <template <class> class Move>
  WalkResult time(double scale, int runs) {
    Move<Exec> move(exec_, population_, {0, population_.size()});
    size_t accepted = 0;
    const auto run = [&] {
      move.begin(setting_);
      accepted = move.advance({0, stage_steps, scale});
      exec_.synchronize();
    };
    const double seconds = median_seconds(
        runs, [&] { rewind(); }, run);
    return {seconds / stage_steps, accepted,
            to_host(exec_, graft::as_row(population_.log_likelihood(), population_.size()))};
  }

private:
  graft::TriangularSystem reduce(const WalkProblem &problem) {
    const size_t m = problem.observations;
    const std::vector<double> ones(m, 1);
    const graft::LinearData data{{problem.green.data(), m, problem.parameters},
                                 graft::as_column(problem.data.data(), m),
                                 {},
                                 graft::as_column(ones.data(), m)};
    const graft::Part part{std::make_shared<graft::LinearPart>(reduce_linear_data(exec_, data)),
                           nullptr, graft::consecutive(problem.parameters)};
    return combine(exec_, {&part}, problem.parameters);
  }

  void rewind() {
    exec_.copy(start_.matrix(population_.parameters(), population_.size()), population_.x());
    population_.evaluate_likelihood(population_.x(), population_.log_likelihood());
    exec_.synchronize();
  }

  Exec exec_;
  graft::LinearModel<Exec> model_;
  graft::Population<Exec> population_;
  graft::Buffer<Exec> mean_, factor_, start_;
  graft::WalkSetting setting_{};
};

inline double chains_of(const WalkResult &result) {
  return static_cast<double>(result.log_likelihood.size());
}

inline double acceptance(const WalkResult &result) {
  return static_cast<double>(result.accepted) / stage_steps / chains_of(result);
}

// Both ran the same chain from the same starts, so they agree within the Monte Carlo error.
inline void require_agreement(const WalkResult &a, const WalkResult &b) {
  const auto &x = a.log_likelihood;
  const auto &y = b.log_likelihood;
  const double error = std::sqrt(1 / chains_of(a) + 1 / chains_of(b));
  require(std::abs(acceptance(a) - acceptance(b)) < 5 * 0.07 * error, "acceptance rates differ");
  require(std::abs(gsl_stats_mean(x.data(), 1, x.size()) - gsl_stats_mean(y.data(), 1, y.size())) <
              5 * gsl_stats_sd(x.data(), 1, x.size()) * error,
          "log likelihoods differ");
}

using Peer = WalkResult (*)(const WalkProblem &problem, double scale);

struct Plan {
  size_t chains;         // for the linear model's walk
  size_t general_chains; // for the walk that any model gets
  int runs;
};

// Times are scaled to one step of 32,768 chains.
template <class Exec>
void compare_steps(Peer peer, Plan plan) {
  const auto ms = [](const WalkResult &result) {
    return 1e3 * result.seconds * 32768 / chains_of(result);
  };
  std::printf("%-12s %-9s %10s %10s %10s %8s %12s %8s\n", "size", "bounds", "acceptance", "peer ms",
              "Graft ms", "speed-up", "any model ms", "speed-up");
  for (const auto &[n, m] : {std::pair<size_t, size_t>{288, 351}, {1152, 2000}})
    for (const Bounds bounds : {Bounds::idle, Bounds::pressing}) {
      const WalkProblem problem(n, m, bounds);
      Stage<Exec> stage(problem, plan.chains);
      const double scale = stage.tune();
      const WalkResult theirs = peer(problem, scale);
      const WalkResult ours = stage.template time<graft::GaussianWalk>(scale, plan.runs);
      const WalkResult general = Stage<Exec>(problem, plan.general_chains)
                                     .template time<graft::RandomWalk>(scale, plan.runs);
      std::printf("%4zu x %-5zu %-9s %10.3f %10.3f %10.3f %8.2f %12.3f %8.2f\n", n, m,
                  bounds == Bounds::idle ? "idle" : "pressing", acceptance(ours), ms(theirs),
                  ms(ours), ms(theirs) / ms(ours), ms(general), ms(theirs) / ms(general));
      std::fflush(stdout);
      require_agreement(ours, theirs);
      require_agreement(general, theirs);
    }
}

} // namespace bench
