// The move "hmc": Hamiltonian Monte Carlo on Whitened coordinates, where a unit mass is the inverse
// of the population's covariance. A step is one trajectory.
#pragma once

#include "sampler/moves/pcn.hpp"

namespace graft {

template <class Exec>
class Hmc final : public Move {
public:
  Hmc(Exec &exec, const Communicator &communicator, Population<Exec> &population)
      : exec_(exec), sum_(exec, communicator), jumps_(exec, communicator, population),
        chains_(jumps_.chains()), tuning_(population.parameters()),
        p_(p_buffer_.matrix(population.parameters(), population.size())),
        gradient_(gradient_buffer_.matrix(population.parameters(), population.size())) {}

  void begin(const StageSetting &stage) override {
    jumps_.begin(stage);
    trajectories_ = 0;
  }

  // No trajectory crosses between separate modes. So if a stage drags on, jumps share the work.
  void take(size_t steps) override {
    constexpr size_t patience = 10;
    for (size_t step = 0; step < steps; ++step) {
      burst_ = burst_ + Pair{tuning_.adapt(follow_trajectory()), 1};
      if (++trajectories_ > patience)
        jumps_.advance(tuning_.leapfrogs());
    }
  }

  double adapt() override {
    const auto [acceptance, steps] = std::exchange(burst_, {});
    return acceptance / steps;
  }

  bool can_pause() const override { return true; }

  Position position() override {
    Position all = jumps_.position();
    all.numbers.insert(all.numbers.end(),
                       {&tuning_.step_size, &tuning_.length, &burst_.first, &burst_.second});
    all.counts.push_back(&trajectories_);
    return all;
  }

  std::vector<Matrix> adaptation() override {
    std::vector<Matrix> state = jumps_.adaptation();
    state.push_back(as_row(&tuning_.step_size, 1));
    state.push_back(as_row(&tuning_.length, 1));
    return state;
  }

  // The rest is public only because nvcc allows no device lambda in a private member.

  // Leapfrog steps in the order drift, kick, drift, which needs no gradient at either end. Each
  // sample has a step size of its own, so that no length resonates.
  HmcTuning::BurstTotals follow_trajectory() {
    const ConstMatrix start = chains_.current();
    const Matrix w = chains_.proposal();
    const Matrix p = p_;
    const ConstMatrix gradient = gradient_;
    const MoveStreams streams = chains_.streams();
    const size_t step = chains_.step();
    const size_t leapfrogs = tuning_.leapfrogs();
    const double typical = tuning_.leapfrog_size();
    double *size = sizes_.reserve(w.columns);
    double *kinetic = kinetic_.reserve(w.columns);

    exec_.for_each(w.columns, [=] GRAFT_HOST_DEVICE(size_t j) {
      size[j] = typical * (0.7 + 0.6 * streams.choose.uniform({streams.first_sample + j, step, 0}));
    });
    PhiloxNoise<Exec>(exec_, streams).normals(step, p);
    exec_.sum_columns(w.rows, w.columns, kinetic, [=] GRAFT_HOST_DEVICE(size_t i, size_t j) {
      w(i, j) = start(i, j) + size[j] / 2 * p(i, j);
      return p(i, j) * p(i, j) / 2;
    });
    for (size_t leapfrog = 1; leapfrog <= leapfrogs; ++leapfrog) {
      chains_.gradient(gradient_);
      const double drift = leapfrog < leapfrogs ? 1 : 0.5;
      exec_.for_each(w.rows, w.columns, [=] GRAFT_HOST_DEVICE(size_t i, size_t j) {
        p(i, j) += size[j] * gradient(i, j);
        w(i, j) += drift * size[j] * p(i, j);
      });
    }
    return decide();
  }

  HmcTuning::BurstTotals decide() {
    const ConstMatrix start = chains_.current();
    const ConstMatrix w = chains_.proposal();
    const ConstMatrix p = p_;
    const double *size = sizes_.data();
    const auto leapfrogs = static_cast<double>(tuning_.leapfrogs());
    double *kinetic_loss = kinetic_.data();
    double *kinetic = final_kinetic_.reserve(w.columns);
    Pair *travel = travel_.reserve(w.columns);

    exec_.sum_columns(w.rows, w.columns, kinetic,
                      [=] GRAFT_HOST_DEVICE(size_t i, size_t j) { return p(i, j) * p(i, j) / 2; });
    exec_.for_each(w.columns, [=] GRAFT_HOST_DEVICE(size_t j) { kinetic_loss[j] -= kinetic[j]; });
    exec_.sum_columns(w.rows, w.columns, travel, [=] GRAFT_HOST_DEVICE(size_t i, size_t j) {
      const double change = w(i, j) - start(i, j);
      return Pair{change * change, 2 * change * p(i, j) * size[j] * leapfrogs};
    });
    const ProposalFate *verdicts = chains_.decide(kinetic_loss);

    const std::vector<double> sums = sum_(5, w.columns, [=] GRAFT_HOST_DEVICE(size_t i, size_t j) {
      const double chance = verdicts[j].probability;
      const Pair moved = chance > 0 ? travel[j] : Pair{};
      const double terms[] = {1, verdicts[j].is_ruled_out ? 1.0 : 0.0, chance, chance * moved.first,
                              chance * moved.second};
      return terms[i];
    });
    return {sums[0], sums[1], sums[2], sums[3], sums[4]};
  }

private:
  Exec &exec_;
  RowSums<Exec> sum_;
  Pcn<Exec> jumps_;
  Whitened<Exec> &chains_;
  HmcTuning tuning_;
  Buffer<Exec> p_buffer_, gradient_buffer_, sizes_, kinetic_, final_kinetic_;
  Buffer<Exec, Pair> travel_;
  Matrix p_, gradient_;
  size_t trajectories_ = 0;
  Pair burst_{}; // the sum of its acceptance rates, and their number
};

struct HmcRow {
  static const char *unmet_need(const MoveTarget &target) {
    if (!target.tempered.has_gradient())
      return "a model with a gradient";
    if (target.background != nullptr && !target.background->has_gradient())
      return "a model with a gradient, for its prior and earlier data too";
    return nullptr;
  }

  static constexpr MoveTraits traits{"hmc", 1, 200, 500, 10, 10, 47, unmet_need};

  template <class Exec>
  static std::unique_ptr<Move> make(Exec &exec, const Communicator &ranks,
                                    Population<Exec> &population) {
    return std::make_unique<Hmc<Exec>>(exec, ranks, population);
  }
};

} // namespace graft
