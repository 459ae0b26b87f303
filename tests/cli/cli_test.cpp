#include "io/hdf5.hpp"
#include "io/result/posterior.hpp"
#include "sampler/result/diagnostics.hpp"
#include "support/shell.hpp"

#include "support/harness.hpp"

using namespace test;
using graft::io::read_result;
using graft::io::StoredResult;

namespace {

constexpr const char *problem_text = R"([model]
type = "linear"
green = "green.txt"
data = "data.txt"
sigma = 0.5

[[parameters]]
name = "slip"
count = 2
prior = { type = "normal", mean = 0, sd = 2.0 }

[[parameters]]
name = 'ramp "é\'
prior = { type = "normal", mean = 1, sd = 3 }

[sampler]
samples = 1e3
replicates = 2
)";

class Project : public Scratch {
public:
  // With one piece of the problem's text replaced.
  explicit Project(const std::string &from = "", const std::string &to = "") {
    std::string text = problem_text;
    write("p.toml", text.replace(text.find(from), from.size(), to));
    write("green.txt", "1 0 1\n0 1 1\n1 1 0\n1 -1 2\n");
    write("data.txt", "1 2 3 -1\n");
    write("sd.txt", "0.5\n0.5\n0.5\n0.5\n");
    write("cd.txt", "0.25 0 0 0\n0 0.25 0 0\n0 0 0.25 0\n0 0 0 0.25\n");
    write("bad-cd.txt", "1 2 0 0\n2 1 0 0\n0 0 1 0\n0 0 0 1\n");
  }

  StoredResult sample(const std::string &flags = "") const {
    ASSERT_EXITS(run("graft sample p.toml --force " + flags), 0, "Wrote p.nc");
    return read_result(path("p.nc"));
  }
};

START_TEST(every_form_of_noise_gives_the_posterior) {
  const Posterior exact = closed_form({{4, 3, {1, 0, 1, 0, 1, 1, 1, 1, 0, 1, -1, 2}},
                                       {4, 1, {1, 2, 3, -1}},
                                       {4, 4, scaled_identity(4, 0.25)},
                                       {0, 0, 1},
                                       {2, 2, 3}});
  for (const char *noise : {"sigma = 0.5", "sigma = 'sd.txt'", "covariance = 'cd.txt'"})
    assert_correct(describe(Project("sigma = 0.5", noise).sample()), exact, 2000);
}
END_TEST

START_TEST(the_result_records_the_run) {
  const Project project;
  const StoredResult result = project.sample("--seed 010 --samples 300");
  ck_assert(result.seed == 10 && result.samples == 300 && result.replicates() == 2);
  ck_assert(result.problem == problem_text && result.warning.empty());
  ck_assert_str_eq(result.device.c_str(), is_on_gpu() ? "gpu" : "cpu");
  ck_assert(result.stages[1].back()[GRAFT_STAGE_BETA] == 1);
  ck_assert(result.log_evidences[0] != result.log_evidences[1]);
  ASSERT_CONTAINS(result.build, "BLAS: ");
  ck_assert(project.sample("--seed 10 --samples 300").log_likelihood == result.log_likelihood);
  ck_assert(project.sample("--seed 11 --samples 300").log_likelihood != result.log_likelihood);
}
END_TEST

START_TEST(paths_are_relative_to_the_problem) {
  ASSERT_EXITS(
      Project().run("mkdir d && cd d && graft sample ../p.toml -o r.nc && graft summary r.nc"), 0,
      "slip[1]");
}
END_TEST

