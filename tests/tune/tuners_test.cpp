// <graft/tune.h>. Without a GPU, made-up times stand in for it.
#include "api/tune/kernel_tuning.hpp"
#include "api/tune/tuners.hpp"
#include "core/blas_threads.hpp"
#include "support/shell.hpp"
#include "support/throws.hpp"

#include "support/harness.hpp"

using namespace test;
using namespace graft;

namespace {

// A folder for the tuning files, and three cores.
class TuningFolder : public Scratch {
public:
  TuningFolder() {
    if (const char *folder = std::getenv("GRAFT_TUNING_DIR"))
      before_ = folder;
    setenv("GRAFT_TUNING_DIR", path("t").c_str(), 1);
  }
  ~TuningFolder() { setenv("GRAFT_TUNING_DIR", before_.c_str(), 1); }
  TuningFolder(const TuningFolder &) = delete;
  TuningFolder &operator=(const TuningFolder &) = delete;

private:
  std::string before_;
  ScopedThreads threads_{3};
};

// What a progress function was last shown.
template <class Result>
struct Progress {
  size_t stop_at = SIZE_MAX, calls = 0;
  std::string path{};
  std::vector<Result> results{};

  template <class Tuning>
  int note(const Tuning &tuning, const Result *first) {
    ck_assert_uint_eq(tuning.count, calls++);
    path = tuning.path;
    results.assign(first, first + tuning.count);
    return tuning.count == stop_at ? 1 : 0;
  }
};

int note_crossovers(const graft_dense_tuning *tuning, void *data) {
  return static_cast<Progress<graft_crossover> *>(data)->note(*tuning, tuning->crossovers);
}

int note_launches(const graft_kernel_tuning *tuning, void *data) {
  return static_cast<Progress<graft_kernel_launch> *>(data)->note(*tuning, tuning->launches);
}

// The GPU wins from 100 rows for each thread, but never an invert_batch.
DeviceSeconds made_up_seconds(const TunedCall &call, size_t n) {
  const double crossover = call.name == std::string("invert_batch") ? 1e4 : 100 * thread_share();
  return {1e-4 * std::pow(static_cast<double>(n) / crossover, 3), 1e-4};
}

START_TEST(the_crossovers_are_shown_and_stored) {
  const TuningFolder folder;
  const int threads = blas_threads(3);
  Progress<graft_crossover> seen;
  tune_dense("Some GPU, sm_90", made_up_seconds, note_crossovers, &seen);
  ck_assert(thread_share() == 3 && blas_threads(3) == threads);

  const Crossovers stored = load_crossovers(seen.path).values;
  const size_t cores = std::min(threads, 3);
  ck_assert(seen.results.size() == 4 && stored.cores == static_cast<int>(cores));
  ck_assert_str_eq(seen.results[1].call, "invert");
  ck_assert(seen.results[1].one_core == 100 && seen.results[1].all_cores == 100 * cores);
  ck_assert(stored.invert.one_core == 100 && stored.invert.all_cores == 100 * cores);
  ck_assert(seen.results[3].one_core == GRAFT_CROSSOVER_NEVER &&
            stored.invert_batch.one_core == Crossover::never);
  ASSERT_EXITS(folder.run("cat t/dense_*_Some-GPU.txt"), 0,
               "# Measured on Some GPU, sm_90, against");
}
END_TEST

START_TEST(a_stop_or_a_failure_keeps_the_earlier_file_and_the_threads) {
  const TuningFolder folder;
  tune_dense("GPU", made_up_seconds, nullptr, nullptr);
  ASSERT_EXITS(folder.run("for f in t/*; do echo earlier >$f; done"), 0, "");
  for (const size_t stop_at : {0, 2, 4}) {
    Progress<graft_crossover> seen{stop_at};
    ASSERT_THROWS(tune_dense("GPU", made_up_seconds, note_crossovers, &seen), "stopped");
    ck_assert_uint_eq(seen.calls, stop_at + 1);
  }
  const auto fail = [](const TunedCall &, size_t) -> DeviceSeconds {
    throw Error(GRAFT_GPU_FAILURE, "it has fallen off the bus");
  };
  ASSERT_THROWS(tune_dense("GPU", fail, nullptr, nullptr), "off the bus");
  ck_assert(folder.run("cat t/*").output == "earlier\n" && thread_share() == 3);

  ASSERT_EXITS(folder.run("rm -r t; touch t"), 0, "");
  ASSERT_THROWS(tune_dense("GPU", fail, nullptr, nullptr), "t: cannot make the folder");
}
END_TEST

START_TEST(the_launches_are_shown_and_stored) {
  GpuPlatform platform{};
  platform.architecture = [](int) { return 86; };
  platform.describe_device = [](int) { return std::string("Some GPU"); };
  platform.search_launches = [](const KernelTuning &defaults, int, const LaunchObserver &observe) {
    KernelTuning found = defaults;
    found.for_float.bsr[2] = {512, 2};
    observe({true, 3, found.for_float.bsr[2], 1e9, 2e9});
    return found;
  };
  const TuningFolder folder;
  Progress<graft_kernel_launch> stopped{1}, seen;
  ASSERT_THROWS(tune_kernels(platform, 0, note_launches, &stopped), "stopped");
  ck_assert(folder.run("ls t").output.empty());

  tune_kernels(platform, 0, note_launches, &seen);
  const graft_kernel_launch &best = seen.results.at(0);
  ck_assert(best.block_size == 3 && best.is_float == 1 && best.threads == 512 && best.depth == 2);
  ck_assert(best.rate == 2e9 && best.built_in_rate == 1e9);
  ck_assert(seen.path == folder.path("t/kernels_sm_86.txt"));
  ck_assert((load_kernel_tuning(seen.path, 86).values.for_float.for_block(3) == Launch{512, 2}));
}
END_TEST

START_TEST(on_the_cpu_there_is_nothing_to_tune) {
  const TuningFolder folder;
  ck_assert_int_eq(graft_tune_dense(nullptr, nullptr), GRAFT_INVALID_ARGUMENT);
  ASSERT_CONTAINS(graft_last_error(), "nothing to tune");
  ck_assert_int_eq(graft_tune_kernels(nullptr, nullptr), GRAFT_INVALID_ARGUMENT);
  ck_assert(folder.run("ls").output.empty());
}
END_TEST

START_TEST(a_stopped_tuning_leaves_the_settings_as_they_were) {
  const TuningFolder folder;
  const ScopedDeviceSetting automatic(DeviceSetting::automatic);
  Progress<graft_crossover> crossovers{1};
  ck_assert_int_eq(graft_tune_dense(note_crossovers, &crossovers), GRAFT_INCOMPLETE);
  Progress<graft_kernel_launch> launches{1};
  ck_assert_int_eq(graft_tune_kernels(note_launches, &launches), GRAFT_INCOMPLETE);
  ck_assert(launches.results.at(0).rate > 0 && folder.run("ls t").output.empty());
  ck_assert(device_setting() == DeviceSetting::automatic && thread_share() == 3);
}
END_TEST

const Registration made_up({"tuners",
                            on_cpu,
                            {the_crossovers_are_shown_and_stored,
                             a_stop_or_a_failure_keeps_the_earlier_file_and_the_threads,
                             the_launches_are_shown_and_stored,
                             on_the_cpu_there_is_nothing_to_tune}});
const Registration
    measured({"tuners", on_gpu, {a_stopped_tuning_leaves_the_settings_as_they_were}});

} // namespace
