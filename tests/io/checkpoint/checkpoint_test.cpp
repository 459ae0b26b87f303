// Stopping, killing and resuming the program.
#include <csignal>

#include "io/result/varied_problem.hpp"

#include "cli/sample/bell_project.hpp"

using namespace test;

namespace {

const std::string sample = "graft sample p.toml ";
const std::string resume = sample + "--resume ";

std::string signalled(int signal, int evaluations) {
  return graft::detail::join("BELL_SIGNAL=", signal, " BELL_AFTER=", evaluations, ' ');
}

// It is stopped in every replicate, in and between stages, and then asked once too often.
START_TEST(a_job_script_may_always_resume) {
  const BellProject project("replicates = 3");
  ASSERT_EXITS(project.run(sample + "-o unbroken.nc"), 0, "Wrote");
  int stops = 0;
  for (CommandResult outcome{4, ""}; outcome.status == 4; ++stops) {
    const int signal = std::array{SIGTERM, SIGUSR1, SIGINT}[stops % 3];
    outcome = project.run(signalled(signal, stops == 0 ? 1 : 9000) + resume);
    ASSERT_EXITS(outcome, project.has("p.nc") ? 0 : 4, project.has("p.nc") ? "Wrote" : "Stopped");
  }
  ck_assert_int_gt(stops, 4);
  project.assert_same("p.nc", "unbroken.nc");

  const std::string bytes = project.read("p.nc");
  const std::string probe_only = "BELL_AFTER=32 ";
  ASSERT_EXITS(project.run(probe_only + resume + "--force"), 0, "p.nc is finished");
  ck_assert(project.read("p.nc") == bytes);
  ASSERT_EXITS(project.run("echo p.*"), 0, "p.nc p.toml\n");
}
END_TEST

// The first stage alone lasts for several seconds, until it is killed.
START_TEST(a_run_killed_in_a_long_stage_loses_little) {
  const BellProject project("steps = 300\nmove = 'metropolis'");
  ASSERT_EXITS(project.run(sample + "-o unbroken.nc"), 0, "Wrote");
  ASSERT_EXITS(project.run(signalled(SIGKILL, 5000) + resume), 128 + SIGKILL, "Replicate 1");
  ASSERT_EXITS(
      project.run("BELL_SECONDS=1e-4 " + resume +
                  "& while kill -0 $! && ! test -e p.nc.checkpoint; do sleep 0.05; done; " +
                  resume + "; kill -9 $!; wait"),
      0, "p.nc: another run is writing it");
  const CommandResult outcome = project.run(resume);
  ASSERT_EXITS(outcome, 0, "Resumed in stage 1, after");
  ck_assert(outcome.output.find("after 0 of") == std::string::npos);
  project.assert_same("p.nc", "unbroken.nc");
  ASSERT_EXITS(project.run("echo p.*"), 0, "p.nc p.toml\n");
}
END_TEST

// The first evaluations alone would take a quarter of an hour.
START_TEST(a_step_that_outlasts_the_grace_is_given_up) {
  const BellProject project;
  ASSERT_EXITS(project.run("BELL_SECONDS=1 " + resume +
                           "--grace 1 & while kill -0 $! && ! test -e "
                           "p.nc.partial; do sleep 0.05; done; kill $!; wait $!"),
               4, "too long to wait for");
  ASSERT_EXITS(project.run(resume), 0, "Wrote");
}
END_TEST

// With stand-ins for Slurm's two commands.
START_TEST(the_slurm_script_requeues_until_the_run_is_done) {
  const BellProject project;
  project.write("srun", "#!/bin/sh\nexec \"$@\"\n");
  project.write("scontrol", "#!/bin/sh\necho \"scontrol $*\"\n");
  const std::string job =
      R"(PATH=$PWD:$PATH SLURM_JOB_ID=7 "$GRAFT_SOURCE"/examples/cluster/sample.slurm p.toml)";
  ASSERT_EXITS(project.run("chmod +x srun scontrol; " + signalled(SIGUSR1, 3000) + job), 4,
               "scontrol requeue 7");
  const CommandResult last = project.run(job + " --grace 150 --resume");
  ASSERT_EXITS(last, 0, "Resumed");
  ck_assert(last.output.find("scontrol") == std::string::npos);
}
END_TEST

const std::string linear_problem = R"([model]
type = "linear"
green = [[1, 0], [0, 1], [1, 1]]
data = "data.txt"
sigma = 0.5
[[parameters]]
name = "slip"
count = 2
prior = { type = "normal", mean = 0, sd = 2 }
[sampler]
samples = 200
max_stages = 50
)";