START_TEST(a_faulty_problem_names_the_file_line_and_expectation) {
  const auto refuses = [](const char *from, const char *to, const char *message) {
    ASSERT_EXITS(Project(from, to).run("graft sample p.toml; s=$?; test ! -e p.nc && exit $s"), 2,
                 message);
  };
  refuses(
      "green =", "gren =", R"(p.toml:3: unknown key "gren" in [model], expected "type", "name")");
  refuses("[sampler]", "[samplr]", R"(p.toml:16: unknown key "samplr")");
  refuses("sd = 2.0", "sigma = 2.0", R"(p.toml:10: unknown key "sigma" in the prior)");
  refuses("data = \"data.txt\"", "", R"(p.toml:1: [model] has no "data")");
  refuses("\"linear\"", "\"cubic\"", R"(p.toml:2: "type" is 'cubic', expected "linear")");
  refuses("\"linear\"", "linear", "p.toml:2: ");
  refuses("data.txt", "lost.txt", "p.toml:4: data: lost.txt: cannot read: No such file");
  refuses("data.txt", ".", "cannot read: Is a directory");
  refuses("data.txt", "cd.txt",
          "p.toml:4: data (cd.txt) is 4 x 4, expected one column or row of 4");
  refuses("count = 2", "count = 3", "p.toml:3: green (green.txt) is 4 x 3, expected 4 columns");
  refuses("count = 2", "count = 2.5", R"(p.toml:9: "count" is 2.5, expected a whole number)");
  refuses("sigma = 0.5", "sigma = -1", R"(p.toml:5: "sigma" is -1, expected a number above 0)");
  refuses("sigma = 0.5", "", R"(expected exactly one of "covariance" and "sigma")");
  refuses("sigma = 0.5", "covariance = 'sd.txt'",
          "p.toml:5: covariance (sd.txt) is 4 x 1, expected 4 x 4");
  refuses("sigma = 0.5", "covariance = 'bad-cd.txt'",
          "p.toml:5: covariance (bad-cd.txt): the covariance is not positive");
  refuses("sd = 2.0", "sd = 0", "p.toml:10: a normal prior needs");
  refuses("\"slip\"", "\"a/b\"", R"(p.toml:8: "name" is "a/b")");
  refuses("'ramp \"é\\'", "'slip'", R"(p.toml:13: "name" is "slip" again)");
  refuses("1e3", "1e12", R"(p.toml:17: "samples" is)");
  refuses("replicates = 2", "move = 'slice'",
          R"(p.toml:18: "move" is 'slice', expected "auto", "gibbs", "hmc")");
  refuses("\"normal\"", "'truncated_normal'", R"(p.toml:10: a truncated normal prior needs "low")");
  refuses("\"normal\"", "'truncated_normal', low = 1, high = 0",
          "p.toml:10: a truncated normal prior needs low < high");
}
END_TEST

START_TEST(bad_usage_exits_2) {
  const Project project;
  ASSERT_EXITS(project.run("graft"), 2, "graft [OPTIONS]");
  ASSERT_EXITS(project.run("graft smaple"), 2, "smaple");
  ASSERT_EXITS(project.run("graft sample none.toml"), 2, "none.toml: cannot read");
  ASSERT_EXITS(project.run("graft sample p.toml --samples -5"), 2, "expected a whole number");
  ASSERT_EXITS(project.run("graft sample p.toml --device tpu"), 2, "expected auto, cpu or gpu");
  ASSERT_EXITS(project.run("graft sample p.toml -o no/r.nc"), 2, "no/r.nc: cannot write");
  ASSERT_EXITS(project.run("CUDA_VISIBLE_DEVICES= graft sample p.toml --device gpu"), 1,
               "GRAFT_DEVICE=cpu");
}
END_TEST

START_TEST(no_file_is_replaced_unasked) {
  const Project project;
  project.write("p.nc", "precious");
  ASSERT_EXITS(project.run("graft sample p.toml"), 2, "--force");
  ASSERT_EXITS(project.run("graft sample p.toml --force -o ./data.txt"), 2, "is an input");
  ck_assert(project.read("p.nc") == "precious" && project.read("data.txt") == "1 2 3 -1\n");
}
END_TEST

START_TEST(an_unmixed_run_is_written_and_exits_3) {
  const Project project("replicates = 2", "move = 'metropolis'\nsteps = 1");
  ASSERT_EXITS(project.run("graft sample p.toml"), 3, "raise steps");
  ASSERT_EXITS(project.run("graft summary p.nc"), 0, "NOT CONVERGED");
  const Project cut_short("replicates = 2", "max_stages = 1");
  ASSERT_EXITS(cut_short.run("graft sample p.toml"), 3, "raise max_stages");
  ASSERT_EXITS(cut_short.run("graft summary p.nc --json"), 0, R"("converged" : false)");
}
END_TEST

START_TEST(the_move_is_chosen_and_named) {
  ASSERT_EXITS(Project().run("graft sample p.toml"), 0, "moved by gibbs");
  ck_assert(Project("replicates = 2", "move = 'hmc'").sample().move == "hmc");
}
END_TEST

