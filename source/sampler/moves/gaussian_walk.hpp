// CATMIP's random walk for a model with a Gaussian form: the same Markov kernel as RandomWalk,
// taken in PrincipalAxes, where the Metropolis ratio costs O(n).
//
// Only the bounds need a matrix product, and only for a proposal that has passed the ratio test. So
// in a round each chain steps on until it holds such a proposal, and one product then serves all
// chains. Without bounds, one round does a whole burst.
#pragma once

#include "sampler/moves/principal_axes.hpp"

namespace graft {

struct Walker {
  double energy, proposed_energy; // -log density, up to a constant
  std::uint32_t steps, accepted;  // in this burst
  bool waiting;                   // for the bounds of its proposal
};

// One round of chain j, done by a team. It reads the chain once and writes it once, or twice after
// an acceptance; further tries stay in cache.
struct WalkRound {
  Matrix u, proposals;
  Walker *walkers;
  int *outside; // of each waiting proposal; null if nothing is bounded
  const double *curvature, *slope;
  MoveStreams streams;
  Burst burst;
  bool is_first;

  GRAFT_HOST_DEVICE double energy(int i, double value) const {
    return value * (curvature[i] / 2 * value + slope[i]);
  }

  template <class Team>
  GRAFT_HOST_DEVICE Walker start(Team team, size_t j) const {
    const double *from = u.row(j);
    const auto term = [&](int i) { return energy(i, from[i]); };
    return {team.sum(static_cast<int>(u.columns), term), 0, 0, 0, false};
  }

  // Returns the new proposal's energy. If the last proposal was accepted, the same pass moves it
  // into u. Loads come before stores, since the compiler must assume that the rows overlap.
  template <bool accepted, class Team>
  GRAFT_HOST_DEVICE double propose(Team team, size_t j, size_t step) const {
    double *current = u.row(j);
    double *proposal = proposals.row(j);
    const double *from = accepted ? proposal : current;
    const int quarter = static_cast<int>(u.columns / 4);
    return team.sum(quarter, [&](int k) {
      const auto store = [&](double *to, Four<double> values) {
        to[k] = values.a;
        to[k + quarter] = values.b;
        to[k + 2 * quarter] = values.c;
        to[k + 3 * quarter] = values.d;
      };
      const Four<double> x{from[k], from[k + quarter], from[k + 2 * quarter],
                           from[k + 3 * quarter]};
      const Four<float> z = streams.propose.increments({streams.first_sample + j, step, size_t(k)});
      const double s = burst.scale;
      const Four<double> y{x.a + s * z.a, x.b + s * z.b, x.c + s * z.c, x.d + s * z.d};
      const double sum = energy(k, y.a) + energy(k + quarter, y.b) + energy(k + 2 * quarter, y.c) +
                         energy(k + 3 * quarter, y.d);
      if (accepted)
        store(current, x);
      store(proposal, y);
      return sum;
    });
  }

  template <class Team>
  GRAFT_HOST_DEVICE void operator()(Team team, size_t j) const {
    const bool inside = outside != nullptr && outside[j] == 0;
    Walker walker = is_first ? start(team, j) : walkers[j];
    if (!walker.waiting && walker.steps == burst.steps)
      return;
    bool accepted = walker.waiting && inside;
    for (walker.waiting = false; !walker.waiting;) {
      if (accepted) {
        walker.energy = walker.proposed_energy;
        ++walker.accepted;
      }
      if (walker.steps == burst.steps)
        break;
      const size_t step = burst.first_step + walker.steps++;
      walker.proposed_energy =
          accepted ? propose<true>(team, j, step) : propose<false>(team, j, step);
      const double uniform = streams.accept.uniform({streams.first_sample + j, step, 0});
      const bool passed = std::log(uniform) <= walker.energy - walker.proposed_energy;
      accepted = passed && outside == nullptr;
      walker.waiting = passed && !accepted;
    }
    if (accepted)
      team.for_each(static_cast<int>(u.columns), [&](int i) { u(j, i) = proposals(j, i); });
    if (!team.is_leader())
      return;
    walkers[j] = walker;
    if (walker.waiting)
      outside[j] = 0;
  }
};

// The number of acceptances so far, and of waiting proposals.
template <class Exec>
Pair tally(Exec &exec, const Walker *walkers, size_t count) {
  return exec.reduce(count, Pair{}, Plus{}, [=] GRAFT_HOST_DEVICE(size_t j) {
    return Pair{static_cast<double>(walkers[j].accepted), walkers[j].waiting ? 1.0 : 0.0};
  });
}

template <class Exec>
class GaussianWalk {
public:
  static constexpr bool can_pause = false;

  GaussianWalk(Exec &exec, Population<Exec> &population, SampleRange fold)
      : exec_(exec), population_(population), fold_(fold), axes_(exec, population),
        u_(u_buffer_.matrix(fold.size, axes_.width())) {
    const size_t batch = std::min(fold.size, Exec::batch);
    proposals_ = proposal_buffer_.matrix(batch, axes_.width());
    if (axes_.bounds().rows.rows != 0)
      fill(exec, outside_.matrix(1, batch), 0);
    walkers_.reserve(batch);
  }

  void begin(const WalkSetting &stage) {
    streams_ = stage.streams;
    streams_.first_sample += fold_.first;
    axes_.fit(stage);
  }

  // Returns the number of acceptances.
  size_t advance(Burst burst) {
    axes_.to_axes(fold_.of(population_.x()), u_);
    size_t accepted = 0;
    for (size_t first = 0; first < u_.rows; first += proposals_.rows)
      accepted += advance_batch(burst, first, std::min(proposals_.rows, u_.rows - first));
    axes_.from_axes(u_, fold_.of(population_.x()));
    population_.evaluate_likelihood(fold_.of(population_.x()),
                                    population_.log_likelihood() + fold_.first);
    return accepted;
  }

private:
  size_t advance_batch(Burst burst, size_t first, size_t count) {
    // Asking whether any chain still waits stalls a GPU, so it is not done in every round.
    constexpr size_t rounds_per_tally = Exec::is_host ? 1 : 4;
    MoveStreams streams = streams_;
    streams.first_sample += first;
    WalkRound round{u_.block(first, 0, count, u_.columns),
                    proposals_,
                    walkers_.data(),
                    outside_.data(),
                    axes_.curvature(),
                    axes_.slope(),
                    streams,
                    burst,
                    true};
    for (size_t rounds = 0;; ++rounds) {
      round.is_first = rounds == 0;
      exec_.for_each_team(count, round);
      if (rounds % rounds_per_tally == 0) {
        const auto [accepted, waiting] = tally(exec_, walkers_.data(), count);
        if (waiting == 0)
          return static_cast<size_t>(accepted);
      }
      mark_outside(exec_, axes_.bounds(), proposals_.top(count), scratch_, outside_.data());
    }
  }

  Exec &exec_;
  Population<Exec> &population_;
  SampleRange fold_;
  PrincipalAxes<Exec> axes_;
  MoveStreams streams_;
  Buffer<Exec> u_buffer_, proposal_buffer_, scratch_;
  Buffer<Exec, int> outside_;
  Buffer<Exec, Walker> walkers_;
  Matrix u_, proposals_;
};

} // namespace graft