START_TEST(a_changed_problem_is_refused_by_name) {
  const Scratch project;
  const auto resume_with = [&](const std::string &from, const std::string &to,
                               const std::string &flags = "") {
    std::string text = linear_problem;
    project.write("p.toml", text.replace(text.find(from), from.size(), to));
    return project.run(resume + flags);
  };
  project.write("data.txt", "1 2 3\n");
  project.write("same.csv", "1.0\r\n2e0\r\n3\r\n");
  project.write("other.txt", "1 2 3.001\n");
  ASSERT_EXITS(resume_with("", ""), 0, "Wrote");

  ASSERT_EXITS(resume_with("mean = 0, sd = 2 }", "sd = 2.0, mean = 0e0 } # wide"), 0, "finished");
  ASSERT_EXITS(resume_with("[model]\n", "\xEF\xBB\xBF\r\n  [model]\r\n"), 0, "finished");
  ASSERT_EXITS(resume_with("data.txt", "same.csv"), 0, "finished");
  ASSERT_EXITS(resume_with("samples = 200", "seed = 1", "--samples 200 --split dynamic"), 0,
               "finished");
  ASSERT_EXITS(resume_with("max_stages = 50", "max_steps = 3000"), 0, "finished");
  for (const auto &[from, to, named] : std::vector<std::array<const char *, 3>>{
           {"data.txt", "other.txt", "model.data has other values"},
           {"[1, 1]]", "[1, -1]]", "model.green has other values"},
           {"sigma = 0.5", "sigma = 0.1", "model.sigma was 0.5 and is now 0.1"},
           {"sd = 2", "sd = 3", "parameters[1].prior.sd was 2 and is now 3"},
           {"\"slip\"", "'rake'", R"(parameters[1].name was "slip" and is now "rake")"},
           {"samples = 200", "samples = 300", "samples was 200 and is now 300"},
           {"samples", "steps = 9\nsamples", "steps was adaptive and is now 9"},
           {"samples", "move = 'hmc'\nsamples", "move was auto and is now hmc"},
           {"samples", "replicates = 2\nsamples", "replicates was 1 and is now 2"},
           {"max_stages = 50", "max_stages = 49", "max_stages was 50 and is now 49"},
           {"samples", "max_steps = 9\nsamples", "max_steps was 2000 and is now 9"}})
    ASSERT_EXITS(resume_with(from, to), 2, named);
  const std::string odd_name = R"("a'''b\"\"\"é\\")";
  ASSERT_EXITS(resume_with("\"slip\"", odd_name, "--force"), 0, "Wrote");
  ASSERT_EXITS(resume_with("\"slip\"", odd_name), 0, "finished");
}
END_TEST

START_TEST(a_checkpoint_is_never_lost_or_misread) {
  const BellProject project;
  ASSERT_EXITS(project.run(signalled(SIGTERM, 3000) + sample), 4, "Stopped");
  const std::string bytes = project.read("p.nc.checkpoint");
  ASSERT_EXITS(project.run(sample), 2, "go on from it with --resume");
  ASSERT_EXITS(project.run(resume + "--force --seed 2"), 2, "seed was 1 and is now 2");
  ASSERT_EXITS(project.run("BELL_CENTRE=0.01 " + resume), 2,
               "the model gives a sample the log density");
  ASSERT_EXITS(project.run("BELL_AFTER=0 " + sample + "--force"), 1, "burst");
  ASSERT_EXITS(project.run("echo notes >p.nc; " + resume), 2, "expected a result");
  ck_assert(project.read("p.nc.checkpoint") == bytes && project.read("p.nc") == "notes\n");

  const auto flipped = [&](size_t at) {
    std::string copy = bytes;
    copy[at] ^= 3;
    return copy;
  };
  for (const auto &[damaged, message] : std::vector<std::pair<std::string, const char *>>{
           {"", "cut short"},
           {bytes.substr(0, bytes.size() - 8), "damaged or cut short"},
           {flipped(0), "expected a checkpoint"},
           {flipped(8), "format version is 0"},
           {flipped(30), "damaged"},
           {flipped(bytes.size() / 2), "damaged"}}) {
    project.write("q.nc.checkpoint", damaged);
    ASSERT_EXITS(project.run(resume + "-o q.nc"), 2, message);
  }
}
END_TEST

START_TEST(a_changed_plugin_is_refused_and_a_moved_or_noisy_one_is_not) {
  const BellProject project;
  ASSERT_EXITS(project.run(sample), 0, "Wrote");
  ASSERT_EXITS(project.run("BELL_CENTRE=0.01 " + resume), 2, "p.nc: cannot resume");
  ASSERT_EXITS(project.run(R"(cp "$GRAFT_BIN/../lib/test-bell.so" moved.so &&
                              sed -i s/test-bell/moved/ p.toml && )" +
                           resume),
               0, "finished");
  const std::string noisy = "BELL_NOISE=0.1 " + resume + "-o noisy.nc";
  ASSERT_EXITS(project.run(signalled(SIGTERM, 3000) + noisy), 4, "Stopped");
  ASSERT_EXITS(project.run(noisy), 0, "Resumed");
  // As a solver that starts from its last answer does.
  const std::string warm = "BELL_NOISE=1e-9 " + resume + "-o warm.nc";
  ASSERT_EXITS(project.run(signalled(SIGTERM, 3000) + warm), 4, "Stopped");
  ASSERT_EXITS(project.run("BELL_CENTRE=0.01 " + warm), 2, "cannot resume");
  ASSERT_EXITS(project.run(warm), 0, "Resumed");

  const WithLinePlugin line;
  ASSERT_EXITS(line.sample(varied_problem, "steps = 40", "max_steps = 1"), 3, "Wrote");
  ASSERT_EXITS(
      line.run("mv p.nc.limit.checkpoint p.nc.checkpoint; LINE_HAS_A_NEW_PRIOR=1 " + resume), 2,
      "p.nc.checkpoint: cannot resume, since the problem has changed: the model gives");
}
END_TEST

// Runs are stopped near the posterior, and early in the second replicate.
START_TEST(a_slight_change_in_a_model_is_refused) {
  using graft::detail::join;
  struct Change {
    std::string always, changed;
  };
  const BellProject project("replicates = 2\nsteps = 10");
  ASSERT_EXITS(project.run(sample + "-o unbroken.nc"), 0, "Wrote");
  const graft::io::StoredResult unbroken = project.result("unbroken.nc");
  double calls = 0;
  for (const graft::StageRecord &stage : unbroken.stages[0])
    calls += stage[GRAFT_STAGE_EVALUATIONS] * BellProject::samples;

  for (const double share : {0.95, 1.05})
    for (const auto &[always, changed] : {Change{"BELL_CONSTANT=1e9 ", "BELL_CENTRE=0.03 "},
                                          {"", "BELL_EDGE=0.08 "},
                                          {"BELL_NOISE=0.1 ", "BELL_CONSTANT=2 "},
                                          {"BELL_FAILURES=7 ", "BELL_CENTRE=0.01 "}}) {
      const std::string stop = signalled(SIGTERM, static_cast<int>(share * calls));
      ASSERT_EXITS(project.run(join(always, stop, sample, "--force")), 4, "Stopped");
      ASSERT_EXITS(project.run(join(always, changed, resume)), 2, "the model gives a sample");
      ASSERT_EXITS(project.run(join(always, signalled(SIGTERM, 2000), resume)), 4, "Resumed");
    }
}
END_TEST

START_TEST(a_file_that_appears_during_the_run_is_kept) {
  const BellProject project;
  ASSERT_EXITS(project.run(signalled(SIGSTOP, 3000) + sample + R"(&
      while kill -0 $! && ! grep -q stopped /proc/$!/status; do sleep 0.05; done
      echo notes >p.nc; kill -CONT $!; wait $!; echo status $?; graft summary p.nc.$!; cat p.nc)"),
               0, "p.nc: appeared during the run");
  ASSERT_CONTAINS(project.read(".output"), "status 2\nparameter");
  ck_assert(project.read("p.nc") == "notes\n");
}
END_TEST

// Each of the two pieces of advice must lead somewhere.
START_TEST(two_limits_may_be_raised_in_turn) {
  const BellProject project("max_steps = 2\nmax_stages = 2");
  ASSERT_EXITS(project.run(sample), 3, "raise max_stages");
  project.set("max_steps = 2");
  ASSERT_EXITS(project.run(resume + "--force --seed 2"), 2, "seed was 1 and is now 2");
  ASSERT_EXITS(project.run(resume + "--force"), 3, "raise max_steps");
  project.set("");
  ASSERT_EXITS(project.run(resume + "--force"), 0, "Resumed");
}
END_TEST

START_TEST(an_old_result_stays_until_the_forced_run_ends) {
  const BellProject project;
  ASSERT_EXITS(project.run(sample + "--seed 2"), 0, "Wrote");
  ASSERT_EXITS(project.run(signalled(SIGTERM, 3000) + sample + "--force"), 4, "Stopped");
  ck_assert_int_eq(project.result().seed, 2);
  ASSERT_EXITS(project.run(resume), 0, "Resumed");
  ck_assert_int_eq(project.result().seed, 1);
}
END_TEST

START_TEST(raised_limits_go_on_from_where_they_were_met) {
  for (const char *limit : {"max_stages = 2", "max_steps = 2"}) {
    const BellProject project(limit);
    ASSERT_EXITS(project.run(sample + "-o stopped.nc"), 3, "--resume --force goes on");
    ASSERT_EXITS(project.run("mv stopped.nc.limit.checkpoint q.nc.limit.checkpoint"), 0, "");
    ASSERT_EXITS(project.run(resume), 3, "not converged");
    ASSERT_EXITS(project.run(resume + "--force"), 3, "p.nc is finished");
    project.set("");
    ASSERT_EXITS(project.run(resume), 3, "add --force");
    ASSERT_EXITS(project.run(signalled(SIGTERM, 1) + resume + "--force"), 4, "Resumed");
    ASSERT_EXITS(project.run(resume), 0, "Resumed");
    ASSERT_EXITS(project.run(resume + "-o q.nc"), 0, "Resumed");
    ASSERT_EXITS(project.run(sample + "-o unbroken.nc"), 0, "Wrote");
    project.assert_same("p.nc", "unbroken.nc");
    project.assert_same("q.nc", "unbroken.nc");
    ASSERT_EXITS(project.run("echo [pq].*"), 0, "p.nc p.toml q.nc\n");
  }
}
END_TEST

START_TEST(a_limit_checkpoint_serves_when_there_is_no_other) {
  const BellProject project("max_steps = 2");
  ASSERT_EXITS(project.run(sample), 3, "not converged");
  ASSERT_EXITS(project.run("mv p.nc unbroken.nc; " + resume), 3, "Resumed");
  project.assert_same("p.nc", "unbroken.nc");
  ck_assert(project.has("p.nc.limit.checkpoint"));
}
END_TEST

START_TEST(a_finished_run_needs_no_limit_checkpoint) {
  const BellProject project("max_steps = 2");
  ASSERT_EXITS(project.run(sample), 3, "not converged");
  ASSERT_EXITS(project.run("truncate -s 1000 p.nc.limit.checkpoint; " + resume), 3, "is finished");
  project.set("max_steps = 500");
  ASSERT_EXITS(project.run(resume), 3, "add --force");
  ASSERT_EXITS(project.run(resume + "--force"), 2, "p.nc.limit.checkpoint: the checkpoint is dam");
  ASSERT_EXITS(project.run("rm p.nc.limit.checkpoint; " + resume + "--force"), 0, "Wrote");
  project.assert_right();
  project.set("max_steps = 600");
  ASSERT_EXITS(project.run(resume + "--force"), 0, "p.nc is finished");
}
END_TEST

START_TEST(an_output_that_is_a_link_is_followed) {
  const BellProject project;
  ASSERT_EXITS(project.run("mkdir big; ln -s big/q.nc p.nc; ln -s r.nc big/q.nc; " +
                           signalled(SIGTERM, 3000) + sample),
               4, "Wrote big/r.nc.checkpoint");
  ASSERT_EXITS(project.run(resume), 0, "Resumed");
  ASSERT_EXITS(project.run(sample + "--seed 2"), 2, "big/r.nc: exists");
  ASSERT_EXITS(project.run(sample + "--seed 2 --force && test -L p.nc"), 0, "Wrote big/r.nc");
  ck_assert_int_eq(project.result("big/r.nc").seed, 2);
  ASSERT_EXITS(project.run("ln -s o.nc o.nc; " + sample + "-o o.nc"), 2, "links form a loop");
}
END_TEST

START_TEST(a_lost_log_is_no_failure_but_a_lost_summary_is) {
  const Scratch project;
  project.write("p.toml", bell_problem(100, 200) + "max_stages = 1\nsteps = 1");
  ASSERT_EXITS(project.run(sample + ">/dev/full"), 3, "not converged");
  for (const std::string flag : {"", "--json"})
    ASSERT_EXITS(project.run("graft summary p.nc >/dev/full " + flag), 1, "cannot write to stand");
}
END_TEST

// The model would fail if it were called.
START_TEST(a_full_disk_is_found_before_the_work) {
  const BellProject project;
  ASSERT_EXITS(project.run(sample), 0, "Wrote");
  const std::string bytes = project.read("p.nc");
  ASSERT_EXITS(project.run("ulimit -f 40; BELL_AFTER=0 " + sample + "--force"), 2,
               "p.nc: cannot write: File too large");
  ASSERT_EXITS(project.run("mkdir q.nc.checkpoint.partial; " + sample + "-o q.nc"), 2,
               "q.nc.checkpoint: cannot write");
  ck_assert(project.read("p.nc") == bytes);
  ASSERT_EXITS(project.run("ulimit -f 40; " + resume + "; echo p.*"), 0, "finished\np.nc p.toml\n");
}
END_TEST

// The result fits in 3.6 MB, and two checkpoints of its predictions may not.
START_TEST(the_room_for_checkpoints_counts_the_data) {
  const Scratch project;
  const std::string green = "[[1, 0], [0, 1], [1, 1]]";
  std::string text = linear_problem + "replicates = 2";
  project.write("p.toml", text.replace(text.find(green), green.size(), "'green.txt'"));
  ASSERT_EXITS(project.run("yes 1 2 | head -20000 >green.txt; yes 3 | head -20000 >data.txt; "
                           "ulimit -f 7000; " +
                           sample),
               2, "p.nc.checkpoint: cannot write");
}
END_TEST

START_TEST(progress_is_rewritten_on_a_terminal_and_plain_in_a_log) {
  const BellProject project;
  const std::string slow = "BELL_SECONDS=2e-4 " + signalled(SIGTERM, 3500) + sample + "--force";
  const CommandResult terminal = project.run("script -qec '" + slow + "' /dev/null </dev/null");
  ASSERT_EXITS(terminal, 4, "\r  ... stage 1, beta");
  const CommandResult log = project.run(slow);
  ASSERT_EXITS(log, 4, "stage         beta");
  ck_assert(log.output.find_first_of("\r\033") == std::string::npos);
}
END_TEST

const Registration
    slurm({"slurm", on_cpu, {the_slurm_script_requeues_until_the_run_is_done}, needs_source});
const Registration
    resuming({"resume",
              on_both,
              {a_job_script_may_always_resume, a_run_killed_in_a_long_stage_loses_little}});
const Registration files(
    {"checkpoints",
     on_cpu,
     {a_step_that_outlasts_the_grace_is_given_up, a_changed_problem_is_refused_by_name,
      a_checkpoint_is_never_lost_or_misread, a_slight_change_in_a_model_is_refused,
      a_changed_plugin_is_refused_and_a_moved_or_noisy_one_is_not,
      a_file_that_appears_during_the_run_is_kept, two_limits_may_be_raised_in_turn,
      an_old_result_stays_until_the_forced_run_ends, raised_limits_go_on_from_where_they_were_met,
      a_limit_checkpoint_serves_when_there_is_no_other, a_finished_run_needs_no_limit_checkpoint,
      an_output_that_is_a_link_is_followed, a_lost_log_is_no_failure_but_a_lost_summary_is,
      a_full_disk_is_found_before_the_work, the_room_for_checkpoints_counts_the_data,
      progress_is_rewritten_on_a_terminal_and_plain_in_a_log}});

} // namespace
