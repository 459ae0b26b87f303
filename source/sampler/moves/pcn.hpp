// The move "pcn", which needs no gradient. In each step a sample tries one of two proposals:
//
// - A preconditioned Crank-Nicolson step (Cotter et al., 2013) towards a draw from the population's
//   fit; with scale 1, that draw itself. The fit is Student's t, since a Gaussian's light tails
//   leave the samples that lie far out stuck.
// - A hop by the difference of two other samples (ter Braak, 2006), which can change modes.
#pragma once

#include "sampler/moves/adaptation.hpp"
#include "sampler/moves/whitened.hpp"
#include "sampler/row_sums.hpp"

namespace graft {

// The proposal keep * w + noise * N(0, I) + other sample to - other sample from.
struct Jump {
  double keep, noise;
  size_t from, to;

  GRAFT_HOST_DEVICE bool is_hop() const { return noise == 0; }
};

template <class Exec>
class Pcn final : public Move {
public:
  Pcn(Exec &exec, const Communicator &communicator, Population<Exec> &population)
      : exec_(exec), sum_(exec, communicator), chains_(exec, communicator, population),
        middle_(population.halves()[1].first), degrees_((population.parameters() + 6) / 4 * 4),
        tally_(tally_buffer_.matrix(6, population.size())) {
    fill(exec, tally_, 0.0);
  }

  Whitened<Exec> &chains() { return chains_; }

  void begin(const StageSetting &stage) override { chains_.begin(stage); }

  void take(size_t steps) override {
    for (size_t step = 0; step < steps; ++step) {
      choose();
      propose();
      decide(tally_);
    }
  }

  double adapt() override {
    const ConstMatrix tally = tally_;
    const std::vector<double> sums =
        sum_(tally.rows, tally.columns,
             [=] GRAFT_HOST_DEVICE(size_t i, size_t j) { return tally(i, j); });
    fill(exec_, tally_, 0.0);
    return tuning_.adapt({sums[0], sums[1], sums[2]}, {sums[3], sums[4], sums[5]},
                         chains_.current().rows);
  }

  bool can_pause() const override { return true; }

  Position position() override {
    Position all = chains_.position();
    all.arrays.push_back(tally_);
    all.numbers = {&tuning_.scale, &tuning_.hop_share};
    return all;
  }

  std::vector<Matrix> adaptation() override {
    std::vector<Matrix> state = chains_.adaptation();
    state.push_back(as_row(&tuning_.scale, 1));
    state.push_back(as_row(&tuning_.hop_share, 1));
    return state;
  }

  // The rest is public only because nvcc allows no device lambda in a private member.

  // A t with f degrees of freedom is a Gaussian of random variance. Given w, that variance is
  // f + |w|^2 over a chi-squared of n + f degrees, and a step that keeps that Gaussian keeps the t.
  void choose() {
    const ConstMatrix w = chains_.current();
    const PcnTuning tuning = tuning_;
    const std::array<SampleRange, 2> partners = chains_.partners().halves();
    const size_t middle = middle_;
    const MoveStreams streams = chains_.streams();
    const size_t step = chains_.step();
    const size_t degrees = degrees_;
    const auto freedom = static_cast<double>(degrees - w.rows);
    Jump *jumps = jumps_.reserve(w.columns);
    double *spread = spread_.reserve(w.columns);

    exec_.sum_columns(w.rows, w.columns, spread, [=] GRAFT_HOST_DEVICE(size_t i, size_t j) {
      return (i == 0 ? freedom : 0) + w(i, j) * w(i, j);
    });
    exec_.for_each(w.columns, [=] GRAFT_HOST_DEVICE(size_t j) {
      const auto uniforms = [&](size_t draw) {
        return streams.choose.uniforms({streams.first_sample + j, step, draw});
      };
      if (uniforms(0).first < tuning.hop_share) {
        const SampleRange other = partners[j < middle ? 1 : 0];
        const Two<double> u = uniforms(1);
        jumps[j] = {1, 0, other.at(u.first), other.at(u.second)};
        return;
      }
      double chi_squared = 0;
      for (size_t draw = 1; draw <= degrees / 4; ++draw) {
        const Two<double> u = uniforms(draw);
        chi_squared -= 2 * std::log(u.first * u.second);
      }
      jumps[j] = {std::sqrt(1 - tuning.scale * tuning.scale),
                  tuning.scale * std::sqrt(spread[j] / chi_squared), 0, 0};
    });
  }

  void propose() {
    const ConstMatrix w = chains_.current();
    const ConstMatrix others = chains_.partners().points();
    const Matrix y = chains_.proposal();
    const Jump *jumps = jumps_.data();
    PhiloxNoise<Exec>(exec_, chains_.streams()).normals(chains_.step(), y);
    exec_.for_each(y.rows, y.columns, [=] GRAFT_HOST_DEVICE(size_t i, size_t j) {
      const Jump &jump = jumps[j];
      y(i, j) =
          jump.keep * w(i, j) + jump.noise * y(i, j) + (others(i, jump.to) - others(i, jump.from));
    });
  }

  // A hop is symmetric. A step has the factor t(w) / t(y), with t(w) = (f + |w|^2)^-(n + f)/2.
  void decide(Matrix tally) {
    const ConstMatrix w = chains_.current();
    const ConstMatrix y = chains_.proposal();
    const Jump *jumps = jumps_.data();
    const double *spread = spread_.data();
    const double power = static_cast<double>(degrees_) / 2;
    Pair *changes = changes_.reserve(w.columns); // |y|^2 - |w|^2 and |y - w|^2
    double *log_factor = log_factor_.reserve(w.columns);

    exec_.sum_columns(w.rows, w.columns, changes, [=] GRAFT_HOST_DEVICE(size_t i, size_t j) {
      const double change = y(i, j) - w(i, j);
      return Pair{change * (y(i, j) + w(i, j)), change * change};
    });
    exec_.for_each(w.columns, [=] GRAFT_HOST_DEVICE(size_t j) {
      log_factor[j] = jumps[j].is_hop() ? 0 : power * std::log1p(changes[j].first / spread[j]);
    });
    const ProposalFate *verdicts = chains_.decide(log_factor);
    exec_.for_each(w.columns, [=] GRAFT_HOST_DEVICE(size_t j) {
      const size_t first = jumps[j].is_hop() ? 3 : 0; // of a PcnTuning::Tally
      tally(first, j) += 1;
      tally(first + 1, j) += verdicts[j].probability;
      tally(first + 2, j) += verdicts[j].probability * changes[j].second;
    });
  }

private:
  Exec &exec_;
  RowSums<Exec> sum_;
  Whitened<Exec> chains_;
  size_t middle_;
  size_t degrees_; // n + f, with f from 3 to 6: a pair of uniforms gives four degrees
  PcnTuning tuning_;
  Buffer<Exec, Jump> jumps_;
  Buffer<Exec, Pair> changes_;
  Buffer<Exec> spread_, log_factor_, tally_buffer_;
  Matrix tally_; // of this burst
};

struct PcnRow {
  static constexpr MoveTraits traits{"pcn", 1, 200, 20000, 8, 10, 33};

  template <class Exec>
  static std::unique_ptr<Move> make(Exec &exec, const Communicator &ranks,
                                    Population<Exec> &population) {
    return std::make_unique<Pcn<Exec>>(exec, ranks, population);
  }
};

} // namespace graft
