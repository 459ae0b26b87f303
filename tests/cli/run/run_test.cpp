// graft run, on programs that know nothing of Graft.
#include "cli/run/old_code.hpp"

#include <csignal>

#include "support/harness.hpp"

using namespace test;

namespace {

// Other bits show that a call was served. Up to 640 rows, a build without FMA may give GSL's own.
START_TEST(large_calls_are_served_and_small_ones_untouched) {
  const Scratch scratch;
  for (const std::string &program : shared_programs) {
    const CommandResult plain = scratch.run(program + " solve 650");
    const CommandResult served = scratch.run("graft run -- " + program + " solve 650 libraries 0");
    ASSERT_EXITS(served, 0, line_of(plain, "solve") + '\n');
    ASSERT_CONTAINS(served.output, "/libgraft.so");
    ck_assert(line_of(served, "bits") != line_of(plain, "bits"));
    ck_assert(served.output.find("errno") == std::string::npos);

    const CommandResult small = scratch.run("graft run -- " + program + " solve 31 libraries 0");
    ASSERT_EXITS(small, 0, scratch.run(program + " solve 31").output);
    ck_assert(small.output.find("/libgraft.so") == std::string::npos);
  }
  ASSERT_EXITS(scratch.run("graft run --min-size 4 -- test-old-code solve 4 libraries 0"), 0,
               "/libgraft.so");
  ASSERT_EXITS(scratch.run("GRAFT_GSL_MIN_SIZE=651 graft run -- test-old-code solve 650"), 0,
               scratch.run("test-old-code solve 650").output);
}
END_TEST

// With the same bits, also once Graft and its BLAS are loaded.
START_TEST(gsls_own_calls_stay_in_gsl) {
  const Scratch scratch;
  for (const std::string &program : shared_programs) {
    const std::string plain = scratch.run(program + " unserved 150").output;
    ASSERT_EXITS(scratch.run("graft run -- " + program + " solve 100 unserved 150"), 0, plain);
    const CommandResult alone =
        scratch.run("graft run -- " + program + " unserved 150 libraries 0");
    ASSERT_EXITS(alone, 0, plain);
    ck_assert(alone.output.find("/libgraft.so") == std::string::npos);
  }
}
END_TEST

START_TEST(eigenvectors_keep_their_bits) {
  const Scratch scratch;
  const CommandResult seen = scratch.run("graft run -- test-old-code eigenvectors 64 libraries 0");
  ASSERT_EXITS(seen, 0, scratch.run("test-old-code eigenvectors 64").output);
  ck_assert(seen.output.find("/libgraft.so") == std::string::npos);
}
END_TEST

START_TEST(the_programs_handler_gets_gsls_own_error) {
  const Scratch scratch;
  const CommandResult plain = scratch.run("test-old-code recover 100");
  ASSERT_CONTAINS(plain.output, "handler: matrix is not positive definite");
  ASSERT_EXITS(scratch.run("graft run -- test-old-code recover 100 solve 100"), 0,
               plain.output + scratch.run("graft run -- test-old-code solve 100").output);
  ASSERT_EXITS(scratch.run("ulimit -c 0; graft run -- test-old-code fail 100; exit"), 128 + SIGABRT,
               "Default GSL error handler");
}
END_TEST

// A sanitizer is an allocator of the program's own, so it leaves all to GSL.
START_TEST(a_blas_of_the_programs_own_is_not_called) {
  const Scratch scratch;
  const CommandResult beside = scratch.run(
      R"(graft run -- sh -c 'LD_PRELOAD=$LD_PRELOAD:$GRAFT_BIN/../lib/test-foreign-blas.so test-old-code solve 200 libraries 0')");
  ASSERT_EXITS(beside, 0, line_of(scratch.run("test-old-code solve 200"), "solve") + '\n');
  ASSERT_CONTAINS(beside.output, beside.output.find("/libasan") == std::string::npos
                                     ? "/libgraft.so"
                                     : "an allocator of its own");
}
END_TEST

START_TEST(too_little_stack_or_address_space_leaves_calls_to_gsl) {
  const Scratch scratch;
  const std::string plain = scratch.run("test-old-code solve 300").output;
  for (const auto &[actions, cause] :
       {std::pair("stack 300", "512 KiB of stack"), {"limit 1200 solve 300", "ulimit -v"}}) {
    const CommandResult cramped =
        scratch.run(std::string("timeout 60 graft run -- test-old-code ") + actions);
    ASSERT_EXITS(cramped, 0, plain);
    ASSERT_CONTAINS(cramped.output, cause);
  }
}
END_TEST

START_TEST(the_shim_links_only_the_c_library_and_graft_calls_none_of_it) {
  const Scratch scratch;
  const CommandResult needed =
      scratch.run(R"(readelf -d "$GRAFT_BIN/../lib/libgraft_gsl.so" | grep NEEDED >needed;
    grep -c libc.so needed; ! grep -Ev '\[(libc|libdl|libpthread|ld-linux.*)\.so' needed)");
  ASSERT_EXITS(needed, 0, "1\n");
  const CommandResult names = scratch.run(
      R"(cd "$GRAFT_BIN/../lib"; nm -D --defined-only libgraft_gsl.so | cut -d' ' -f3 >"$GRAFT_SCRATCH/served";
    wc -l <"$GRAFT_SCRATCH/served"; ! nm -Du libgraft*.so | grep -wFf "$GRAFT_SCRATCH/served")");
  ASSERT_EXITS(names, 0, "22\n");
}
END_TEST

START_TEST(arguments_input_and_exit_status_pass) {
  const Scratch scratch;
  for (const std::string run : {"graft run", "graft run --profile", "graft run --verify"}) {
    ASSERT_EXITS(scratch.run(run + R"( -- printf '<%s>' '' 'a b' -- --help '[1,2]' '$x' info ++)"),
                 0, "<><a b><--><--help><[1,2]><$x><info><++>");
    ASSERT_EXITS(scratch.run("echo typed | " + run + " -- cat 2>/dev/null"), 0, "typed\n");
    ASSERT_EXITS(scratch.run(run + " -- test-old-code solve 40 exit 57"), 57, "solve");
    ASSERT_EXITS(scratch.run(run + " -- ./absent"), 127, "cannot run ./absent: No such file");
    ASSERT_EXITS(scratch.run("touch text; " + run + " -- ./text"), 126, "Permission denied");
    ASSERT_EXITS(
        scratch.run("LD_PRELOAD=$LD_PRELOAD:libm.so.6 ASAN_OPTIONS=verify_asan_link_order=0 " +
                    run + " -- printenv LD_PRELOAD"),
        0, "libm.so.6:/");
  }
}
END_TEST

// To graft alone, and to its whole process group.
START_TEST(a_signal_arrives_once_however_it_is_sent) {
  const Scratch scratch;
  const auto start = [](const std::string &run, const char *actions) {
    return "rm -f log; setsid " + run + " -- test-old-code " + actions +
           " signals 0 >log 2>&1 & until grep -qs ready log; do sleep 0.02; done; ";
  };
  for (const std::string run : {"graft run", "graft run --profile"}) {
    ASSERT_EXITS(scratch.run(start(run, "") + "kill -USR1 $!; wait $!; cat log"), 0, "caught 1\n");
    for (const char *actions : {"", "group 0"})
      ASSERT_EXITS(scratch.run(start(run, actions) + "kill -USR1 -$!; wait $!; cat log"), 0,
                   "caught 1\n");
    // In the foreground, since the shell is silent about a job that dies before it is waited for.
    ASSERT_EXITS(scratch.run("rm -f log; (until grep -qs ready log; do sleep 0.02; done; "
                             "kill -TERM $(cat pid)) & sh -c 'echo $$ >pid; exec setsid " +
                             run + " -- test-old-code signals 0 >log 2>&1'; exit $?"),
                 128 + SIGTERM, "Terminated");
    ASSERT_EXITS(scratch.run("trap '' HUP; " + run + " -- sh -c 'kill -HUP $$; echo alive'"), 0,
                 "alive");
  }
}
END_TEST

START_TEST(bad_usage_is_refused_before_the_program_starts) {
  const Scratch scratch;
  scratch.write("input.dat", "kept");
  for (const auto &[arguments, cause] :
       {std::pair("", "must follow --"),
        {"touch ran", "must follow --"},
        {"--profile --", "must follow --"},
        {"--profile --verify -- touch ran", "excludes"},
        {"--json -- touch ran", "need --profile or --verify"},
        {"--min-size 0 -- touch ran", "from 1 to"},
        {"--device tpu -- touch ran", "expected auto, cpu or gpu"},
        {"--profile -o absent/report -- touch ran", "cannot write there"},
        {"--profile -o input.dat -- touch ran input.dat", "is an input"}})
    ASSERT_EXITS(scratch.run(std::string("graft run ") + arguments), 2, cause);
  ASSERT_EXITS(scratch.run("GRAFT_GSL_MIN_SIZE=big graft run -- touch ran"), 2, "\"big\"");
  ASSERT_EXITS(scratch.run("GRAFT_DEVICE=tpu graft run --profile -- touch ran"), 2, "\"tpu\"");
  const CommandResult missing =
      scratch.run("CUDA_VISIBLE_DEVICES= graft run --device gpu -- touch ran");
  ASSERT_EXITS(missing, 1, "GRAFT_DEVICE=cpu");
  ck_assert_uint_eq(count(missing.output, "graft: "), 1); // the library itself is quiet
  ASSERT_EXITS(scratch.run("test ! -e ran && cat input.dat"), 0, "kept");
}
END_TEST

START_TEST(a_static_gsl_is_noticed) {
  const Scratch scratch;
  const CommandResult warned = scratch.run("graft run -- env test-old-code-static solve 100");
  ASSERT_EXITS(warned, 0, "test-old-code-static links GSL statically");
  ASSERT_CONTAINS(warned.output, "pkg-config --libs graft-gsl");
  ASSERT_CONTAINS(warned.output, scratch.run("test-old-code-static solve 100").output);
  ck_assert(scratch.run("graft run -- test-old-code-relinked solve 100").output.find("graft:") ==
            std::string::npos);
}
END_TEST

// solve also calls gsl_linalg_LU_lndet, which lies in one object of libgsl.a with served routines.
START_TEST(a_relinked_program_is_served_without_graft_run) {
  const Scratch scratch;
  const auto plain = [&](const std::string &actions) {
    return scratch.run("test-old-code-static " + actions);
  };
  const CommandResult served = scratch.run("test-old-code-relinked recover 100 solve 650");
  ASSERT_EXITS(served, 0, plain("recover 100").output);
  ASSERT_CONTAINS(served.output, line_of(plain("solve 650"), "solve") + '\n');
  ck_assert(line_of(served, "bits of solve") != line_of(plain("solve 650"), "bits of solve"));
  ASSERT_EXITS(scratch.run("test-old-code-relinked-1 solve 650"), 0,
               line_of(served, "bits of solve"));
  const CommandResult small = scratch.run("test-old-code-relinked solve 31 libraries 0");
  ASSERT_EXITS(small, 0, plain("solve 31").output);
  ck_assert(small.output.find("/libgraft") == std::string::npos);
  ASSERT_EXITS(scratch.run("test-old-code-relinked eigenvectors 64"), 0,
               plain("eigenvectors 64").output);

  const CommandResult without =
      scratch.run("CUDA_VISIBLE_DEVICES= GRAFT_DEVICE=gpu test-old-code-relinked solve 650");
  ASSERT_EXITS(without, 0, plain("solve 650").output);
  ASSERT_CONTAINS(without.output, "gsl_linalg_LU_decomp is left to GSL");
  ASSERT_CONTAINS(without.output, "GRAFT_DEVICE=cpu");
}
END_TEST

START_TEST(a_program_of_another_release_uses_its_own_gsl_and_is_told_once) {
  const Scratch scratch;
  const std::string actions = " solve 650 solve 100 >out";
  scratch.run("test-old-code-static" + actions);
  const std::string plain = scratch.read("out");
  for (const char *run :
       {"", "graft run -- ", "graft run --profile -- ", "graft run --verify -- "}) {
    const CommandResult told = scratch.run(run + ("test-old-code-other-release" + actions));
    ASSERT_EXITS(told, 0, "another release of Graft; relink it");
    ck_assert_msg(count(told.output, "\n") == 1, "%s", told.output.c_str());
    ck_assert(scratch.read("out") == plain);
  }
}
END_TEST

const Registration served({"run",
                           on_both,
                           {large_calls_are_served_and_small_ones_untouched,
                            gsls_own_calls_stay_in_gsl, eigenvectors_keep_their_bits,
                            the_programs_handler_gets_gsls_own_error,
                            a_blas_of_the_programs_own_is_not_called,
                            too_little_stack_or_address_space_leaves_calls_to_gsl},
                           needs_shared_gsl});
const Registration passing({"run-process",
                            on_cpu,
                            {the_shim_links_only_the_c_library_and_graft_calls_none_of_it,
                             arguments_input_and_exit_status_pass,
                             a_signal_arrives_once_however_it_is_sent,
                             bad_usage_is_refused_before_the_program_starts},
                            needs_shared_gsl});
const Registration relinked({"run-relinked",
                             on_both,
                             {a_static_gsl_is_noticed,
                              a_relinked_program_is_served_without_graft_run,
                              a_program_of_another_release_uses_its_own_gsl_and_is_told_once},
                             needs_static_gsl});

} // namespace
