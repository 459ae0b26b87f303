// Both walks, on a correlated target that bounds cut, against rejection sampling.
#include "closed_form.hpp"
#include "sampler/gaussian_walk.hpp"
#include "sampler/linear_model.hpp"
#include "sampler/random_walk.hpp"

#include <array>
#include <numeric>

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

// Shapes on either side of the fused kernel's tiles and of its size limit.
START_TEST(points_outside_the_bounds_are_marked) {
  Exec exec;
  Buffer<Exec> row_buffer;
  Buffer<Exec> point_buffer;
  Buffer<Exec> scratch;
  Buffer<Exec, Interval> intervals;
  Buffer<Exec, int> marks;
  const test::Random random(3);
  using Shape = std::array<size_t, 3>;
  for (const auto &[count, size, limits] :
       {Shape{1, 1, 1}, Shape{40001, 33, 7}, Shape{333, 101, 97}, Shape{50, 575, 49},
        Shape{37, 700, 9}}) {
    const size_t width = (size + point_padding - 1) / point_padding * point_padding;
    const std::vector<double> rows = random.normals(limits * size);
    const std::vector<double> points = random.normals(count * width);
    std::vector<Interval> allowed;
    for (size_t k = 0; k < limits; ++k)
      allowed.push_back({-(2.6 + random.normal() / 9) * std::sqrt(size), 2.2 * std::sqrt(size)});

    std::vector<int> found(count);
    mark_outside(
        exec, {{load(exec, row_buffer, rows), limits, size}, load(exec, intervals, allowed)},
        {load(exec, point_buffer, points), count, width}, scratch, load(exec, marks, found));
    exec.copy(marks.matrix(1, count), as_row(found.data(), count));
    exec.synchronize();

    std::vector<int> expected(count);
    for (size_t j = 0; j < count; ++j)
      for (size_t k = 0; k < limits; ++k) {
        const double *row = &rows[k * size];
        const double value = std::inner_product(row, row + size, &points[j * width], 0.0);
        expected[j] |= static_cast<int>(value < allowed[k].low || value > allowed[k].high);
      }
    ck_assert_msg(found == expected, "with %zu parameters", size);
  }
}
END_TEST

const test::Registration group({"moves",
                                on_this_executor,
                                {both_walks_keep_the_target_and_accept_alike,
                                 a_walk_does_not_depend_on_its_bursts,
                                 points_outside_the_bounds_are_marked}});

} // namespace
