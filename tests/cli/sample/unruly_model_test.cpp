// Models that end the process, change the directory, or predict very much.
#include "io/result/result_file.hpp"
#include "support/shell.hpp"

#include <graft/problem.h>

#include <filesystem>

#include "support/harness.hpp"

using namespace test;
using namespace graft::io;
using graft::detail::join;
namespace fs = std::filesystem;

namespace {

// The problem p.toml of tests/model/plugins/unruly.c.
class Project : public Scratch {
public:
  explicit Project(const std::string &keys, const std::string &more = "") {
    const fs::path library =
        fs::read_symlink("/proc/self/exe").parent_path() / "../lib/test-unruly.so";
    write("p.toml", join("[model]\ntype = 'plugin'\nlibrary = ", library, '\n', keys,
                         "\n[[parameters]]\nname = 'x'\n",
                         "prior = { type = 'uniform', low = -1, high = 1 }\n",
                         "[sampler]\nsamples = 512\n", more));
    fs::create_directory(path("inner"));
    write("inner/marker", "");
    write("t.txt", "0\n");
  }

  CommandResult sample(const std::string &when, const std::string &flags = "") const {
    return run("UNRULY_WHEN=" + when + " OMP_NUM_THREADS=4 graft sample p.toml " + flags);
  }

  bool has(const std::string &name) const { return fs::exists(path(name)); }

