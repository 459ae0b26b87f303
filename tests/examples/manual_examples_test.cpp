// The programs of examples/manual, against answers that are known.
#include "support/shell.hpp"

#include "support/harness.hpp"

using namespace test;

namespace {

double number_after(const CommandResult &outcome, const std::string &label) {
  ASSERT_EXITS(outcome, 0, label);
  return std::stod(outcome.output.substr(outcome.output.find(label) + label.size()));
}

START_TEST(dense_systems_are_solved) {
  const Scratch scratch;
  ASSERT_EXITS(scratch.run("manual-solve"), 0, "x = 1, 2\n");
  ASSERT_EXITS(scratch.run("manual-factors"), 0, "x = 1, 2; condition 3\n");
  ASSERT_EXITS(scratch.run("manual-batch"), 0,
               "success: 1, 2\nsingular matrix: 0, 0\nsuccess: 7, 5\n");
}
END_TEST

START_TEST(a_sparse_system_is_solved) {
  const CommandResult outcome = Scratch().run("manual-sparse");
  ASSERT_EXITS(outcome, 0, "x = 1, 2\ngmres with ilu0: converged");
  ASSERT_EXITS(outcome, 0, "then x = 0.5, 1\n");
}
END_TEST

START_TEST(operators_multiply) {
  ASSERT_EXITS(Scratch().run("manual-products"), 0, "sparse 4, 7; shared 4, 7\n");
}
END_TEST

// With the offset integrated out, the slope has the precision 8 + 1 / 4 and the mean 8 / 8.25.
void assert_slope(const CommandResult &outcome) {
  ASSERT_NEAR(number_after(outcome, "slope "), 0.970, 0.02);
  ASSERT_NEAR(number_after(outcome, "+- "), 0.348, 0.02);
}

START_TEST(the_line_is_sampled) {
  for (const char *program : {"manual-sample", "manual-sampler"}) {
    const CommandResult outcome = Scratch().run(program);
    assert_slope(outcome);
    ASSERT_NEAR(number_after(outcome, "log evidence "), -5.506, 0.1);
  }
}
END_TEST

START_TEST(the_decay_is_fitted) {
  const CommandResult outcome = Scratch().run("manual-likelihood");
  ASSERT_NEAR(number_after(outcome, "rate "), 0.5, 0.011);
  ASSERT_CONTAINS(outcome.output, "moved by hmc");
}
END_TEST

// The mean is 10 (exp(-0.5) - exp(-1.5)), and the mean square 101 (exp(-1) - exp(-3)) / 2.
START_TEST(the_decay_has_its_moments) {
  const Scratch scratch;
  const CommandResult outcome = scratch.run("manual-uq");
  ASSERT_NEAR(number_after(outcome, "28 runs: mean "), 3.834, 0.002);
  ASSERT_NEAR(number_after(outcome, "variance "), 1.364, 0.005);
  ASSERT_EXITS(scratch.run("manual-uq_template"), 0, "runs: mean 3.83\n");
}
END_TEST

START_TEST(scalars_carry_derivatives_and_lanes) {
  const Scratch scratch;
  ASSERT_EXITS(scratch.run("manual-scalars"), 0,
               "0.812, by u -0.406, by k 0.271\nfirst lane 0.812, last lane 0.000\nslope 6\n");
  const std::string product = "17 [5, 2]; 39 [0, 4]; \n";
  ASSERT_EXITS(scratch.run("manual-views"), 0, product + product);
}
END_TEST

START_TEST(both_solvers_find_the_sensitivity) {
  ASSERT_EXITS(Scratch().run("manual-transient"), 0, "0.3333 -0.1111\n0.3333 -0.1111 by GMRES\n");
}
END_TEST

std::string middles_of_rods(int count) {
  std::string lines;
  for (int k = 1; k <= count; ++k)
    lines += "success: 1 / " + std::to_string(4 * k) + ".000\n";
  return lines;
}

START_TEST(each_rod_has_its_own_temperature) {
  ASSERT_EXITS(Scratch().run("manual-multigrid"), 0, middles_of_rods(8));
}
END_TEST

START_TEST(ranks_give_the_same_answers) {
  const Scratch scratch;
  assert_slope(scratch.run(mpirun(2) + " manual-sampler_ranks"));
  ASSERT_EXITS(scratch.run(mpirun(3) + " manual-multigrid_ranks 2>/dev/null"), 0,
               middles_of_rods(4));
}
END_TEST

START_TEST(the_walk_reaches_the_normal) {
  ASSERT_EXITS(Scratch().run("manual-metropolis"), 0, "sd 1.0\n");
}
END_TEST

const Registration calls({"manual-calls",
                          on_both,
                          {dense_systems_are_solved, a_sparse_system_is_solved, operators_multiply,
                           the_line_is_sampled, the_decay_is_fitted}});
const Registration templates({"manual-templates",
                              on_cpu,
                              {the_decay_has_its_moments, scalars_carry_derivatives_and_lanes,
                               both_solvers_find_the_sensitivity,
                               each_rod_has_its_own_temperature}});
const Registration ranks({"manual-ranks", on_cpu, {ranks_give_the_same_answers}, needs_mpi});
const Registration kernel({"manual-kernel", on_gpu, {the_walk_reaches_the_normal}});

} // namespace
