// A plugin from <graft/likelihood.hpp>.
#include "assert_correct.hpp"
#include "posterior.hpp"
#include "shell.hpp"

#include "harness.hpp"

using namespace test;

namespace {

class Project : public Scratch {
public:
  Project() {
    ASSERT_EXITS(run(R"(cp "$GRAFT_SOURCE"/examples/earthquake-location/* . &&
                        ln -s "$GRAFT_BIN"/../lib/*-location.so .)"),
                 0, "");
  }

  // With the templated plugin, after a sed command on the problem file.
  Outcome sample(const std::string &edit = "") const {
    return run("sed 's/earthquake-location/templated-location/; " + edit +
               "' problem.toml >templated.toml && graft sample templated.toml --samples 2048");
  }
};

// Quadrature vouches for the plugin with derivatives by hand. Both results have Monte Carlo error.
START_TEST(it_finds_the_posterior_of_the_handwritten_plugin) {
  const Project project;
  ASSERT_EXITS(project.sample(), 0, "moved by hmc");
  ASSERT_EXITS(project.run("graft sample problem.toml --samples 2048"), 0, "moved by hmc");
  assert_correct(describe(graft::io::read_result(project.path("templated.nc"))),
                 describe(graft::io::read_result(project.path("problem.nc"))), 2048);
}
END_TEST

START_TEST(an_exception_in_set_up_refuses_the_problem) {
  const Project project;
  ASSERT_EXITS(project.sample("s/count = 2/count = 3/"), 2, "expected 4 parameters");
  ASSERT_EXITS(project.sample("s/picks.txt/lost.txt/"), 2, "lost.txt");
}
END_TEST

const Registration group({"templated-plugin",
                          on_both,
                          {it_finds_the_posterior_of_the_handwritten_plugin,
                           an_exception_in_set_up_refuses_the_problem},
                          needs_source});

} // namespace
