// Both walks, on a correlated target that bounds cut, against rejection sampling.
#include "closed_form.hpp"
#include "sampler/gaussian_walk.hpp"
#include "sampler/linear_model.hpp"
#include "sampler/random_walk.hpp"

#include <array>

#include "executor.hpp"

using namespace graft;

namespace {

constexpr size_t n = 3;
constexpr size_t chains = 8191; // not a whole number of batches
constexpr double beta = 0.7;

// R^T, then c.
const LeastSquares model{n, {2, 0, 0, -1.5, 1, 0, 0.5, 0.8, 1.2, 0.3, -0.2, 0.9}, 0};
const Prior prior{Marginal::uniform(0, 3), Marginal::normal(0.5, 0.8), Marginal::uniform(-2, 0.7)};

// samples x parameters
std::vector<double> exact_draws(size_t count, unsigned long seed) {
  const test::Random r(seed);
  std::vector<double> draws;
  while (draws.size() < count * n) {
    const std::array<double, n> x{gsl_ran_flat(r, 0, 3), 0.5 + 0.8 * r.normal(),
                                  gsl_ran_flat(r, -2, 0.7)};
    double misfit = 0;
    for (size_t i = 0; i < n; ++i) {
      double residual = -model.rows[n * n + i];
      for (size_t k = i; k < n; ++k)
        residual += model.rows[k * n + i] * x[k];
      misfit += residual * residual;
    }
    if (gsl_rng_uniform(r) < std::exp(-beta * misfit / 2))
      draws.insert(draws.end(), x.begin(), x.end());
  }
  return draws;
}

struct Outcome {
  std::vector<double> samples;
  size_t accepted;
};

// The proposal's centre and shape are deliberately not the target's.
template <class Walk>
Outcome walk(const std::vector<Burst> &bursts) {
  Exec exec;
  LinearModel<Exec> likelihood(exec, model);
  Population<Exec> population(exec, likelihood, prior, chains);
  Buffer<Exec> rows;
  Buffer<Exec> mean;
  Buffer<Exec> factor;
  const Matrix samples(load(exec, rows, exact_draws(chains, 1)), chains, n);
  transpose(exec, samples, population.x());
  population.evaluate_likelihood(population.x(), population.log_likelihood());

  Walk move(exec, population);
  move.begin(
      {beta,
       load(exec, mean, std::vector<double>{2, -1, 0}),
       {load(exec, factor, std::vector<double>{0.7, 0, 0, 0.3, 0.5, 0, -0.4, 0.2, 0.6}), n, n},
       MoveStreams(1, 0, 0, 0)});
  size_t accepted = 0;
  for (const Burst burst : bursts)
    accepted += move.advance(burst);
  transpose(exec, population.x(), samples);
  return {to_host(exec, samples), accepted};
}

START_TEST(both_walks_keep_the_target_and_accept_alike) {
  const test::Posterior exact = test::describe(exact_draws(60000, 2), n, 0);
  const Outcome general = walk<RandomWalk<Exec>>({{0, 100, 1}});
  const Outcome gaussian = walk<GaussianWalk<Exec>>({{0, 100, 1}});
  test::assert_correct(test::describe(general.samples, n, 0), exact, chains);
  test::assert_correct(test::describe(gaussian.samples, n, 0), exact, chains);
  ck_assert(general.accepted > 10 * chains);
  ASSERT_NEAR(double(gaussian.accepted) / double(general.accepted), 1, 0.012);
}
END_TEST

template <class Walk>
void assert_bursts_add_up() {
  const Outcome whole = walk<Walk>({{0, 12, 0.8}});
  const Outcome parts = walk<Walk>({{0, 1, 0.8}, {1, 4, 0.8}, {5, 7, 0.8}});
  ck_assert_uint_eq(parts.accepted, whole.accepted);
  ASSERT_NEAR(test::largest_difference(parts.samples, whole.samples), 0, 1e-12);
}

START_TEST(a_walk_does_not_depend_on_its_bursts) {
  assert_bursts_add_up<RandomWalk<Exec>>();
  assert_bursts_add_up<GaussianWalk<Exec>>();
}
END_TEST

const test::Registration
    group({"moves",
           on_this_executor,
           {both_walks_keep_the_target_and_accept_alike, a_walk_does_not_depend_on_its_bursts}});

} // namespace
