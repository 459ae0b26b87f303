// Problem files with plugins, several data sets, every prior, model errors and cascades.
#include "io/result/posterior.hpp"
#include "io/result/varied_problem.hpp"

#include <graft/problem.h>

#include <dlfcn.h>

#include "support/harness.hpp"

using namespace test;
using graft::io::read_result;
using graft::io::StoredResult;

namespace {

constexpr const char *blocks = R"([sampler]
samples = 1000
replicates = 2
[[parameters]]
name = "slope"
prior = { type = "normal", mean = 0, sd = 2 }
[[parameters]]
name = "offset"
prior = { type = "normal", mean = 1, sd = 3 }
)";

constexpr const char *line = R"([[datasets]]
name = "line"
type = "plugin"
library = "line.so"
points = [[0, 1], [1, 2.5], [2, 3]]
sigma = 0.5
)";

constexpr const char *tie = R"([[parameters]]
name = "bias"
count = 2
prior = { type = "normal", mean = [0, 1], sd = "sd.txt" }
[[datasets]]
name = "tie"
parameters = ["bias", "offset"]
green = [[1, 0, 1], [0, 1, 1]]
data = [2, 0]
sigma = [0.2, 0.4]
)";

const std::string line_alone = std::string(blocks) + line;
const std::string joint = line_alone + "parameters = ['offset', 'slope']\n" + tie;
const std::string cascade = joint + "[cascade]\nfrom = 'earlier.nc'\n";

Posterior exact_line() {
  return closed_form({{3, 2, {0, 1, 1, 1, 2, 1}},
                      {3, 1, {1, 2.5, 3}},
                      {3, 3, scaled_identity(3, 0.25)},
                      {0, 1},
                      {2, 3}});
}

Posterior exact_joint() {
  Padded covariance(5, 5, scaled_identity(5, 0.25));
  covariance(3, 3) = 0.04;
  covariance(4, 4) = 0.16;
  return closed_form({{5, 4, {0, 1, 0, 0, 1, 1, 0, 0, 2, 1, 0, 0, 0, 1, 1, 0, 0, 1, 0, 1}},
                      {5, 1, {1, 2.5, 3, 2, 0}},
                      covariance,
                      {0, 1, 0, 1},
                      {2, 3, 1, 0.5}});
}

class Project : public WithLinePlugin {
public:
  Project() { write("sd.txt", "1 0.5\n"); }

  StoredResult result(const std::string &text, const std::string &from = "",
                      const std::string &to = "") const {
    ASSERT_EXITS(sample(text, from, to), 0, "Wrote p.nc");
    return read_result(path("p.nc"));
  }
};

START_TEST(a_plugin_gives_its_posterior_and_predictions) {
  const Project project;
  const Posterior exact = exact_line();
  const StoredResult result = project.result(line_alone, "[[datasets]]", "[model]");
  assert_correct(describe(result), exact, 2000);
  ck_assert(result.fits.size() == 1 && result.fits[0].mean.size() == 6);
  ASSERT_NEAR(result.fits[0].mean[3], exact.mean[1], 0.2 * exact.sd[1]);
  ASSERT_NEAR(result.fits[0].sd[3], exact.sd[1], 0.15 * exact.sd[1]);

  ASSERT_EXITS(project.run("rm p.nc; LINE_CANNOT_PREDICT=1 graft sample p.toml"), 1,
               "line has no predictions: the model failed: the future is dark");
  const StoredResult kept = read_result(project.path("p.nc"));
  ck_assert(kept.log_likelihood == result.log_likelihood && all_nan(kept.fits[0].mean));

  const StoredResult own_prior =
      project.result(line_alone + "slope_sd = 2\npredicts = false\nunits = 'm'",
                     R"("normal", mean = 0, sd = 2)", "'model'");
  assert_correct(describe(own_prior), exact, 2000);
  ck_assert(own_prior.fits[0].mean.empty());
}
END_TEST

