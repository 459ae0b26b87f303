// graft run --profile and --verify, alone and on ranks.
#include "cli/run/old_code.hpp"

#include <graft/error.hpp>

#include <csignal>

#include "support/harness.hpp"

using namespace test;
using graft::detail::join;

namespace {

// The first in a JSON document.
double figure(const std::string &json, const std::string &key) {
  const size_t at = json.find('"' + key + '"');
  ck_assert_msg(at != std::string::npos, "%s lacks %s", json.c_str(), key.c_str());
  return std::stod(json.substr(json.find(':', at) + 1));
}

// Only the program's own calls count, also after its handler has left GSL by longjmp.
void assert_observed(const std::string &program, const std::string &untouched) {
  const Scratch scratch;
  const std::string actions = " solve 8 recover 90 solve 100 solve 60";
  for (const std::string mode : {"--profile", "--verify"}) {
    const CommandResult seen = scratch.run(join("graft run ", mode, " -- ", program, actions));
    ASSERT_EXITS(seen, 0, scratch.run(untouched + actions).output);
    const std::string rest = mode == "--verify" ? " 3 8 to 100 2 " : " 3 8 to 100 ";
    ASSERT_CONTAINS(line_of(seen, "gsl_linalg_LU_decomp"), "decomp" + rest);
    ASSERT_CONTAINS(line_of(seen, "gsl_linalg_LU_solve"), "solve" + rest);
    ck_assert_msg(count(seen.output, "gsl_blas") + count(seen.output, "svx") == 0, "%s",
                  seen.output.c_str());
  }
}

START_TEST(both_modes_leave_gsls_bits_and_list_the_calls) {
  for (const std::string &program : shared_programs)
    assert_observed(program, program);
  assert_observed("test-old-code-relinked-shared", "test-old-code");
}
END_TEST

START_TEST(a_relinked_program_is_observed_too) {
  assert_observed("test-old-code-relinked", "test-old-code-static");
}
END_TEST

START_TEST(a_profile_loads_nothing_and_says_when_there_is_no_gain) {
  const Scratch scratch;
  const CommandResult seen =
      scratch.run("graft run --profile -- test-old-code solve 100 libraries 0");
  ASSERT_EXITS(seen, 0, "to start Graft");
  ck_assert(seen.output.find("/libgraft.so") == std::string::npos);
  ASSERT_EXITS(scratch.run("graft run --profile -- test-old-code solve 8"), 0,
               "under graft run: none.");
  const CommandResult idle = scratch.run("graft run --profile -- test-old-code unserved 100");
  ASSERT_EXITS(idle, 0, "made none of the GSL calls");
  ASSERT_CONTAINS(idle.output, "under graft run: none.");
}
END_TEST

// Whatever the times are, the gain follows from them.
START_TEST(the_estimate_adds_up) {
  const Scratch scratch;
  ASSERT_EXITS(scratch.run("graft run --profile --json -o report.json -- test-old-code solve 600"),
               0, "solve");
  const std::string json = scratch.read("report.json");
  const std::string rest = json.substr(json.rfind(']'));
  double left = figure(rest, "seconds") + figure(rest, "start_seconds");
  for (size_t at = json.find("\"calls\""); at != std::string::npos;
       at = json.find("\"calls\"", at + 1)) {
    const std::string entry = json.substr(at);
    ck_assert(figure(entry, "calls") == 1 && figure(entry, "estimated_seconds") > 0);
    ASSERT_NEAR(figure(entry, "share"), figure(entry, "seconds") / figure(rest, "seconds"), 1e-12);
    left += figure(entry, "estimated_seconds") - figure(entry, "seconds");
  }
  ASSERT_NEAR(figure(json, "estimated_gain"), figure(rest, "seconds") / left, 1e-9);
  ck_assert(count(json, "\"calls\"") == 2 && figure(json, "format_version") == 1);
  ck_assert(figure(json, "estimated_seconds") != figure(json, "seconds"));
}
END_TEST

START_TEST(differences_and_residuals_are_of_rounding) {
  const Scratch scratch;
  const CommandResult seen =
      scratch.run("graft run --verify --json -- test-old-code solve 650 >/dev/null");
  for (const char *key : {"difference", "residual", "gsl_residual"})
    ck_assert_msg(figure(seen.output, key) > 0 && figure(seen.output, key) < 1e-13, "%s",
                  seen.output.c_str());
  ck_assert(figure(seen.output, "compared") == 1 && figure(seen.output, "disputed") == 0);
}
END_TEST

START_TEST(the_report_says_whether_the_answers_would_change) {
  const auto verify = [](const char *rest) {
    return Scratch().run(join("graft run --verify ", rest));
  };
  ASSERT_EXITS(verify("-- test-old-code solve 60"), 0,
               "would not change, but for rounding of up to");
  ASSERT_EXITS(verify("-- test-old-code eigenvectors 60"), 0, "would not change, since");
  const CommandResult changed = verify("-- test-old-code cancel 60");
  ASSERT_EXITS(changed, 0, "The answers would change");
  ASSERT_CONTAINS(changed.output, "gsl_blas_dgemm gives other signs in 1 of 2 calls");
  const CommandResult json = verify("--json -- test-old-code cancel 60");
  ASSERT_EXITS(json, 0, "\"answers_change\" : true");
  ck_assert(figure(json.output, "other_signs") == 1);
}
END_TEST

// The first release's file starts with the word 1.
START_TEST(counts_of_another_release_are_not_read) {
  const Scratch scratch;
  scratch.write("counts", std::string("\1\0\0\0\0\0\0\0", 8) + std::string(200000, '\1'));
  const CommandResult seen =
      scratch.run("mkdir tmp; TMPDIR=tmp graft run --verify -- sh -c 'cp counts $GRAFT_GSL_VERIFY; "
                  "test-old-code solve 40 exit 7'; status=$?; rmdir tmp && exit $status");
  ASSERT_EXITS(seen, 7, "there is no report: the program was linked with another release");
  ck_assert_uint_eq(count(seen.output, "gsl_linalg"), 0);
}
END_TEST

START_TEST(threads_children_and_a_crash_lose_no_call) {
  const Scratch scratch;
  const CommandResult seen =
      scratch.run("ulimit -c 0; mkdir tmp; TMPDIR=tmp graft run --profile -- sh -c "
                  "'cd /; test-old-code solve 9; exec test-old-code solve 9 threads 9 child 9 "
                  "threads 9 fail 9';"
                  "status=$?; rmdir tmp && exit $status");
  ASSERT_EXITS(seen, 128 + SIGABRT, "graft run --profile");
  ASSERT_CONTAINS(line_of(seen, "gsl_linalg_LU_decomp"), "decomp 9 9 ");
}
END_TEST

START_TEST(threads_that_share_a_core_take_no_more_than_the_whole) {
  for (const char *action : {"threads 500", "products 16"}) {
    const CommandResult seen =
        Scratch().run(join("graft run --profile --json -- taskset -c $(taskset -pc $$ | "
                           "grep -o '[0-9]*$') test-old-code ",
                           action, " >/dev/null"));
    ck_assert_msg(figure(seen.output, "share") > 0 && figure(seen.output, "share") <= 1, "%s",
                  seen.output.c_str());
  }
}
END_TEST

START_TEST(threads_whose_calls_overlap_are_told_apart) {
  ASSERT_EXITS(Scratch().run("graft run --profile -- test-old-code overlap 9"), 0,
               "summed over threads");
}
END_TEST

START_TEST(ranks_give_one_report) {
  const Scratch scratch;
  const std::string program = " test-old-code solve 40 solve 50";
  for (const std::string mode : {" --profile --", " --verify --"})
    for (const std::string &command :
         {join(mpirun(3), " graft run", mode, program),
          join(launch_settings, "timeout 300 graft run", mode, R"( "$MPIRUN" -n 3)", program)}) {
      const CommandResult seen = scratch.run(command + " && ls");
      ASSERT_EXITS(seen, 0, "on 3 ranks");
      ck_assert_uint_eq(count(seen.output, "gsl_linalg_LU_decomp"), 1);
      ASSERT_CONTAINS(line_of(seen, "gsl_linalg_LU_decomp"), "decomp 6 40 to 50 ");
      ck_assert(seen.output.find("graft-run-") == std::string::npos);
    }
  ASSERT_EXITS(scratch.run(mpirun(2) + " graft run --profile --" + program + " exit 5"), 5,
               "on 2 ranks");
  const CommandResult foreign =
      scratch.run(mpirun(2) + " graft run --profile -- sh -c 'echo 1 >$GRAFT_GSL_PROFILE/f' && ls");
  ck_assert(count(foreign.output, "relink it") == 1 && count(foreign.output, "graft-run-") == 0);
  const CommandResult apart = scratch.run(mpirun(2) + " graft run --no-mpi --verify --" + program);
  ck_assert(count(apart.output, "gsl_linalg_LU_decomp") == 2 && count(apart.output, "ranks") == 0);
}
END_TEST

START_TEST(each_step_of_the_example_port_gives_the_same_answer) {
  const Scratch scratch;
  const std::string problem = " 7 48";
  const CommandResult old = scratch.run(mpirun(1) + " slab" + problem);
  ASSERT_EXITS(old, 0, "of the light gets through");
  const std::string answer = line_of(old, "0.");
  for (const char *step :
       {" slab", " graft run --profile -- slab", " graft run --verify -- slab",
        " graft run -- slab", " slab-relinked", " slab-wrappers", " slab-batches"})
    ASSERT_EXITS(scratch.run(mpirun(2) + step + problem), 0, answer);
  const size_t iterations = std::stoul(answer.substr(answer.find("after") + 5));
  const CommandResult seen =
      scratch.run(mpirun(2) + " graft run --verify -- slab-relinked" + problem);
  const std::string calls = ' ' + std::to_string(7 * iterations);
  ASSERT_CONTAINS(line_of(seen, "gsl_linalg_LU_solve"), calls + " 48" + calls + ' ');
}
END_TEST

const char *needs_mpi_and_shared_gsl() {
  return needs_mpi() != nullptr ? needs_mpi() : needs_shared_gsl();
}

const Registration reports(
    {"run-reports",
     on_both,
     {both_modes_leave_gsls_bits_and_list_the_calls,
      a_profile_loads_nothing_and_says_when_there_is_no_gain, the_estimate_adds_up,
      differences_and_residuals_are_of_rounding, the_report_says_whether_the_answers_would_change,
      counts_of_another_release_are_not_read, threads_children_and_a_crash_lose_no_call,
      threads_whose_calls_overlap_are_told_apart,
      threads_that_share_a_core_take_no_more_than_the_whole},
     needs_shared_gsl});
const Registration relinked(
    {"run-reports-relinked", on_cpu, {a_relinked_program_is_observed_too}, needs_static_gsl});
const Registration ranks({"run-ranks", on_cpu, {ranks_give_one_report}, needs_mpi_and_shared_gsl});
const Registration
    example({"porting", on_both, {each_step_of_the_example_port_gives_the_same_answer}, needs_mpi});

} // namespace
