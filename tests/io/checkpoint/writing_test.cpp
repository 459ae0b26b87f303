// When checkpoints come, and their writing beside the run.
#include "io/checkpoint/checkpoint.hpp"

#include <cstring>
#include <numeric>

#include "cli/sample/bell_project.hpp"

using namespace test;
using namespace graft::io;

namespace {

// Bytes a second.
struct Machine {
  double copying, processor, disk;

  CheckpointSeconds seconds(CheckpointBytes bytes) const {
    const double pause = bytes.state / copying;
    return {pause, bytes.whole / processor, pause + bytes.whole / disk};
  }
};

struct Tally {
  double count = 0, cost = 0, writing = 0;
  double last = 0, longest_gap = 0; // between the starts of two
};

constexpr double duration = 10000;

// The finished replicates grow by so many bytes a second.
Tally simulate(Machine machine, double state, double growth) {
  CheckpointSchedule schedule;
  ck_assert(!schedule.needs_trial(0.9) && schedule.needs_trial(1));
  schedule.note_trial(1e5, machine.seconds({1e5, 1e5}));
  Tally tally;
  for (double now = 1; (now += 0.05) < duration;) {
    const CheckpointBytes bytes{state, state + growth * now};
    if (!schedule.is_due(now, bytes))
      continue;
    const CheckpointSeconds seconds = machine.seconds(bytes);
    schedule.note(now, bytes, seconds);
    ck_assert(now - tally.last >= 1 && tally.writing <= 0.25 * now);
    tally = {tally.count + 1, tally.cost + seconds.cost(), tally.writing + seconds.writing, now,
             std::max(tally.longest_gap, now - tally.last)};
    now += seconds.cost();
    ck_assert(tally.cost < 0.05 * now);
  }
  return tally;
}

START_TEST(checkpoints_are_frequent_and_cheap) {
  for (const double processor : {1e9, double{INFINITY}})
    for (const double disk : {5e7, 1e9})
      for (const double state : {1e6, 5e8, 3e9}) {
        const Tally tally = simulate({2e9, processor, disk}, state, 0);
        ck_assert(tally.count > 0.9 * duration || tally.cost > 0.035 * duration ||
                  tally.writing > 0.23 * duration);
      }
}
END_TEST

// Writing even one copy of them would take a seventh of the run.
START_TEST(quick_large_replicates_get_checkpoints_on_a_spare_core) {
  const Tally tally = simulate({1e9, INFINITY, 1e8}, 7.5e7, 1.5e7);
  ck_assert(tally.count > 10 && tally.longest_gap < 0.4 * duration);
}
END_TEST

START_TEST(one_stall_is_forgiven_and_a_slower_machine_is_believed) {
  const CheckpointBytes bytes{1e6, 1e6};
  CheckpointSchedule schedule;
  schedule.note_trial(1e6, {0.001, 0.001, 0});
  schedule.note(100, bytes, {0.001, 0.001, 0.01});
  schedule.note(101, bytes, {3600, 0.001, 3600});
  ck_assert(schedule.is_due(3701, bytes));

  double checkpoints = 0;
  for (double now = 3701; (now += 1) < 100000;)
    if (schedule.is_due(now, bytes)) {
      schedule.note(now, bytes, {20, 0, 20});
      ++checkpoints;
    }
  ASSERT_NEAR(20 * checkpoints / 100000, 0.04, 0.002);
}
END_TEST

START_TEST(a_file_of_many_chunks_is_whole_or_not_there) {
  const Scratch scratch;
  std::vector<Word> words(5'000'003);
  std::iota(words.begin(), words.end(), 7);
  const auto write = [&](bool is_abandoned) {
    WordWriter writer(scratch.path("file"));
    writer.add_section(writer.keep(std::string("abc")));
    writer.flush();
    writer.add_section(words);
    return writer.finish(std::atomic<bool>{is_abandoned});
  };
  scratch.write("file", "earlier");
  const WordWriter::Status abandoned = write(true);
  ck_assert(!abandoned.is_written && abandoned.failure.empty());
  ASSERT_EXITS(scratch.run("echo *; cat file"), 0, "file\nearlier");

  ck_assert(write(false).is_written);
  words.insert(words.begin(), {3, 0x636261, words.size() * sizeof(Word)});
  graft::Digest digest;
  for (const Word word : words)
    digest.add(word);
  words.push_back(digest.value());
  const std::string bytes = scratch.read("file");
  ck_assert_uint_eq(bytes.size(), words.size() * sizeof(Word));
  ck_assert(std::memcmp(bytes.data(), words.data(), bytes.size()) == 0);
}
END_TEST

// Each run is killed once it has replaced the checkpoint.
START_TEST(finished_replicates_outlive_kills) {
  const BellProject project("replicates = 12");
  ASSERT_EXITS(project.run("graft sample p.toml -o unbroken.nc"), 0, "Wrote");
  size_t finished = 0;
  for (int kill = 0; kill < 2 || finished == 0; ++kill) {
    project.run(R"sh(inode() { ls -i p.nc.checkpoint 2>&1; }; before=$(inode)
        BELL_SECONDS=2e-5 graft sample p.toml --resume &
        while kill -0 $! && test "$(inode)" = "$before"; do sleep 0.05; done; kill -9 $!; wait)sh");
    const Checkpoint checkpoint(project.path("p.nc.checkpoint"));
    ck_assert_uint_ge(checkpoint.finished.replicates(), finished);
    finished = checkpoint.finished.replicates();
  }
  ASSERT_EXITS(project.run("graft sample p.toml --resume"), 0, "Resumed");
  project.assert_same("p.nc", "unbroken.nc");
}
END_TEST

START_TEST(a_checkpoint_that_fails_does_not_end_the_run) {
  const BellProject project;
  ASSERT_EXITS(project.run(R"(BELL_SECONDS=1.5e-4 graft sample p.toml >log 2>&1 &
      while kill -0 $! && ! grep -q Replicate log; do sleep 0.05; done
      until mkdir p.nc.checkpoint.partial; do sleep 0.05; done; wait $! && cat log)"),
               0, "going on without a new checkpoint: p.nc.checkpoint: cannot write");
  project.assert_right();
}
END_TEST

// No thread can have so large a stack.
START_TEST(a_job_without_threads_has_checkpoints) {
  const BellProject project;
  project.run(R"(ulimit -s 1000000000; export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1
      GRAFT_DEVICE=cpu BELL_SECONDS=1e-3 graft sample p.toml &
      while kill -0 $! && ! test -e p.nc.checkpoint; do sleep 0.05; done; kill -9 $!; wait)");
  ASSERT_EXITS(project.run("graft sample p.toml --resume"), 0, "Resumed");
  project.assert_right();
}
END_TEST

const Registration group(
    {"checkpoint-writing",
     on_cpu,
     {checkpoints_are_frequent_and_cheap, quick_large_replicates_get_checkpoints_on_a_spare_core,
      one_stall_is_forgiven_and_a_slower_machine_is_believed,
      a_file_of_many_chunks_is_whole_or_not_there, finished_replicates_outlive_kills,
      a_checkpoint_that_fails_does_not_end_the_run, a_job_without_threads_has_checkpoints}});

} // namespace