START_TEST(a_linked_model_is_set_up_from_its_table) {
  const Project project;
  ASSERT_EXITS(project.sample(line_alone, R"("plugin")", "'linked'"), 2,
               "p.toml:12: no model is linked");
  void *library = dlopen(Project::plugin_path().c_str(), RTLD_NOW);
  const auto *functions =
      reinterpret_cast<decltype(&graft_plugin)>(dlsym(library, "graft_plugin"))();
  graft_problem *problem = nullptr;
  const std::string output = project.path("linked.nc");
  ASSERT_OK(graft_problem_read(project.path("p.toml").c_str(), functions, &problem));
  ASSERT_OK(graft_problem_sample(problem, output.c_str()));
  assert_correct(describe(read_result(output)), exact_line(), 2000);
  ASSERT_REFUSED(graft_problem_sample(problem, output.c_str()), GRAFT_INVALID_ARGUMENT, "exists");
  graft_problem_free(problem);
}
END_TEST

START_TEST(a_faulty_plugin_or_table_names_the_cause) {
  const Project project;
  const auto refuses = [&](const char *from, const char *to, const char *message) {
    ASSERT_EXITS(project.sample(line_alone, from, to), 2, message);
  };
  refuses("line.so", "lost.so", "p.toml:13: cannot load the plugin: lost.so");
  refuses("line.so", "libm.so.6", "p.toml:13: libm.so.6 is not a plugin");
  refuses("sigma =", "sigam =", R"(p.toml:15: [[datasets]] has no "sigma"; is "sigam" misspelt?)");
  refuses("", "unit = 'm'", R"(p.toml:16: unknown key "unit")");
  refuses("", "units = 'ft'", "p.toml:16: only metres will do");
  refuses("", "notes = 'n.txt'", "p.toml:10: n.txt");
  refuses("", "calls = 100", R"(p.toml:16: "calls" is 100, expected a whole number from 0 to 99)");
  refuses("[[0, 1], [1, 2.5], [2, 3]]", "[[0, 1, 2], [1, 2.5, 3]]",
          "p.toml:14: points is 2 x 3, expected 2 columns (is it transposed?)");
  refuses("[2, 3]]", "[2]]", R"(p.toml:14: "points" is ragged)");
  refuses("2.5", "nan", R"(p.toml:14: "points" has nan, expected a finite number)");
  refuses("", "observed = [1, 2]",
          "p.toml:10: the model's set-up gave 2 observed data, expected 3");
  refuses("0.5", "[1, 0, 1]", "p.toml:10: the model's set-up gave the sd 0 at entry 1");
  refuses(R"("slope")", "'tilt'", R"(the model needs a block named "slope")");
  ASSERT_EXITS(project.sample(line_alone + "calls = 2"), 1, "the licence has run out");
  ASSERT_EXITS(project.run("LINE_FROM_THE_FUTURE=1 graft sample p.toml"), 2,
               "p.toml:13: the model's interface has version 2");
  ASSERT_EXITS(project.run("test -e p.nc"), 1, "");
}
END_TEST

START_TEST(a_cascade_and_a_direct_run_give_the_joint_posterior) {
  const Project project;
  assert_correct(describe(project.result(joint)), exact_joint(), 2000);
  project.result(line_alone);
  ASSERT_EXITS(project.run("mv p.nc earlier.nc"), 0, "");
  assert_correct(describe(project.result(cascade)), exact_joint(), 2000);
  assert_correct(describe(project.result(cascade + "datasets = ['fit']", R"("line")", "'fit'")),
                 exact_joint(), 2000);

  const auto refuses = [&](const char *from, const char *to, const char *message) {
    ASSERT_EXITS(project.sample(cascade, from, to), 2, message);
  };
  refuses("sd = 3", "sd = 3.1", R"(p.toml:28: the prior of "offset" is not the one)");
  refuses("2.5", "2.6", "p.toml:28: the data sets of the earlier run have changed");
  refuses(R"("line")", "'fit'", R"(p.toml:28: this problem has no data set "line")");
  refuses("replicates = 2", "replicates = 3", "earlier.nc has 2 replicates, expected 3 or more");
  refuses("earlier.nc", "sd.txt", "p.toml:28: from: sd.txt: expected a result");
  ASSERT_EXITS(project.sample(cascade), 0, "Wrote");
  ASSERT_EXITS(project.run("graft sample p.toml --force -o earlier.nc"), 2, "is an input");

  ASSERT_EXITS(project.sample(line_alone, "samples = 1000", "samples = 1000\nmax_stages = 1"), 3,
               "");
  ASSERT_EXITS(project.run("mv p.nc earlier.nc"), 0, "");
  ASSERT_EXITS(project.sample(cascade), 3, "earlier.nc, which had not converged");
}
END_TEST

