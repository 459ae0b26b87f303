// The program and the C API under mpirun.
#include "io/result/varied_problem.hpp"

#include "cli/sample/bell_project.hpp"

using namespace test;

namespace {

size_t count(const std::string &text, const std::string &part) {
  size_t found = 0;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1))
    ++found;
  return found;
}

const std::string sample = " graft sample p.toml ";

// A job whose last rank alone has some variables set.
std::string with_last(const std::string &variables, const std::string &flags = "") {
  return mpirun(2) + sample + flags + " : -n 1 env " + variables + sample + flags;
}

START_TEST(one_two_and_three_ranks_give_the_posterior) {
  const BellProject project("replicates = 2");
  for (const int ranks : {1, 2, 3}) {
    const CommandResult outcome = project.run(mpirun(ranks) + sample + "--force");
    ASSERT_EXITS(outcome, 0, "Wrote p.nc");
    ck_assert_uint_eq(count(outcome.output, "Replicate 2 of 2"), 1);
    ck_assert_int_eq(project.result().ranks, ranks);
    project.assert_right();
  }
  const std::string core = "taskset -c $(taskset -cp $$ | sed 's/.*[ ,-]//')";
  ASSERT_EXITS(project.run(mpirun(3) + ' ' + core + sample + "-o one-core.nc"), 0, "Wrote");
  project.assert_same("p.nc", "one-core.nc");
}
END_TEST

// On a GPU, the last rank leaves it.
START_TEST(unequal_ranks_share_a_run) {
  const BellProject project("split = 'dynamic'");
  ASSERT_EXITS(project.run(with_last("GRAFT_DEVICE=cpu BELL_SECONDS=1e-4")), 0,
               "dynamic split over 3 ranks");
  project.assert_right();
}
END_TEST

START_TEST(an_error_on_one_rank_is_one_message) {
  const BellProject project;
  const auto assert_fails = [&](const std::string &command, int status, const char *message) {
    const CommandResult outcome = project.run(command);
    ASSERT_EXITS(outcome, status, message);
    ck_assert_uint_eq(count(outcome.output, "graft: "), 1);
    ck_assert(!project.has("p.nc") && !project.has("p.nc.partial"));
    std::filesystem::remove(project.path("p.nc.checkpoint")); // left if it ran for over a second
  };
  assert_fails(with_last("BELL_AFTER=2000"), 1,
               "graft: rank 2: the model failed: the bell has burst");
  assert_fails(with_last("BELL_AFTER=-1"), 2, "graft: rank 2: p.toml:1: the bell is cracked");
  assert_fails(with_last("GRAFT_DEVICE=gpu CUDA_VISIBLE_DEVICES="), 1, "GRAFT_DEVICE=cpu");
  assert_fails(with_last("") + "--seed 2", 2, "rank 0: seed was 1 and is now 2");
  assert_fails(with_last("") + "--help", 2, "--help is given to only some of the ranks");
  project.write("q.toml", project.read("p.toml") + "max_steps = 5000");
  assert_fails(mpirun(1) + sample + ": -n 1 graft sample q.toml", 2,
               "rank 0: max_steps was not given and is now 5000\n");
  assert_fails(mpirun(1) + " graft sample q.toml -o p.nc : -n 1" + sample, 2,
               "rank 0: max_steps was 5000 and is now not given\n");
  assert_fails(with_last("BELL_CENTRE=0.05"), 2,
               "not the same as on rank 0: the model gives a sample");
  assert_fails(mpirun(2) + sample + "-o missing/p.nc", 2, "missing/p.nc: cannot write");
}
END_TEST

START_TEST(a_signal_to_one_rank_stops_all_and_any_number_resume) {
  const BellProject project;
  ASSERT_EXITS(project.run(mpirun(3) + sample + "-o unbroken.nc"), 0, "Wrote");
  ASSERT_EXITS(project.run(with_last("BELL_SIGNAL=10 BELL_AFTER=2000")), 4, "Stopped");
  ASSERT_EXITS(project.run("for n in 1 2; do cp p.nc.checkpoint $n.nc.checkpoint; done && " +
                           mpirun(3) + sample + "--resume"),
               0, "Resumed in stage");
  project.assert_same("p.nc", "unbroken.nc");
  ASSERT_EXITS(project.run(mpirun(2) + sample + "--resume -o 2.nc"), 0, "Resumed in stage");
  ASSERT_EXITS(project.run(sample + "--resume -o 1.nc --device cpu"), 0, "Resumed in stage");
  project.assert_right("2.nc");
  project.assert_right("1.nc");
}
END_TEST

// The other ranks would take minutes over their first evaluations.
START_TEST(a_rank_that_gives_up_alone_says_so) {
  const BellProject project;
  ASSERT_EXITS(project.run("BELL_SECONDS=1 " +
                           with_last("BELL_SECONDS=0 BELL_SIGNAL=15 BELL_AFTER=1", "--grace 1")),
               4, "too long to wait for; repeat the command with --resume");
}
END_TEST