START_TEST(a_truncated_normal_may_have_one_bound) {
  const StoredResult result = Project("\"normal\"", "'truncated_normal', high = -1").sample();
  const std::vector<double> &slip = result.posterior[0].values;
  ASSERT_NEAR(*std::max_element(slip.begin(), slip.end()), -1.005, 0.005);
  ck_assert(Project("\"normal\"", "'truncated_normal', low = -inf, high = -1")
                .sample()
                .posterior[0]
                .values == slip);
}
END_TEST

START_TEST(replicates_are_compared) {
  const Project project;
  const StoredResult result = project.sample();
  ASSERT_NEAR(result.diagnostics.largest_r_hat, 1, 0.005);
  ASSERT_EXITS(project.run("graft summary p.nc"), 0, "largest R-hat");
  ASSERT_EXITS(project.run("graft summary p.nc --json"), 0, R"("log_evidence_error")");

  const auto warning_after = [&](double shift, double stretch, double evidence) {
    StoredResult changed = result;
    std::vector<double> &ramp = changed.posterior[1].values;
    const double mean = gsl_stats_mean(ramp.data(), 1, ramp.size());
    const double sd = gsl_stats_sd(ramp.data(), 1, ramp.size());
    for (size_t j = 0; j < result.samples; ++j)
      ramp[j] = mean + shift * sd + stretch * (ramp[j] - mean);
    changed.log_evidences[0] += evidence;
    graft::judge(changed);
    return changed.warning;
  };
  ck_assert(warning_after(0, 1, 0).empty());
  ASSERT_CONTAINS(warning_after(1, 1, 0), "R-hat of ramp");
  ASSERT_CONTAINS(warning_after(0, 2, 0), "R-hat of ramp");
  ASSERT_CONTAINS(warning_after(0, 1, 5), "standard error");
}
END_TEST

START_TEST(a_result_that_cannot_fit_is_refused_at_once) {
  ASSERT_EXITS(Project("replicates = 2", "replicates = 1000")
                   .run("graft sample p.toml --samples 2000000000"),
               1, "1000 x 2000000000 samples of 3 parameters need 183105469 MiB");
}
END_TEST

START_TEST(summary_refuses_other_files) {
  const Project project;
  project.sample();
  project.write("cut.nc", project.read("p.nc").substr(0, 5000));
  ASSERT_EXITS(project.run("graft summary cut.nc"), 2, "cut.nc: expected a result of graft sample");
  ASSERT_EXITS(project.run("graft summary p.toml"), 2, "not an HDF5 file");

  // HDF5 stores the sizes of the log likelihoods' array, and then their limits.
  const graft::io::StoredResult result = graft::io::read_result(project.path("p.nc"));
  const auto shape = [&](std::uint64_t draws) {
    const std::array<std::uint64_t, 4> sizes{result.replicates(), draws, result.replicates(),
                                             draws};
    return std::string(reinterpret_cast<const char *>(sizes.data()), sizeof sizes);
  };
  std::string bytes = project.read("p.nc");
  project.write("vast.nc", bytes.replace(bytes.find(shape(result.samples)), 32, shape(1ULL << 50)));
  ASSERT_EXITS(project.run("graft summary vast.nc"), 2, "vast.nc: expected a result");

  namespace hdf5 = graft::io::hdf5;
  const hdf5::Object file = hdf5::create_in_memory();
  write_attribute(file, "format_version", std::int64_t{99});
  const std::vector<char> image = image_of(file);
  project.write("future.nc", {image.begin(), image.end()});
  ASSERT_EXITS(project.run("graft summary future.nc"), 2, "format_version is 99");
}
END_TEST

START_TEST(info_describes_the_build) {
  ASSERT_EXITS(Scratch().run("graft info"), 0, is_on_gpu() ? "\nGPU 0: " : "\nBLAS: ");
}
END_TEST

const Registration runs({"program",
                         on_both,
                         {every_form_of_noise_gives_the_posterior, the_result_records_the_run,
                          info_describes_the_build}});
const Registration files(
    {"program-files",
     on_cpu,
     {paths_are_relative_to_the_problem, a_faulty_problem_names_the_file_line_and_expectation,
      bad_usage_exits_2, no_file_is_replaced_unasked, an_unmixed_run_is_written_and_exits_3,
      the_move_is_chosen_and_named, a_truncated_normal_may_have_one_bound, replicates_are_compared,
      a_result_that_cannot_fit_is_refused_at_once, summary_refuses_other_files}});

} // namespace