START_TEST(a_cascade_notices_another_prior_in_a_model) {
  const Project project;
  const char *normal = R"("normal", mean = 0, sd = 2)", *own = "'model'";
  const auto cascade_with = [](const std::string &key) {
    return line_alone + key + "\nparameters = ['offset', 'slope']\n" + tie +
           "[cascade]\nfrom = 'earlier.nc'\n";
  };
  project.result(line_alone + "slope_sd = 2", normal, own);
  ASSERT_EXITS(project.run("mv p.nc earlier.nc"), 0, "");
  assert_correct(describe(project.result(cascade_with("slope_sd = 2"), normal, own)), exact_joint(),
                 2000);
  ASSERT_EXITS(project.run("LINE_DRAWS_WIDER=1 graft sample p.toml --force"), 2,
               R"(the model draws "slope" from another prior)");
  ASSERT_EXITS(project.sample(cascade_with("slope_sd = 3"), normal, own), 2,
               "the prior or the likelihood of the earlier run has changed");
}
END_TEST

START_TEST(a_faulty_data_set_names_the_cause) {
  const Project project;
  const auto refuses = [&](const char *from, const char *to, const char *message) {
    ASSERT_EXITS(project.sample(joint, from, to), 2, message);
  };
  refuses(R"(["bias", "offset"])", "['bias', 'ofset']", R"(p.toml:23: "parameters" names "ofset")");
  refuses(R"(["bias", "offset"])", "['bias', 'bias']",
          R"(p.toml:23: "parameters" names "bias" twice)");
  refuses(R"("tie")", "'line'", R"(p.toml:22: "name" is "line" again)");
  refuses("[[1, 0, 1], [0, 1, 1]]", "[[1, 0], [0, 1], [1, 1]]", "(is it transposed?)");
  refuses("", "noise_scale = 'bias'", R"(p.toml:27: the block "bias" has 2 parameters)");
  refuses("", "noise_scale = 'slope'", R"(p.toml:27: the prior of "slope" allows negative)");
  refuses(R"("normal", mean = [0, 1], sd = "sd.txt")", "'model'",
          R"(p.toml:20: 0 models that cover "bias" supply a prior)");
  project.write("vast.mtx",
                "%%MatrixMarket matrix coordinate real general\n90000 90000 1\n1 1 1\n");
  refuses("[[1, 0, 1], [0, 1, 1]]", "'vast.mtx'",
          "p.toml:24: green (vast.mtx) is 90000 x 90000, expected 3 columns");
  refuses("", "[[parameters]]\nname = 'spare'\nprior = { type = 'uniform', low = 0, high = 1 }",
          R"(p.toml:28: no data set covers the block "spare")");
  refuses("[0, 1], sd", "[0, 1, 2], sd",
          "p.toml:20: mean is 3 x 1, expected one column or row of 2");
  refuses(R"("sd.txt")", "[1, 0]", "sd = 0, at entry 1");
  refuses(R"("normal", mean = [0, 1], sd = "sd.txt")",
          "'multivariate_normal', mean = 0, covariance = [[1, 2], [2, 1]]",
          "p.toml:20: covariance: the covariance is not positive definite");
  refuses("", "model_error = { kernels = [[[1, 0, 0], [0, 1, 0]]], covariance = -1 }",
          "p.toml:27: covariance: the kernels' covariance is not positive definite");
}
END_TEST

