// graft tune dense: its search, its file and the command.
#include "api/device.hpp"
#include "api/tune/crossover_search.hpp"
#include "api/tune/tuning_path.hpp"
#include "support/shell.hpp"

#include <cstdlib>
#include <filesystem>
#include <locale>
#include <map>

#include "api/tune/kernel_tuning.hpp"
#include "support/harness.hpp"

using namespace test;
using namespace graft;

namespace {

// The CPU's time is cubic, and the GPU's is fixed.
DeviceSeconds meeting_at(double crossover, size_t n) {
  return {1e-4 * std::pow(static_cast<double>(n) / crossover, 3), 1e-4};
}

START_TEST(the_search_finds_where_the_times_meet_and_stops) {
  for (const size_t crossover : {17, 100, 128, 300, 1000, 4000}) {
    size_t largest = 0;
    const auto time = [&](size_t n) {
      largest = n;
      return meeting_at(static_cast<double>(crossover), n);
    };
    ck_assert_uint_eq(find_crossover(16, 4096, time), crossover);
    ck_assert_uint_le(largest, std::min<size_t>(2 * crossover, 4096));
  }
  ck_assert_uint_eq(find_crossover(16, 4096, [](size_t n) { return meeting_at(2, n); }), 16);
}
END_TEST

START_TEST(one_stall_of_the_cpu_is_no_crossover) {
  for (const size_t stalled : {16, 48, 192}) {
    const auto time = [&](size_t n) {
      return n == stalled ? DeviceSeconds{1, 1e-4} : meeting_at(300, n);
    };
    ck_assert_uint_eq(find_crossover(16, 4096, time), 300);
  }
}
END_TEST

START_TEST(a_gpu_may_never_win) {
  ck_assert_uint_eq(find_crossover(4, 256, [](size_t n) { return meeting_at(300, n); }),
                    Crossover::never);
  double spent = 0;
  const auto time = [&](size_t n) {
    const double cpu = meeting_at(100, n).cpu;
    spent += 3 * cpu;
    return DeviceSeconds{cpu, 2 * cpu};
  };
  ck_assert_uint_eq(find_crossover(16, 4096, time), Crossover::never);
  ck_assert_double_lt(spent, 1);
}
END_TEST

constexpr Crossovers example{48, {301, 1450}, {140, 610}, {21, Crossover::never}, {9, 77}};

LoadedCrossovers loading(const std::string &bytes) {
  const Scratch scratch;
  scratch.write("dense.txt", bytes);
  return load_crossovers(scratch.path("dense.txt"));
}

std::string edited(const std::string &from, const std::string &to) {
  std::string text = format_crossovers(example);
  return text.replace(text.find(from), from.size(), to);
}

void assert_is_example(const LoadedCrossovers &loaded) {
  ASSERT_CONTAINS(loaded.origin, "crossovers: from /");
  ck_assert(format_crossovers(loaded.values) == format_crossovers(example));
}

void assert_is_ignored(const LoadedCrossovers &loaded, const std::string &cause) {
  ASSERT_CONTAINS(loaded.origin, " is ignored: " + cause);
  ck_assert(format_crossovers(loaded.values) == format_crossovers(load_crossovers("").values));
}

START_TEST(a_version_1_file_opens) {
  const Scratch scratch;
  ASSERT_EXITS(scratch.run(R"(cp "$GRAFT_SOURCE"/tests/fixtures/v1/dense.txt .)"), 0, "");
  assert_is_example(load_crossovers(scratch.path("dense.txt")));
}
END_TEST

START_TEST(an_edited_file_reads_the_same) {
  assert_is_example(loading("\xEF\xBB\xBF"
                            "cores=48\r\n\r\n  # mine\r\nformat_version\t=\t1 \r\n"
                            "invert_batch = 9   77# was 5 = few\r\nsolve = 301 1450\n \n"
                            "invert 140 610\n\tsolve_batch = 21 never"));
}
END_TEST

START_TEST(the_locale_does_not_matter) {
  struct Grouping : std::numpunct<char> {
  protected:
    std::string do_grouping() const override { return "\1"; }
  };
  const std::locale before = std::locale::global({std::locale(), new Grouping});
  const LoadedCrossovers loaded = loading(format_crossovers(example));
  const std::string kernels = format_kernel_tuning(built_in_tuning(), 90);
  std::locale::global(before);
  assert_is_example(loaded);
  ck_assert(kernels == format_kernel_tuning(built_in_tuning(), 90));
}
END_TEST

START_TEST(a_faulty_file_gives_way_to_the_built_in_values) {
  for (const auto &[bytes, cause] : std::map<std::string, std::string>{
           {"", "format_version is missing"},
           {std::string(500, '\0'), "it is not text in UTF-8"},
           {std::string(100000, '#'), "it is larger than 64 KiB"},
           {"format_version = 2\n[solve]\n", "format_version is 2, and this Graft reads 1"},
           {edited("invert_batch = 9 77", ""), "invert_batch is missing"},
           {edited(" 77", ""), "invert_batch needs two values, and has 1"},
           {edited("1450", "1 450"), "solve needs two values, and has 3 (line 4)"},
           {edited("1450", "1,450"), "solve has \"1,450\", expected a whole number"},
           {edited("301", "-301"), "solve has \"-301\""},
           {edited("301", "99999999999999999999"), "solve has \"9999"},
           {edited("301", std::string("3\0001", 3)), "it is not text in UTF-8"},
           {edited("48", "0"), "cores has \"0\""},
           {edited("48", "\"\""), "cores has \"\""},
           {edited("48", "never"), "cores has \"never\""},
           {edited("48", "48\ncores = 4"), "cores is given more than once (line 4)"},
           {edited("48", "48\nthreads = 4"), "\"threads\" is not a key (line 4)"}})
    assert_is_ignored(loading(bytes), cause);

  const Scratch scratch;
  ASSERT_EXITS(scratch.run("mkfifo pipe"), 0, "");
  assert_is_ignored(load_crossovers(scratch.path("pipe")), "it is not a regular file");
  ck_assert(load_crossovers(scratch.path("absent")).origin.rfind("crossovers: built in", 0) == 0);
}
END_TEST

// With only these of the three variables that can name the folder.
std::string path_with(const std::map<std::string, std::string> &variables) {
  std::map<std::string, std::string> before;
  for (const char *name : {"GRAFT_TUNING_DIR", "XDG_CONFIG_HOME", "HOME"}) {
    if (const char *value = std::getenv(name))
      before[name] = value;
    unsetenv(name);
  }
  for (const auto &[name, value] : variables)
    setenv(name.c_str(), value.c_str(), 1);
  std::string path = tuning_path("dense", "Tesla V100/PCIe (32GB), sm_70, 32494 MiB");
  for (const auto &[name, value] : variables)
    unsetenv(name.c_str());
  for (const auto &[name, value] : before)
    setenv(name.c_str(), value.c_str(), 1);
  return path;
}

START_TEST(the_path_follows_the_environment_and_the_machine) {
  const std::string name = std::filesystem::path(path_with({{"HOME", "/h"}})).filename();
  ASSERT_CONTAINS('/' + name, "/dense_");
  ASSERT_CONTAINS(name, "_Tesla-V100-PCIe-32GB.txt");
  ck_assert(path_with({{"HOME", "/h"}, {"XDG_CONFIG_HOME", ""}}) == "/h/.config/graft/" + name);
  ck_assert(path_with({{"HOME", "/h"}, {"XDG_CONFIG_HOME", "/x"}}) == "/x/graft/" + name);
  ck_assert(path_with({{"GRAFT_TUNING_DIR", "t"}, {"XDG_CONFIG_HOME", "/x"}}) == "t/" + name);
  ck_assert(path_with({}).empty());
}
END_TEST

START_TEST(the_command_says_why_it_does_nothing) {
  const Scratch scratch;
  ASSERT_EXITS(scratch.run("graft tune"), 2, "Subjects:\n  dense");
  ASSERT_EXITS(scratch.run("graft tune guitar"), 2, "guitar");
  ASSERT_EXITS(scratch.run("graft tune dense --help"), 0, "Example: graft tune dense");
  ASSERT_EXITS(scratch.run("GRAFT_TUNING_DIR=t graft tune dense"), 2,
               "nothing to tune: GRAFT_DEVICE=cpu");
  ASSERT_EXITS(
      scratch.run("GRAFT_TUNING_DIR=t GRAFT_DEVICE=auto CUDA_VISIBLE_DEVICES= graft tune dense"), 1,
      gpu_platform() != nullptr ? "nothing to tune: no GPU" : "built without CUDA");
  ck_assert(!std::filesystem::exists(scratch.path("t")));
}
END_TEST

START_TEST(what_is_measured_is_stored_and_used) {
  const Scratch scratch;
  const auto run = [&](const std::string &command) {
    return scratch.run("export GRAFT_TUNING_DIR=new/t; " + command);
  };
  ASSERT_EXITS(run("touch new; graft tune dense"), 2, "new/t: cannot make the folder");
  ASSERT_EXITS(run("rm new; graft info"), 0, "crossovers: built in");
  ASSERT_EXITS(run("graft tune dense"), 0, "Stored in new/t/dense_");
  ASSERT_EXITS(run("graft info"), 0, "crossovers: from new/t/dense_");
  ASSERT_EXITS(run("sed -i /^cores/d new/t/*; graft info"), 0, "is ignored: cores is missing");
}
END_TEST

const Registration parts(
    {"tune",
     on_cpu,
     {the_search_finds_where_the_times_meet_and_stops, one_stall_of_the_cpu_is_no_crossover,
      a_gpu_may_never_win, an_edited_file_reads_the_same, the_locale_does_not_matter,
      a_faulty_file_gives_way_to_the_built_in_values,
      the_path_follows_the_environment_and_the_machine, the_command_says_why_it_does_nothing}});
const Registration fixture({"tune", on_cpu, {a_version_1_file_opens}, needs_source});
const Registration measuring({"tune", on_gpu, {what_is_measured_is_stored_and_used}});

} // namespace
