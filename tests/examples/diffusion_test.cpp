// examples/diffusion, mostly as its users run it.
#include "diffusion/field.hpp"
#include "support/shell.hpp"

#include <sstream>

#include "support/harness.hpp"

using namespace test;

namespace {

std::string program(const std::string &arguments) {
  return (is_on_gpu() ? "diffusion-gpu " : "diffusion ") + arguments;
}

std::istringstream after(const std::string &text, const std::string &label) {
  ASSERT_CONTAINS(text, label);
  return std::istringstream(text.substr(text.find(label) + label.size()));
}

double number_after(const std::string &text, const std::string &label) {
  double number = NAN;
  after(text, label) >> number;
  return number;
}

// Each mode is an eigenfunction of the covariance, and its squared norm is its eigenvalue.
START_TEST(the_modes_solve_the_covariance_eigenproblem) {
  constexpr double sd = 0.7, length = 0.6, at = 0.3;
  constexpr int points = 2000;
  double last = INFINITY;
  for (const diffusion::Mode &mode : diffusion::leading_modes(20, sd, length)) {
    double eigenvalue = 1, image = sd * sd;
    for (const auto &[amplitude, frequency, phase] : mode.waves) {
      double square = 0, convolution = 0;
      for (int k = 0; k < points; ++k) {
        const double x = (k + 0.5) / points, y = amplitude * std::cos(frequency * x - phase);
        square += y * y / points;
        convolution += std::exp(-std::fabs(x - at) / length) * y / points;
      }
      eigenvalue *= square;
      image *= convolution;
    }
    ASSERT_NEAR(image / mode(std::array{at, at, at}), eigenvalue, 1e-4 * eigenvalue);
    ck_assert(eigenvalue < last * (1 + 1e-6));
    last = eigenvalue;
  }
}
END_TEST

START_TEST(it_is_of_second_order_and_members_match_solo_solves) {
  for (const char *options : {"--cells 16 --threads 2", "--cells 12 --alpha 10 --beta 5"}) {
    const CommandResult outcome = Scratch().run(program("verify ") + options);
    ASSERT_EXITS(outcome, 0, "order");
    std::istringstream table = after(outcome.output, "order");
    double row[5] = {};
    for (int k = 0; k < 14; ++k) // the first of three rows has no order
      table >> row[(k + 1) % 5];
    ck_assert(row[1] <= 4 && row[2] <= 10);
    ASSERT_NEAR(row[4], 2, 0.1);
    ASSERT_NEAR(number_after(outcome.output, "solo solves by"), 0, 1e-8);
    ASSERT_NEAR(number_after(outcome.output, "differences by"), 0, 1e-7);
  }
}
END_TEST

// With a field that is constant in space and beta = 0, u = 1 - x whatever kappa is.
START_TEST(the_vtk_file_has_the_mean_and_the_deviation) {
  const Scratch scratch;
  const std::string options = "--cells 3 --variables 1 --length 1e12 --beta 0 --output u.vtk";
  ASSERT_EXITS(scratch.run(program("statistics ") + options), 0,
               "mean 0.500000, deviation 0.000000");
  const std::string vtk = scratch.read("u.vtk");
  ASSERT_CONTAINS(vtk, "CELLS 27 243\n");
  std::istringstream points = after(vtk, "POINTS 64 double"),
                     means = after(vtk, "mean double\nLOOKUP_TABLE default"),
                     deviations = after(vtk, "deviation double\nLOOKUP_TABLE default");
  for (int node = 0; node < 64; ++node) {
    double x = NAN, ignored = 0, mean = NAN, deviation = NAN;
    ck_assert(points >> x >> ignored >> ignored && means >> mean && deviations >> deviation);
    ASSERT_NEAR(mean, 1 - x, 1e-8);
    ASSERT_NEAR(deviation, 0, 1e-8);
  }
}
END_TEST

START_TEST(chaos_agrees_with_sampling) {
  const CommandResult outcome = Scratch().run(program("statistics --cells 3 --variables 4"));
  ASSERT_EXITS(outcome, 0, "total index");
  ASSERT_NEAR(number_after(outcome.output, "\nmean"), number_after(outcome.output, "a mean of"),
              2 * number_after(outcome.output, "+-"));
  // The first mode along x decides how u falls from 1 to 0.
  ASSERT_NEAR(number_after(outcome.output, "\n       1 "), 0.95, 0.05);
}
END_TEST

START_TEST(bad_input_is_named) {
  for (const auto &[arguments, cause] :
       {std::pair{"", "usage"},
        {"verify --cells 10", "8, 12, 16"},
        {"costs --cells 1", "expected 2 to"},
        {"costs --sd 0,5", "--sd is \"0,5\""},
        {"costs --length 0", "length 0"},
        {"costs --size 3", "no option --size"},
        {"costs --beta", "needs a value"},
        {"statistics --cells 2 --degree 1 --output no/u.vtk", "cannot write no/u.vtk"}})
    ASSERT_EXITS(Scratch().run(program(arguments)), 2, cause);
  ASSERT_EXITS(Scratch().run(program("statistics --cells 4 --beta -1e3")), 1, "diffusion: ");
}
END_TEST

const Registration group({"diffusion",
                          on_both,
                          {the_modes_solve_the_covariance_eigenproblem,
                           it_is_of_second_order_and_members_match_solo_solves,
                           the_vtk_file_has_the_mean_and_the_deviation, chaos_agrees_with_sampling,
                           bad_input_is_named}});

} // namespace