// The data say nothing, so the samples show the prior.
START_TEST(each_prior_reads_its_keys) {
  const Project project;
  const auto has_median = [&](const std::string &prior, double median) {
    StoredResult result =
        project.result("model = { type = 'linear', green = [[0, 0]], data = 0, sigma = "
                       "1 }\n[[parameters]]\nname = 'x'\ncount = 2\nprior = { type = " +
                       prior + " }");
    ASSERT_NEAR(gsl_stats_median(&result.posterior[0].values[1], 2, result.samples), median,
                0.05 * median);
  };
  has_median("'lognormal', location = [0, 2], scale = 0.5", std::exp(2));
  has_median("'log_uniform', low = 2, high = [3, 8]", 4);
  has_median("'laplace', location = 1, scale = 2, low = [-inf, 1]", 1 + 2 * M_LN2);
  has_median("'cauchy', location = 2, scale = 'sd.txt', high = 2", 1.5);
  has_median("'multivariate_normal', mean = [9, 1], covariance = [[1, 1], [1, 4]], low = [-inf, 1]",
             1 + 2 * 0.6745);
}
END_TEST

START_TEST(a_cascade_keeps_the_earlier_model_error) {
  const Project project;
  const std::string earlier =
      std::string(blocks) +
      "[[datasets]]\ngreen = [[0, 1], [1, 1], [2, 1]]\ndata = [1, 2.5, 3]\nsigma = "
      "0.5\nmodel_error = { kernels = [[[1, 0], [0, 0], [0, 1]]], covariance = 0.3 }\n";
  const std::vector<double> anchors = project.result(earlier).fits[0].anchor;
  ASSERT_EXITS(project.run("mv p.nc earlier.nc"), 0, "");
  const StoredResult later = project.result(
      earlier +
      "[[datasets]]\ngreen = [[1, 0]]\ndata = 3\nsigma = 0.3\n[cascade]\nfrom = 'earlier.nc'");
  ck_assert(anchors.size() == 4 && later.fits[0].anchor == anchors);
  ASSERT_EXITS(project.sample(later.problem, "0.3 }", "0.3, anchor = 0, update = false }"), 2,
               "held at another anchor");
}
END_TEST

// Its noise scales are 1 and 1.8, and the program and the problem file state the same problem.
START_TEST(the_joint_example_finds_its_noise_scales) {
  const Scratch scratch;
  const CommandResult outcome = scratch.run("slip --joint . 2 400 16");
  ASSERT_EXITS(outcome, 0, "moved by gibbs");
  const auto number_after = [](const std::string &text, const std::string &label) {
    return std::stod(text.substr(text.rfind(label) + label.size()));
  };
  const CommandResult from_file = scratch.run("graft sample joint.toml --samples 400");
  ASSERT_NEAR(number_after(outcome.output, "  1.000 "), 1, 0.15);
  ASSERT_NEAR(number_after(outcome.output, "  1.800 "), 1.8, 0.3);
  ASSERT_NEAR(number_after(from_file.output, "Log evidence "),
              number_after(outcome.output, "Log evidence: "), 0.01);
}
END_TEST

const Registration
    group({"problems",
           on_both,
           {a_plugin_gives_its_posterior_and_predictions, a_linked_model_is_set_up_from_its_table,
            a_faulty_plugin_or_table_names_the_cause,
            a_cascade_and_a_direct_run_give_the_joint_posterior, a_faulty_data_set_names_the_cause,
            each_prior_reads_its_keys, a_cascade_notices_another_prior_in_a_model,
            a_cascade_keeps_the_earlier_model_error, the_joint_example_finds_its_noise_scales}});

} // namespace
