#include "earthquake-location/arrivals.h"
#include "io/result/posterior.hpp"
#include "support/shell.hpp"

#include <array>
#include <sstream>

#include "support/harness.hpp"

using namespace test;

namespace {

// A copy of the example, with its plugins beside it.
class Project : public Scratch {
public:
  Project() {
    ASSERT_EXITS(run(R"(cp "$GRAFT_SOURCE"/examples/earthquake-location/* . &&
                        ln -s "$GRAFT_BIN"/../lib/*-location.so .)"),
                 0, "");
  }

  std::vector<pick> read_picks() const {
    std::istringstream lines(run("grep -v '#' picks.txt").output);
    std::vector<pick> list;
    for (pick p{};
         lines >> p.station[0] >> p.station[1] >> p.station[2] >> p.velocity >> p.time >> p.sigma;)
      list.push_back(p);
    return list;
  }

  // With the templated plugin, after a sed command on the problem file.
  CommandResult sample_templated(const std::string &edit = "") const {
    return run("sed 's/earthquake-location/templated-location/; " + edit +
               "' problem.toml >templated.toml && graft sample templated.toml --samples 2048");
  }
};

// The likelihood at one hypocentre is a Gaussian in the origin time.
struct OriginTime {
  double mean = 0, variance = 0, integral = 1;

  OriginTime(const std::vector<pick> &list, double east, double north, double depth) {
    double precision = 0, sum = 0, squares = 0;
    for (const pick &p : list) {
      const double path =
          std::hypot(east - p.station[0], north - p.station[1], depth - p.station[2]);
      const double origin = p.time - path / p.velocity;
      const double weight = 1 / (p.sigma * p.sigma);
      precision += weight;
      sum += weight * origin;
      squares += weight * origin * origin;
      integral *= std::sqrt(weight / (2 * M_PI));
    }
    mean = sum / precision;
    variance = 1 / precision;
    integral *= std::sqrt(2 * M_PI * variance) * std::exp(-(squares - sum * mean) / 2);
  }
};

// By the midpoint rule over the hypocentre, in a box outside which the posterior is negligible.
Posterior quadrature(const std::vector<pick> &list) {
  constexpr double step = 0.25, prior_volume = 100 * 100 * 30 * 20;
  double mass = 0;
  std::array<double, PARAMETERS> first{}, second{};
  for (int i = 0; i < 64; ++i)
    for (int j = 0; j < 32; ++j)
      for (int k = 0; k < 80; ++k) {
        std::array<double, PARAMETERS> x{8 + i * step, 1 + j * step, (k + 0.5) * step};
        const OriginTime origin(list, x[0], x[1], x[2]);
        x[ORIGIN_TIME] = origin.mean;
        mass += origin.integral;
        second[ORIGIN_TIME] += origin.integral * origin.variance;
        for (size_t p = 0; p < x.size(); ++p) {
          first[p] += origin.integral * x[p];
          second[p] += origin.integral * x[p] * x[p];
        }
      }
  Posterior exact{{}, {}, std::log(mass * std::pow(step, 3) / prior_volume)};
  for (size_t p = 0; p < first.size(); ++p) {
    exact.mean.push_back(first[p] / mass);
    exact.sd.push_back(std::sqrt(second[p] / mass - exact.mean[p] * exact.mean[p]));
  }
  return exact;
}

START_TEST(both_plugins_agree_with_quadrature) {
  const Project project;
  const std::vector<pick> list = project.read_picks();
  const Posterior exact = quadrature(list);
  ASSERT_EXITS(
      project.run("sed s/earthquake-location/simple-location/ problem.toml >simple.toml && "
                  "graft sample simple.toml --samples 2048"),
      0, "moved by pcn");
  assert_correct(describe(graft::io::read_result(project.path("simple.nc"))), exact, 4096);

  ASSERT_EXITS(project.run("graft sample problem.toml --samples 2048"), 0, "moved by hmc");
  const graft::io::StoredResult result = graft::io::read_result(project.path("problem.nc"));
  assert_correct(describe(result), exact, 4096);
  for (size_t k = 0; k < list.size(); ++k)
    ASSERT_NEAR(result.fits.at(0).mean.at(k), list[k].time, 3 * list[k].sigma);
}
END_TEST

// On a GPU, one rank calls the device functions and the other the host's, for either one's samples.
START_TEST(ranks_on_different_devices_agree_with_quadrature) {
  const Project project;
  const Posterior exact = quadrature(project.read_picks());
  for (const char *split : {"static", "dynamic"}) {
    const std::string sample =
        graft::detail::join(" graft sample problem.toml --samples 2048 --force --split ", split);
    ASSERT_EXITS(
        project.run(graft::detail::join(mpirun(1), sample, " : -n 1", sample, " --device cpu")), 0,
        "over 2 ranks");
    assert_correct(describe(graft::io::read_result(project.path("problem.nc"))), exact, 4096);
  }
}
END_TEST

START_TEST(the_gradient_matches_finite_differences) {
  std::vector<pick> list = Project().read_picks();
  const picks all{list.size(), list.data(), 0};
  const std::array<double, PARAMETERS> x{11, 7, 4, 1};
  std::array<double, PARAMETERS> gradient{};
  arrivals_gradient(all, x.data(), gradient.data());
  for (size_t i = 0; i < x.size(); ++i) {
    const auto shifted = [&](double step) {
      auto y = x;
      y[i] += step;
      return arrivals_log_likelihood(all, y.data());
    };
    ASSERT_NEAR(gradient[i], (shifted(1e-5) - shifted(-1e-5)) / 2e-5, 1e-6);
  }
}
END_TEST

START_TEST(bad_input_is_refused) {
  const Project project;
  ASSERT_EXITS(
      project.run("sed 's/count = 2/count = 3/' problem.toml >p.toml; graft sample p.toml"), 2,
      "expected 4 parameters");
  project.write("picks.txt", "0 0 0 6 1 0.1\n0 0 0 3.5 2 0\n");
  ASSERT_EXITS(project.run("graft sample problem.toml"), 2, "sigma must be positive");
}
END_TEST

// Quadrature vouches for the plugin with derivatives by hand. Both results have Monte Carlo error.
START_TEST(the_templated_plugin_agrees_with_the_handwritten_one) {
  const Project project;
  ASSERT_EXITS(project.sample_templated(), 0, "moved by hmc");
  ASSERT_EXITS(project.run("graft sample problem.toml --samples 2048"), 0, "moved by hmc");
  assert_correct(describe(graft::io::read_result(project.path("templated.nc"))),
                 describe(graft::io::read_result(project.path("problem.nc"))), 2048);
}
END_TEST

START_TEST(an_exception_in_set_up_refuses_the_problem) {
  const Project project;
  ASSERT_EXITS(project.sample_templated("s/count = 2/count = 3/"), 2, "expected 4 parameters");
  ASSERT_EXITS(project.sample_templated("s/picks.txt/lost.txt/"), 2, "lost.txt");
}
END_TEST

const Registration templated({"templated-plugin",
                              on_both,
                              {the_templated_plugin_agrees_with_the_handwritten_one,
                               an_exception_in_set_up_refuses_the_problem},
                              needs_source});
const Registration set_up({"location-set-up",
                           on_cpu,
                           {the_gradient_matches_finite_differences, bad_input_is_refused},
                           needs_source});
const Registration
    sampling({"location", on_both, {both_plugins_agree_with_quadrature}, needs_source});
const Registration
    split({"location-ranks", on_both, {ranks_on_different_devices_agree_with_quadrature}, [] {
             return needs_mpi() != nullptr ? needs_mpi() : needs_source();
           }});

} // namespace
