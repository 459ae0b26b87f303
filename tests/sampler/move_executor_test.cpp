// Every move, on a correlated target that bounds cut, against rejection sampling.
#include "dense/assert_correct.hpp"
#include "model/linear_model.hpp"
#include "sampler/moves/table.hpp"

#include <array>
#include <numeric>

#include "support/executor.hpp"

using namespace graft;

namespace {

constexpr size_t n = 3;
constexpr size_t chains = 8191; // not a whole number of batches
constexpr double beta = 0.7;

// R^T, then c.
const TriangularSystem model{n, {2, 0, 0, -1.5, 1, 0, 0.5, 0.8, 1.2, 0.3, -0.2, 0.9}, 0};
const Prior prior{Marginal::uniform(0, 3), Marginal::normal(0.5, 0.8),
                  Marginal::truncated_normal(0.7, 1.5, -infinity, 0.7)};

// samples x parameters
std::vector<double> exact_draws(size_t count, unsigned long seed) {
  const test::Random r(seed);
  std::vector<double> draws;
  while (draws.size() < count * n) {
    const std::array<double, n> x{gsl_ran_flat(r, 0, 3), 0.5 + 0.8 * r.normal(),
                                  0.7 - 1.5 * std::abs(r.normal())};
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

struct WalkEnd {
  std::vector<double> samples;
  size_t accepted;
};

// A population of exact draws.
struct Start {
  Exec exec;
  LinearModel<Exec> likelihood{exec, model};
  Population<Exec> population{exec, likelihood, prior, chains};
  Buffer<Exec> rows;
  Matrix samples{load(exec, rows, exact_draws(chains, 1)), chains, n};

  Start() {
    transpose(exec, samples, population.x());
    population.evaluate_likelihood(population.x(), population.log_likelihood());
  }

  std::vector<double> result() {
    transpose(exec, population.x(), samples);
    return to_host(exec, samples);
  }
};

// The parameters, and their products, which show the correlations.
test::Posterior describe_with_products(const std::vector<double> &samples) {
  std::vector<double> values;
  for (size_t j = 0; j < samples.size(); j += n)
    for (size_t i = 0; i < n; ++i)
      values.insert(values.end(),
                    {samples[j + i], std::tanh(samples[j + i] * samples[j + (i + 1) % n])});
  return test::describe(values, 2 * n, 0);
}

void assert_has_target(const std::vector<double> &samples) {
  static const test::Posterior exact = describe_with_products(exact_draws(100000, 2));
  test::assert_correct(describe_with_products(samples), exact, chains);
}

// More steps than HMC takes before jumps join it would hide its own faults.
START_TEST(every_move_keeps_the_target) {
  const SingleProcess process;
  for (const MoveTraits &traits : all_moves()) {
    const std::string kind = traits.name;
    Start start;
    const std::vector<double> before = start.result();
    const auto move = Moves::make(kind, start.exec, process, start.population);
    move->begin({beta, chains, chains, {0.3, 0.6, 0.5}, MoveStreams(1, 0, 0, 0)});
    for (int burst = 0; burst < 5; ++burst)
      move->advance(kind == "hmc" || kind == "gibbs" ? 2 : kind == "pcn" ? 4 : 12);
    const std::vector<double> after = start.result();
    assert_has_target(after);
    for (size_t i = 0; i < n; ++i)
      ASSERT_NEAR(gsl_stats_correlation(&before[i], n, &after[i], n, chains), 0, 0.06);
  }
}
END_TEST

// The proposal's centre and shape are deliberately not the target's.
template <class Walk>
WalkEnd walk(const std::vector<Burst> &bursts) {
  Start start;
  Exec &exec = start.exec;
  Buffer<Exec> mean;
  Buffer<Exec> factor;
  Walk move(exec, start.population, {0, chains});
  move.begin(
      {beta,
       load(exec, mean, std::vector<double>{2, -1, 0}),
       {load(exec, factor, std::vector<double>{0.7, 0, 0, 0.3, 0.5, 0, -0.4, 0.2, 0.6}), n, n},
       MoveStreams(1, 0, 0, 0)});
  size_t accepted = 0;
  for (const Burst burst : bursts)
    accepted += move.advance(burst);
  return {start.result(), accepted};
}

START_TEST(both_walks_keep_the_target_and_accept_alike) {
  const WalkEnd general = walk<RandomWalk<Exec>>({{0, 100, 1}});
  const WalkEnd gaussian = walk<GaussianWalk<Exec>>({{0, 100, 1}});
  assert_has_target(general.samples);
  assert_has_target(gaussian.samples);
  ck_assert(general.accepted > 10 * chains);
  ASSERT_NEAR(double(gaussian.accepted) / double(general.accepted), 1, 0.012);
}
END_TEST

template <class Walk>
void assert_bursts_add_up() {
  const WalkEnd whole = walk<Walk>({{0, 12, 0.8}});
  const WalkEnd parts = walk<Walk>({{0, 1, 0.8}, {1, 4, 0.8}, {5, 7, 0.8}});
  ck_assert_uint_eq(parts.accepted, whole.accepted);
  ASSERT_NEAR(test::largest_difference(parts.samples, whole.samples), 0, 1e-12);
}

START_TEST(a_walk_does_not_depend_on_its_bursts) {
  assert_bursts_add_up<RandomWalk<Exec>>();
  assert_bursts_add_up<GaussianWalk<Exec>>();
}
END_TEST

// Coordinate i is N(i, 1), bounded below at its mean.
void assert_sweep_draws_each_coordinate(size_t m, size_t samples) {
  std::vector<double> table(2 * m * line_width(m, 1));
  for (size_t k = 0; k < 2 * m; ++k) {
    const LineRow<double> line{&table[k * line_width(m, 1)], m, 1};
    line.curvature() = line.coupling()[k % m] = 1;
    line.slope() = -static_cast<double>(k % m);
    std::fill_n(line.reciprocal(), m, std::numeric_limits<double>::max());
    line.direction()[k % m] = line.reciprocal()[k % m] = 1;
  }
  std::vector<Interval> box;
  std::vector<double> start;
  for (size_t i = 0; i < m; ++i) {
    box.push_back({static_cast<double>(i), infinity});
    start.insert(start.end(), samples, box[i].low + 1);
  }
  Exec exec;
  Buffer<Exec> lines;
  Buffer<Exec> points;
  Buffer<Exec, Interval> bounds;
  const Matrix y(load(exec, points, start), m, samples);
  sweep_lines(exec, {{load(exec, lines, table), 2 * m, line_width(m, 1)},
                     load(exec, bounds, box),
                     y,
                     MoveStreams(1, 0, 0, 0),
                     samples,
                     0,
                     2});
  std::vector<double> slack = to_host(exec, y);
  for (size_t k = 0; k < slack.size(); ++k)
    slack[k] -= box[k / samples].low;
  ck_assert(*std::min_element(slack.begin(), slack.end()) >= 0);
  ck_assert(std::count(slack.begin(), slack.end(), 1.0) == 0);
  ASSERT_NEAR(gsl_stats_mean(slack.data(), 1, slack.size()), std::sqrt(2 / M_PI),
              5 * 0.6 / std::sqrt(slack.size()));
}

// A size for each of the GPU's kernels, and numbers of samples that leave teams spare.
START_TEST(sweeps_work_at_every_size) {
  assert_sweep_draws_each_coordinate(1, 1001);
  assert_sweep_draws_each_coordinate(37, 99);
  assert_sweep_draws_each_coordinate(201, 45);
  assert_sweep_draws_each_coordinate(1001, 35);
  if (!Exec::is_host)
    assert_sweep_draws_each_coordinate(3001, 3);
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
    allowed.reserve(limits);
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

const test::Registration sweeps({"sweeps", on_this_executor, {sweeps_work_at_every_size}});
const test::Registration
    group({"moves",
           on_this_executor,
           {every_move_keeps_the_target, both_walks_keep_the_target_and_accept_alike,
            a_walk_does_not_depend_on_its_bursts, points_outside_the_bounds_are_marked}});

} // namespace
