#include "cli/run/collection.hpp"

#include "core/digest.hpp"
#include "core/launch_variables.hpp"
#include "core/output_file.hpp"
#include "core/stopwatch.hpp"
#include "gsl/service.hpp"

#include <graft/error.hpp>

#include <cstdio>
#include <cstring>
#include <fstream>
#include <thread>
#include <unistd.h>

namespace graft::cli {
namespace {

namespace fs = std::filesystem;

// Reads a thread's file, which ends after the counts, or a rank's. Returns whether it is whole and
// of this release. That of a process which was killed in making it is blank.
bool read_profile(const fs::path &path, size_t bytes, RunProfile &one, RunProfile &all) {
  static_assert(offsetof(RunProfile, counts) == 0);
  one.counts.release_id = 0;
  std::ifstream file(path, std::ios::binary);
  file.read(reinterpret_cast<char *>(&one), static_cast<std::streamsize>(bytes));
  if (one.counts.release_id != 0 && one.counts.release_id != gsl::release_id)
    all.has_other_release = true;
  return file && one.counts.release_id == gsl::release_id;
}

std::string name_of_launch() {
  const std::string name = first_variable({"PMIX_NAMESPACE", "FLUX_JOB_ID", "PALS_APID"});
  const std::string step =
      detail::join(first_variable({"SLURM_JOB_ID"}), '.', first_variable({"SLURM_STEP_ID"}));
  Digest digest;
  digest.add(launched_ranks());
  const std::string &known = name.empty() ? step : name;
  digest.add_bytes(known.data(), known.size());
  return detail::join("graft-run-", std::hex, digest.value());
}

} // namespace

std::pair<ChildExit, std::unique_ptr<RunProfile>> observe(const Command &command,
                                                          const char *variable) {
  std::string folder = fs::absolute(fs::temp_directory_path() / "graft-run-XXXXXX");
  if (mkdtemp(folder.data()) == nullptr)
    throw Error(GRAFT_INVALID_ARGUMENT, "cannot make ", folder, ": ", std::strerror(errno));
  setenv(variable, folder.c_str(), 1);
  const ChildExit ending = supervise(command);

  auto all = std::make_unique<RunProfile>(), one = std::make_unique<RunProfile>();
  one->callers = 1;
  std::uint64_t ranks = 1; // that the command itself has launched
  std::error_code gone;
  for (const auto &file : fs::directory_iterator(folder, gone))
    if (read_profile(file.path(), sizeof one->counts, *one, *all)) {
      all->add(*one);
      if (one->counts.launched_ranks != launched_ranks())
        ranks = std::max(ranks, one->counts.launched_ranks);
    }
  fs::remove_all(folder, gone);
  all->counts.release_id = gsl::release_id;
  all->ranks = ranks;
  all->seconds = ending.seconds * static_cast<double>(ranks);
  all->cpu_seconds = ending.cpu_seconds;
  return {ending, std::move(all)};
}

ReportRendezvous::ReportRendezvous(const fs::path &parent)
    : open_(parent / name_of_launch()), closed_(open_.string() + ".closed"),
      own_(open_ / detail::join(launched_rank(), ".rank")) {
  // A launcher may give no name, and a job of the same size may have been killed here.
  std::error_code missing;
  fs::remove(own_, missing);
  fs::remove_all(closed_, missing);
}

size_t ReportRendezvous::arrived() const {
  std::error_code gone;
  return std::count_if(fs::directory_iterator(open_, gone), {},
                       [](const fs::path &file) { return file.extension() == ".rank"; });
}

// A launcher ends the job when a rank exits with a failure, so such a rank stays for the report. It
// cannot wait long for the others to arrive, since they may be waiting for it.
void ReportRendezvous::attend(const RunProfile &own, bool has_failed,
                              const std::function<void(const RunProfile &)> &report) const {
  fs::create_directory(open_);
  OutputFile file(own_);
  file.write(&own, sizeof own);
  file.commit(own_);

  const double patience = has_failed ? 2 : launched_rank() == 0 ? 10 : 0;
  const Stopwatch clock;
  for (std::error_code is_taken;; std::this_thread::sleep_for(std::chrono::milliseconds(20))) {
    const size_t count = arrived();
    if (count >= launched_ranks() && (fs::rename(open_, closed_, is_taken), !is_taken))
      break;
    const bool is_open = fs::exists(open_);
    if (!is_open && (!has_failed || !fs::exists(closed_) || clock.seconds() > 60))
      return;
    if (is_open && clock.seconds() >= patience) {
      if (launched_rank() == 0)
        std::fprintf(
            stderr,
            "graft: %zu of %zu ranks have ended; the last will report, if all of them see %s\n",
            count, launched_ranks(), fs::absolute(open_).c_str());
      return;
    }
  }

  const auto all = std::make_unique<RunProfile>(), one = std::make_unique<RunProfile>();
  for (const auto &entry : fs::directory_iterator(closed_))
    if (read_profile(entry.path(), sizeof *one, *one, *all))
      all->add(*one);
  for (const auto &entry : fs::directory_iterator(closed_))
    fs::remove(entry);
  try {
    report(*all);
  } catch (...) {
    fs::remove(closed_);
    throw;
  }
  fs::remove(closed_);
}

} // namespace graft::cli