  // The moments are those of all 512 samples.
  void assert_predicts(size_t size) const {
    const StoredResult result = read_result(path("p.nc"));
    const std::vector<double> &x = result.posterior[0].values;
    double mean = 0;
    double variance = 0;
    for (const double value : x)
      mean += value / 512;
    for (const double value : x)
      variance += (value - mean) * (value - mean) / 511;
    ck_assert_uint_eq(result.fits[0].mean.size(), size);
    for (const size_t i : {size_t{0}, size - 1}) {
      ASSERT_NEAR(result.fits[0].mean[i], static_cast<double>(i) + mean, 1e-8);
      ASSERT_NEAR(result.fits[0].sd[i], std::sqrt(variance), 1e-8);
    }
  }
};

START_TEST(every_way_out_gives_status_1_and_the_cause) {
  for (const char *act : {"exit", "_exit", "quick_exit", "errx"})
    for (const int status : {0, 3}) {
      const Project project(join("act = '", act, "'\nstatus = ", status));
      for (const char *when : {"setup", "likelihood"})
        ASSERT_EXITS(project.sample(when), 1, join("exit(", status, "), or Fortran's STOP"));
      ck_assert(!project.has("p.nc"));
    }
  ASSERT_EXITS(Project("").sample("likelihood"), 1, "negative velocity");
  ASSERT_EXITS(Project("act = 'fork'\nstatus = 7").sample("setup"), 0, "Wrote p.nc");
}
END_TEST

START_TEST(an_exit_in_the_predictions_leaves_the_finished_run) {
  const Project project("predictions = 3");
  ASSERT_EXITS(project.sample("predict"), 1, "the model ended the run");
  const CommandResult resumed = project.sample("never", "--resume");
  ASSERT_EXITS(resumed, 0, "Resumed");
  ck_assert(resumed.output.find("evaluations of each") == std::string::npos);
  project.assert_predicts(3);
}
END_TEST

const std::string wandering = "act = 'chdir'\npredictions = 3\ntable = 't.txt'\nfile = 't.txt'\n";
const std::string later_input = "[[datasets]]\ngreen = 't.txt'\ndata = 't.txt'\nsigma = 1\n";

START_TEST(a_change_of_directory_loses_nothing) {
  for (const char *when : {"setup", "likelihood", "predict"}) {
    const Project project(wandering, later_input);
    ASSERT_EXITS(project.sample(when), 0, "Wrote p.nc\n");
    ASSERT_EXITS(project.run("echo p.* inner/*"), 0, "p.nc p.toml inner/marker\n");
    ASSERT_EXITS(project.sample(when), 2, "graft: p.nc: ");
    ASSERT_EXITS(project.sample(when, "--force -o t.txt"), 2, "is an input");
  }
}
END_TEST

START_TEST(a_calling_program_keeps_its_directory) {
  const fs::path before = fs::current_path();
  for (const char *when : {"setup", "likelihood"}) {
    const Project project(wandering, later_input);
    fs::current_path(project.path(""));
    setenv("UNRULY_WHEN", when, 1);
    setenv("OMP_NUM_THREADS", "1", 1);
    graft_problem *problem = nullptr;
    ASSERT_OK(graft_problem_read("p.toml", nullptr, &problem));
    graft_problem_stop(problem);
    ck_assert_int_eq(graft_problem_sample(problem, "p.nc"), GRAFT_INCOMPLETE);
    ck_assert(fs::exists("p.nc.checkpoint"));
    ASSERT_OK(graft_problem_resume(problem, "p.nc"));
    graft_problem_free(problem);
    ck_assert(project.has("p.nc") && fs::exists("p.nc") && !fs::exists("p.nc.checkpoint"));
    fs::current_path(before);
  }
  unsetenv("UNRULY_WHEN");
  unsetenv("OMP_NUM_THREADS");
}
END_TEST

START_TEST(the_prior_alone_is_sampled_without_the_likelihood) {
  const Project project("predictions = 2", "prior_only = true");
  ASSERT_EXITS(project.sample("never"), 0, "Log evidence 0.000 +- 0.000");
  project.assert_predicts(2);
  ASSERT_NEAR(read_result(project.path("p.nc")).fits[0].sd[0], 1 / std::sqrt(3.0), 0.05);
}
END_TEST

// The penalty leaves 1 / 20000 of the prior. The checkpoint was written during the search for it.
START_TEST(a_search_past_the_lowest_double_resumes_from_version_2) {
  const Scratch scratch;
  ASSERT_EXITS(scratch.run(R"(v2="$GRAFT_SOURCE"/tests/fixtures/v2; cp "$v2"/search.toml . &&
                              cp "$v2"/search.checkpoint search.nc.checkpoint &&
                              graft sample search.toml --resume && graft summary search.nc &&
                              graft sample search.toml -o unbroken.nc)"),
               0, "Resumed in stage 1");
  const StoredResult result = read_result(scratch.path("search.nc"));
  ASSERT_NEAR(result.diagnostics.log_evidence, -std::log(2 * 20000.0),
              3 * result.diagnostics.log_evidence_error);
  ASSERT_NEAR(result.diagnostics.log_evidence_error, 0.2, 0.05);
  ASSERT_NEAR(result.diagnostics.log_evidence,
              read_result(scratch.path("unbroken.nc")).diagnostics.log_evidence, 0.3);

  ASSERT_EXITS(scratch.run("sed -i s/20000/1e30/g search.toml; graft sample search.toml --force"),
               3, "the same likelihood");
  ASSERT_EXITS(scratch.run("graft summary search.nc"), 0, "NOT CONVERGED");
}
END_TEST

START_TEST(ranks_share_long_predictions_and_report_an_exit) {
  const Project project("predictions = 5000");
  const std::string sample = " graft sample p.toml";
  ASSERT_EXITS(project.run(mpirun(1) + sample + " : -n 1 env UNRULY_WHEN=likelihood" + sample), 1,
               "rank 1: the model ended the run");
  ASSERT_EXITS(project.run(mpirun(3) + sample), 0, "Wrote p.nc");
  project.assert_predicts(5000);
}
END_TEST

const std::string limited = "ulimit -v 900000; GRAFT_DEVICE=cpu OMP_NUM_THREADS=1 "
                            "OPENBLAS_NUM_THREADS=1 graft ";

const char *needs_address_limit() {
  return Scratch().run(limited + "--version").status != 0 ? "ulimit -v does not work" : nullptr;
}

// All 512 predictions at once would take over 400 MB.
START_TEST(long_predictions_fit_in_little_memory) {
  constexpr size_t size = 130000;
  const Project project(join("predictions = ", size));
  ASSERT_EXITS(project.run(limited + "sample p.toml"), 0, "Wrote p.nc");
  project.assert_predicts(size);

  project.write("p.toml", "[model]\ntype = 'linear'\ngreen = 'g.txt'\ndata = 'd.txt'\nsigma = 1\n"
                          "[[parameters]]\nname = 'x'\ncount = 10\n"
                          "prior = { type = 'normal', mean = 0, sd = 1 }\n"
                          "[sampler]\nsamples = 512\n");
  ASSERT_EXITS(project.run("yes 1 2 3 4 5 6 7 8 9 0 | head -100000 >g.txt; "
                           "yes 1 | head -100000 >d.txt; " +
                           limited + "sample p.toml --force"),
               0, "Wrote p.nc");
  ASSERT_NEAR(read_result(project.path("p.nc")).fits[0].mean[99999], 1, 1e-3);
}
END_TEST

// The first are within the limit, but not beside the program.
START_TEST(predictions_that_cannot_fit_are_refused_at_the_start) {
  for (const int size : {8000000, 100000000}) {
    const CommandResult outcome =
        Project(join("predictions = ", size)).run(limited + "sample p.toml");
    ASSERT_EXITS(outcome, 1, join(size, " predictions and"));
    ck_assert(outcome.output.find("stage") == std::string::npos);
  }
}
END_TEST

const Registration group(
    {"unruly-models",
     on_cpu,
     {every_way_out_gives_status_1_and_the_cause,
      an_exit_in_the_predictions_leaves_the_finished_run, a_change_of_directory_loses_nothing,
      a_calling_program_keeps_its_directory, the_prior_alone_is_sampled_without_the_likelihood}});
const Registration
    ranks({"unruly-ranks", on_cpu, {ranks_share_long_predictions_and_report_an_exit}, needs_mpi});
const Registration stored({"stored-search",
                           on_cpu,
                           {a_search_past_the_lowest_double_resumes_from_version_2},
                           needs_source});
const Registration memory({"prediction-memory",
                           on_cpu,
                           {long_predictions_fit_in_little_memory,
                            predictions_that_cannot_fit_are_refused_at_the_start},
                           needs_address_limit});

} // namespace
