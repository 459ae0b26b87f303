// Results in Python: ArviZ, graft-plot and the examples' plots. Importing ArviZ is slow, so each
// helper checks much in one process.
#include "io/result/result_file.hpp"
#include "io/result/varied_problem.hpp"

#include "support/harness.hpp"

using namespace test;
using namespace graft::io;

namespace {

const char *needs_arviz() {
  const char *probe = R"(test -n "$GRAFT_SOURCE" && "$PYTHON" -c )"
                      R"py('import importlib.util as u; assert u.find_spec("arviz")')py";
  return Scratch().run(probe).status == 0 ? nullptr : "PYTHON has no ArviZ";
}

std::string python(const std::string &helper) {
  return R"("$PYTHON" -B "$GRAFT_SOURCE/tests/plot/)" + helper + "\" ";
}

// Writes p.nc, and failed.nc with a warning that is not even UTF-8.
void sample_varied(const WithLinePlugin &project) {
  ASSERT_CONTAINS(project.sample(varied_problem).output, "Wrote p.nc");
  StoredResult result = read_result(project.path("p.nc"));
  result.warning = "it costs $5^ or $\\ \"\xE9\x01\"\n";
  const std::vector<char> image = image_of(result);
  project.write("failed.nc", {image.begin(), image.end()});
}

START_TEST(arviz_opens_the_result_and_agrees_with_the_summary) {
  const WithLinePlugin project;
  sample_varied(project);
  ASSERT_EXITS(project.run(python("open_with_arviz.py") + "p.nc failed.nc"), 0,
               "failed.nc: 13 parameters and 3 data sets agree");
}
END_TEST

START_TEST(the_figures_show_the_result) {
  const WithLinePlugin project;
  sample_varied(project);
  project.write("one.toml", "model = { type = 'linear', green = 1, data = 2, sigma = 1 }\n"
                            "sampler = { samples = 100 }\n[[parameters]]\nname = 'x'\n"
                            "prior = { type = 'normal', mean = 0, sd = 1 }");
  ASSERT_EXITS(project.run("graft sample one.toml && slip fault 18 0 && "
                           "graft sample fault/problem.toml --samples 200 -o slip.nc"),
               0, "Wrote slip.nc");
  ASSERT_EXITS(project.run(python("check_plots.py") + R"("$GRAFT_BIN/graft-plot")"), 0,
               "15 checks passed");
}
END_TEST

// HDF5 would fail to get its own lock, as it does on a file system that has none.
START_TEST(plots_take_no_lock) {
  ASSERT_EXITS(Scratch().run(R"(cp "$GRAFT_SOURCE"/tests/fixtures/v1/result.nc . &&
      flock result.nc "$PYTHON" "$GRAFT_BIN/graft-plot" result.nc stages)"),
               0, "Wrote result-stages.png");
}
END_TEST

START_TEST(the_cost_of_each_method_is_plotted) {
  const Scratch scratch;
  const std::string plot = R"("$PYTHON" -B "$GRAFT_SOURCE/examples/diffusion/plot_costs.py" )";
  ASSERT_EXITS(scratch.run("diffusion costs --cells 2 --variables 2 --degree 2 --output c.csv && " +
                           plot + "c.csv c.svg && cat c.svg"),
               0, "chaos with gradients");
  scratch.write("short.csv", "method\nregression\n");
  ASSERT_EXITS(scratch.run(plot + "short.csv c.svg"), 2, "no column 'solves'");
  ASSERT_EXITS(scratch.run("sed 's/^/ /; s/,/ , /g' c.csv >padded.csv && " + plot +
                           "padded.csv padded.png && " + plot +
                           "c.csv c.png && cmp c.png padded.png && echo same"),
               0, "same");
  scratch.write("typo.csv", "method\nregresion\n");
  ASSERT_EXITS(scratch.run(plot + "typo.csv c.svg"), 2, "unknown method, 'regresion'");
}
END_TEST

// -S leaves out the installed packages.
START_TEST(a_missing_package_is_named) {
  ASSERT_EXITS(Scratch().run(R"("$PYTHON" -I -S "$GRAFT_BIN/graft-plot" p.nc)"), 1,
               "-m pip install arviz matplotlib");
}
END_TEST

const Registration
    arviz({"arviz", on_cpu, {arviz_opens_the_result_and_agrees_with_the_summary}, needs_arviz});
const Registration plots({"plots",
                          on_cpu,
                          {the_figures_show_the_result, plots_take_no_lock,
                           the_cost_of_each_method_is_plotted, a_missing_package_is_named},
                          needs_arviz});

} // namespace
