#include "io/result/posterior.hpp"
#include "kinematic-slip/earthquake.hpp"
#include "kinematic-slip/full_space.hpp"
#include "support/shell.hpp"

#include <algorithm>
#include <random>

#include "support/harness.hpp"

using namespace test;
using namespace kinematic;

namespace {

// Squares in row-major order, from (0, 0).
std::vector<Patch> squares(int rows, int columns, double size) {
  std::vector<Patch> patches;
  for (int row = 0; row < rows; ++row)
    for (int column = 0; column < columns; ++column)
      patches.push_back({{(column + 0.5) * size, (row + 0.5) * size}, size, size});
  return patches;
}

// With a patch for each cell, onsets are the cells' times.
START_TEST(a_constant_velocity_gives_exact_times) {
  const std::vector<Patch> patches = squares(9, 14, 2);
  for (const Position start : {Position{5, 7}, {6, 8}, {0, 0}, {28, 9}, {17.3, 2.9}}) {
    const auto onsets = Fault(patches, start, 2).onsets(std::vector<double>(patches.size(), 2.5));
    for (size_t k = 0; k < patches.size(); ++k) {
      const Position centre = patches[k].centre;
      ASSERT_NEAR(onsets[k], std::hypot(centre.along - start.along, centre.down - start.down) / 2.5,
                  1e-12);
    }
  }
}
END_TEST

// Where v = v0 + g down, rays are arcs, and t = acosh(1 + g^2 r^2 / (2 v v')) / g. A straight ray
// along the top edge would be 2 s late.
START_TEST(a_velocity_gradient_bends_the_rays) {
  constexpr double g = 0.1;
  const Position start{4, 2};
  const auto speed = [](Position point) { return 2 + g * point.down; };
  const auto worst_error = [&](int rows) {
    const std::vector<Patch> patches = squares(rows, 2 * rows, 24.0 / rows);
    std::vector<double> velocity(patches.size());
    for (size_t k = 0; k < patches.size(); ++k)
      velocity[k] = speed(patches[k].centre);
    const auto onsets = Fault(patches, start, 24.0 / rows).onsets(velocity);
    double worst = 0;
    for (size_t k = 0; k < patches.size(); ++k) {
      const Position centre = patches[k].centre;
      const double r = std::hypot(centre.along - start.along, centre.down - start.down);
      const double exact = std::acosh(1 + g * g * r * r / (2 * speed(start) * velocity[k])) / g;
      worst = std::max(worst, std::fabs(onsets[k] - exact));
    }
    return worst;
  };
  const double coarse = worst_error(24);
  ASSERT_NEAR(coarse, 0, 0.3);
  ASSERT_NEAR(worst_error(48) / coarse, 0.5, 0.1);
}
END_TEST

constexpr Medium rock{6, 3.3};
const Mechanism oblique{{2.0 / 7, 3.0 / 7, 6.0 / 7}, {3.0 / 7, -6.0 / 7, 2.0 / 7}};
const Vector station{4, -7, 5};

Vector moved(Vector point, const Vector &direction, double step) {
  for (size_t i = 0; i < point.size(); ++i)
    point[i] += step * direction[i];
  return point;
}

// Slip is equivalent to two force couples of moment mu, and Kelvin's solution gives each force's
// displacement.
START_TEST(the_static_limit_is_a_double_couple_of_kelvin_forces) {
  const double ratio = std::pow(rock.s_velocity / rock.p_velocity, 2);
  const auto kelvin = [&](const Vector &force, const Vector &x, size_t i) {
    const double r = std::hypot(x[0], x[1], x[2]);
    const double along = force[0] * x[0] + force[1] * x[1] + force[2] * x[2];
    return ((1 + ratio) * force[i] + (1 - ratio) * along * x[i] / (r * r)) / (8 * M_PI * r);
  };
  const auto couple = [&](const Vector &force, const Vector &arm, size_t i) {
    return (kelvin(force, moved(station, arm, -1e-4), i) -
            kelvin(force, moved(station, arm, 1e-4), i)) /
           2e-4;
  };
  for (size_t i = 0; i < 3; ++i) {
    const double exact =
        couple(oblique.slip, oblique.normal, i) + couple(oblique.normal, oblique.slip, i);
    ASSERT_NEAR(std::abs(full_space(rock, oblique, station, 0)[i] / exact - 1.0), 0, 1e-8);
    for (const double omega : {3e-4, 4e-4}) // on both sides of the change to a series
      ASSERT_NEAR(std::abs(full_space(rock, oblique, station, omega)[i] / exact - 1.0), 0, 1e-5);
  }
}
END_TEST

// omega^2 u + (p^2 - s^2) grad div u + s^2 laplacian u = 0
START_TEST(the_waves_obey_the_equation_of_motion) {
  constexpr double omega = 0.9, h = 1e-3;
  const std::array<Vector, 3> axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  const auto second_derivative = [&](size_t component, size_t i, size_t j) {
    std::complex<double> sum = 0;
    for (const double a : {-h, h})
      for (const double b : {-h, h})
        sum += full_space(rock, oblique, moved(moved(station, axes[i], a), axes[j], b),
                          omega)[component] /
               (4 * a * b);
    return sum;
  };
  const double p = std::pow(rock.p_velocity, 2), s = std::pow(rock.s_velocity, 2);
  for (size_t i = 0; i < 3; ++i) {
    std::complex<double> force = 0;
    for (size_t j = 0; j < 3; ++j)
      force += (p - s) * second_derivative(j, i, j) + s * second_derivative(i, j, j);
    const std::complex<double> inertia =
        omega * omega * full_space(rock, oblique, station, omega)[i];
    ASSERT_NEAR(std::abs(force / inertia + 1.0), 0, 1e-4);
  }
}
END_TEST

// Far along the normal there is only an S wave, shaped like the slip rate and arriving late.
START_TEST(the_far_field_travels_outwards) {
  constexpr double omega = 2, r = 1e5;
  const Motion u = full_space(rock, oblique, moved({}, oblique.normal, r), omega);
  const std::complex<double> wave =
      std::polar(omega / (4 * M_PI * rock.s_velocity * r), M_PI / 2 - omega * r / rock.s_velocity);
  for (size_t i = 0; i < 3; ++i)
    ASSERT_NEAR(std::abs(u[i] / (wave * oblique.slip[i]) - 1.0), 0, 1e-4);
}
END_TEST

START_TEST(a_pulse_is_the_transform_of_a_triangle) {
  constexpr double onset = 3, rise = 5;
  constexpr int steps = 2000;
  for (const double omega : {0.0, 0.3, 1.7}) {
    std::complex<double> integral = 0;
    for (int k = 0; k < steps; ++k) {
      const double share = (k + 0.5) / steps;
      integral +=
          std::polar(4 * std::min(share, 1 - share) / steps, -omega * (onset + share * rise));
    }
    const Pulse found = pulse(omega, onset, rise);
    ASSERT_NEAR(found.size * found.phase.real, integral.real(), 1e-6);
    ASSERT_NEAR(found.size * found.phase.imaginary, integral.imag(), 1e-6);
  }
}
END_TEST

// The velocities vary enough for fronts to run round slow patches and meet.
START_TEST(the_gradient_matches_finite_differences) {
  std::mt19937 generator(1);
  std::uniform_real_distribution<double> factor(0.3, 1.7);
  for (const int patches : {1, 7, 19}) {
    const Earthquake quake = make_earthquake(patches);
    HostEvaluator evaluator(quake.waveforms.model());
    std::vector<double> x = quake.truth, gradient(x.size());
    for (double &value : x)
      value *= factor(generator);
    evaluator.gradient(x.data(), gradient.data());
    for (size_t i = 0; i < x.size(); ++i) {
      const auto shifted = [&](double step) {
        std::vector<double> y = x;
        y[i] += step;
        return evaluator.log_likelihood(y.data());
      };
      ASSERT_NEAR(gradient[i], (shifted(1e-6) - shifted(-1e-6)) / 2e-6, 1e-4);
    }
  }
}
END_TEST

START_TEST(an_impossible_rupture_is_rejected) {
  const Earthquake quake = make_earthquake(7);
  HostEvaluator evaluator(quake.waveforms.model());
  for (size_t i = quake.patches.size(); i < quake.truth.size(); ++i) {
    std::vector<double> x = quake.truth, gradient(x.size());
    x[i] = -1;
    ck_assert(std::isnan(evaluator.log_likelihood(x.data())));
    evaluator.gradient(x.data(), gradient.data()); // its sweeps must end
  }
}
END_TEST

// The generated problems, with the plugin beside them.
class Project : public Scratch {
public:
  explicit Project(size_t patches) {
    ASSERT_EXITS(run(R"(ln -s "$GRAFT_BIN"/../lib/kinematic-slip.so . && kinematic-slip . )" +
                     std::to_string(patches)),
                 0, "Wrote");
  }
};

START_TEST(bad_input_is_refused) {
  const Project project(2);
  ASSERT_EXITS(project.run("kinematic-slip . 0"), 2, "usage");
  ASSERT_EXITS(project.run("kinematic-slip patches.txt 2"), 2, "patches.txt");
  const auto edited = [&](const std::string &edit) {
    return project.run("sed '" + edit + "' direct.toml >p.toml; graft sample p.toml");
  };
  const auto with_patches = [&](const std::string &rows) {
    return edited(R"(s/"patches.txt"/[[5, 5, 10, 10], )" + rows + "]/");
  };
  ASSERT_EXITS(edited("s/^hypocentre.*/hypocentre = [50, 5]/"), 2, "not on the fault");
  ASSERT_EXITS(edited("s/^spacing.*/spacing = 30/"), 2, "holds no cell");
  ASSERT_EXITS(edited("s/^spacing.*/spacing = 1e-9/"), 2, "too fine");
  ASSERT_EXITS(edited("s/^sigma = 0.*/sigma = 0/"), 2, "sigma must be positive");
  ASSERT_EXITS(with_patches("[10, 5, 10, 10]"), 2, "patch 1 overlaps patch 0");
  ASSERT_EXITS(with_patches("[25, 5, 10, 10]"), 2, "a gap parts patch 1");
  ASSERT_EXITS(with_patches("[15, 5, 10, 10], [25, 5, 10, 10]"), 2, "the count of slip is 2");
}
END_TEST

START_TEST(a_cascade_recovers_the_rupture) {
  constexpr size_t patches = 3;
  const Project project(patches);
  ASSERT_EXITS(project.run("graft sample static.toml --samples 400 && "
                           "graft sample kinematic.toml --samples 400"),
               0, "moved by hmc");
  const graft::io::StoredResult result = graft::io::read_result(project.path("kinematic.nc"));
  const Posterior found = describe(result);
  const Earthquake quake = make_earthquake(patches);
  for (size_t i = 0; i < quake.truth.size(); ++i)
    ASSERT_NEAR(found.mean.at(i), quake.truth[i], 3.5 * found.sd[i]);
  for (size_t k = 0; k < patches; ++k) {
    ck_assert_double_lt(found.sd[k], 0.1);
    ck_assert_double_lt(found.sd[patches + k], 0.6 * rise_time_prior.sd);
  }

  // The plugin reads the files as the generator meant them.
  HostEvaluator evaluator(quake.waveforms.model());
  const size_t size = 2 * quake.waveforms.data.size();
  const std::vector<double> population = result.population(0);
  std::vector<double> mean(size), one(size);
  for (size_t j = 0; j < result.samples; ++j) {
    evaluator.predict(&population[j * quake.truth.size()], one.data());
    for (size_t k = 0; k < size; ++k)
      mean[k] += one[k] / static_cast<double>(result.samples);
  }
  for (size_t k = 0; k < size; ++k)
    ASSERT_NEAR(graft::find_named(result.fits, "waveforms")->mean.at(k), mean[k], 1e-8);
}
END_TEST

const Registration
    physics({"kinematic-physics",
             on_cpu,
             {a_constant_velocity_gives_exact_times, a_velocity_gradient_bends_the_rays,
              the_static_limit_is_a_double_couple_of_kelvin_forces,
              the_waves_obey_the_equation_of_motion, the_far_field_travels_outwards,
              a_pulse_is_the_transform_of_a_triangle, the_gradient_matches_finite_differences,
              an_impossible_rupture_is_rejected, bad_input_is_refused}});
const Registration sampling({"kinematic", on_both, {a_cascade_recovers_the_rupture}});

} // namespace