// The line's second point has x = 1, and all 400 samples are used.
START_TEST(the_ranks_share_the_predictions) {
  const WithLinePlugin project;
  project.write("p.toml", varied_problem);
  ASSERT_CONTAINS(project.run(mpirun(3) + sample).output, "Wrote");
  const graft::io::StoredResult result = graft::io::read_result(project.path("p.nc"));
  const Posterior found = describe(result);
  ASSERT_NEAR((result.fits[0].mean[1] + result.fits[0].mean[4]) / 2, found.mean[0] + found.mean[1],
              1e-12);
  ASSERT_EXITS(project.run(with_last("LINE_CANNOT_PREDICT=1", "-o dark.nc")), 1,
               "the future is dark");
  ck_assert(graft::io::read_result(project.path("dark.nc")).log_likelihood ==
            result.log_likelihood);
}
END_TEST

START_TEST(ranks_that_mpi_does_not_join_are_refused) {
  const BellProject project;
  const std::string stray = launch_settings + std::string("PMI_SIZE=2");
  ASSERT_EXITS(project.run(stray + sample), 2, "one of 2 ranks, but MPI does not join them");
  ASSERT_EXITS(project.run(stray + sample + "--no-mpi"), 0, "Wrote p.nc");
}
END_TEST

const std::string slurm_step =
    " SLURM_JOB_ID=7 SLURM_JOBID=7 SLURM_STEP_ID=0 SLURM_STEPID=0 SLURM_NODELIST=node "
    "SLURM_STEP_NUM_TASKS=4 SLURM_STEP_TASKS_PER_NODE=4 SLURM_PROCID=0 SLURM_LOCALID=0 "
    "SLURM_PTY_PORT=40000 ";

// Under --pty, Slurm's task leads a session, and its shell has job control.
START_TEST(what_is_typed_into_a_slurm_shell_runs_alone) {
  const BellProject project;
  const auto type = [&](const std::string &command) {
    project.write("typed", "set -m; export SLURM_TASK_PID=$$; " + command + "; exit");
    return project.run(launch_settings + slurm_step + "setsid -w bash typed");
  };
  for (const std::string plugin :
       {"", "PMI_RANK=0 PMI_SIZE=4", "PMIX_NAMESPACE=slurm.pmix.7.0 PMIX_RANK=0"}) {
    ASSERT_EXITS(type(plugin + sample + "--force"), 0, "Wrote p.nc");
    ck_assert_int_eq(project.result().ranks, 1);
    ASSERT_EXITS(type(plugin + " graft run --profile -- true"), 0, "graft run --profile: ");
  }
}
END_TEST

// They inherit its SLURM_PTY_PORT. MPI cannot join these, since no real srun is there.
START_TEST(the_tasks_of_an_srun_in_that_shell_are_ranks) {
  const BellProject project;
  project.write("task", "export SLURM_TASK_PID=$$; exec" + sample);
  ASSERT_EXITS(project.run(launch_settings + slurm_step + "setsid -w sh task"), 2,
               "one of 4 ranks, but MPI does not join them");
}
END_TEST

START_TEST(a_launcher_need_not_tell_the_number_of_ranks) {
  const BellProject project;
  const std::string silent = " env -u OMPI_COMM_WORLD_SIZE -u OMPI_COMM_WORLD_LOCAL_RANK "
                             "-u OMPI_COMM_WORLD_LOCAL_SIZE";
  ASSERT_EXITS(project.run(mpirun(2) + silent + sample), 0, "Wrote p.nc");
  ck_assert_int_eq(project.result().ranks, 2);
  const std::string stray = launch_settings + std::string("PALS_RANKID=0 PALS_LOCAL_SIZE=2");
  ASSERT_EXITS(project.run(stray + sample), 2, "one of several ranks, but MPI does not join them");
  ASSERT_EXITS(project.run(stray + " graft run --verify -o report -- true"), 2, "set PMI_SIZE");
}
END_TEST

START_TEST(the_c_api_runs_on_the_callers_communicators) {
  const BellProject project;
  const CommandResult outcome = project.run(mpirun(3) + " test-mpi p.toml p.nc");
  ASSERT_EXITS(outcome, 0, "2 ranks, 1000 samples here: mean 1.0, sd 0.5, log evidence -2\n");
  ASSERT_CONTAINS(outcome.output,
                  "1 ranks, 2001 samples here: mean 2.0, sd 0.5, log evidence -2\n");
  ASSERT_CONTAINS(outcome.output, "5 of 16 runs here: variance 15.000000000\n");
  ASSERT_CONTAINS(outcome.output, "half of the next entry is 1.5\n");
  ASSERT_CONTAINS(outcome.output, "x = 1, 2, 3\n");
  ck_assert_int_eq(project.result().ranks, 3);
  project.assert_right();
}
END_TEST

const Registration group(
    {"mpi",
     on_both,
     {one_two_and_three_ranks_give_the_posterior, unequal_ranks_share_a_run,
      an_error_on_one_rank_is_one_message, a_signal_to_one_rank_stops_all_and_any_number_resume,
      a_rank_that_gives_up_alone_says_so, the_ranks_share_the_predictions,
      ranks_that_mpi_does_not_join_are_refused, the_c_api_runs_on_the_callers_communicators},
     needs_mpi});
const Registration launchers({"launchers",
                              on_cpu,
                              {what_is_typed_into_a_slurm_shell_runs_alone,
                               the_tasks_of_an_srun_in_that_shell_are_ranks,
                               a_launcher_need_not_tell_the_number_of_ranks},
                              needs_mpi});

} // namespace
