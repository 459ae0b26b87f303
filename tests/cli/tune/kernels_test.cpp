// graft tune kernels: its file and the command.
#include "api/tune/kernel_tuning.hpp"
#include "support/shell.hpp"

#include "support/harness.hpp"

using namespace test;
using namespace graft;

namespace {

std::string text_of(const KernelTuning &values) { return format_kernel_tuning(values, 90); }

std::string replaced(std::string text, const std::string &old, const std::string &with) {
  return text.replace(text.find(old), old.size(), with);
}

KernelTuning unusual() {
  KernelTuning values = built_in_tuning();
  values.for_float.symv = {64, 2};
  values.for_double.bsr.back() = {128, 2};
  return values;
}

START_TEST(what_is_stored_is_read_back) {
  const Scratch scratch;
  scratch.write("file", "\xEF\xBB\xBF" + replaced(text_of(unusual()), "symv_float = 64 2\n",
                                                  "\r\n symv_float=64\t2 # mine\r\n"));
  const LoadedTuning loaded = load_kernel_tuning(scratch.path("file"), 90);
  ASSERT_CONTAINS(loaded.origin, "kernels: from ");
  ck_assert(text_of(loaded.values) == text_of(unusual()));
  ck_assert((loaded.values.for_double.for_block(64) == Launch{128, 2} &&
             loaded.values.for_double.for_block(256) == Launch{128, 2}));
}
END_TEST

START_TEST(a_stale_or_damaged_file_is_ignored_with_the_reason) {
  const Scratch scratch;
  const std::string sound = text_of(unusual());
  for (const auto &[text, reason] :
       {std::pair{replaced(sound, "kernels_version = 1", "kernels_version = 7"), "it is stale"},
        {replaced(sound, "format_version = 1", "format_version = 2"), "format_version is 2"},
        {replaced(sound, "= 90", "= 80"), "it is for sm_80, and the GPU is sm_90 (line 4)"},
        {replaced(sound, "= 64 2", "= 65 2"), "symv_float is 65 2"},
        {replaced(sound, "= 64 2", "= 64 x"), "symv_float has \"x\""},
        {sound.substr(0, sound.size() - 3), "bsr_double_127 needs two values"},
        {sound + "more = 1\n", "\"more\" is not a key"},
        {std::string(100, '\0'), "it is not text in UTF-8"}}) {
    scratch.write("file", text);
    const LoadedTuning loaded = load_kernel_tuning(scratch.path("file"), 90);
    ASSERT_CONTAINS(loaded.origin, std::string("file is ignored: ") + reason);
    ck_assert(text_of(loaded.values) == text_of(built_in_tuning()));
  }
  ASSERT_EXITS(scratch.run("graft tune kernels"), 2, "nothing to tune");
}
END_TEST

START_TEST(a_version_1_file_of_launches_opens) {
  const Scratch scratch;
  ASSERT_EXITS(scratch.run(R"(cp "$GRAFT_SOURCE"/tests/fixtures/v1/kernels.txt .)"), 0, "");
  const LoadedTuning loaded = load_kernel_tuning(scratch.path("kernels.txt"), 90);
  ASSERT_CONTAINS(loaded.origin, "kernels: from ");
  ck_assert((loaded.values.for_double.for_block(4) == Launch{512, 1}));
}
END_TEST

START_TEST(the_launches_are_measured_stored_and_shown) {
  const Scratch scratch;
  const auto run = [&](const std::string &command) {
    return scratch.run("export GRAFT_TUNING_DIR=t; " + command);
  };
  ASSERT_EXITS(run("graft info"), 0, "kernels: built in");
  ASSERT_EXITS(run("graft tune kernels"), 0, "Stored in t/kernels_sm_");
  ASSERT_EXITS(run("graft info"), 0, "kernels: from t/kernels_sm_");
  ASSERT_EXITS(run("sed -i /^symv_double/d t/*; graft info"), 0,
               "is ignored: symv_double is missing");
}
END_TEST

const Registration
    file({"tune-kernels",
          on_cpu,
          {what_is_stored_is_read_back, a_stale_or_damaged_file_is_ignored_with_the_reason}});
const Registration
    fixture({"tune-kernels", on_cpu, {a_version_1_file_of_launches_opens}, needs_source});
const Registration
    measuring({"tune-kernels", on_gpu, {the_launches_are_measured_stored_and_shown}});

} // namespace
