#include "cli/sample/display.hpp"

#include "cli/launcher.hpp"

#include <algorithm>
#include <cstdio>
#include <sys/ioctl.h>
#include <unistd.h>
#include <utility>

namespace graft::cli {
namespace {

// A line that wraps could not be rewritten.
int terminal_width() {
  winsize size{};
  ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
  return size.ws_col != 0 ? size.ws_col : 80;
}

void print_stage(const Progress &progress) {
  const Stage &stage = progress.stages.back();
  std::printf("%5zu %12.4e %10.0f %11.3f %7zu %12.3f %11zu %9.3f\n", progress.stages.size(),
              stage.beta, stage.effective_samples, stage.acceptance, stage.steps, stage.correlation,
              stage.non_finite, stage.seconds);
}

std::array<char, 96> describe_position(const Progress &progress) {
  std::array<char, 96> text{};
  if (const std::optional<OpenStage> &stage = progress.open)
    std::snprintf(text.data(), text.size(), "stage %zu, beta %.3g, step %zu, correlation %.3f",
                  progress.stages.size() + 1, stage->record.beta,
                  stage->record.steps + stage->taken,
                  stage->record.steps > 0 ? stage->record.correlation : 1);
  else
    std::snprintf(text.data(), text.size(), "%zu draws for each sample, %.0f found",
                  progress.floor.rounds, progress.floor.found);
  return text;
}

void print_totals(const Progress &progress) {
  Pair total{};
  for (const Stage &stage : progress.stages)
    total = total + Pair{stage.evaluations, stage.seconds};
  std::printf("%.0f evaluations of each sample in %.2f s\n", total.first, total.second);
}

} // namespace

// mpirun gives its ranks a terminal even when its own output goes to a file.
Display::Display() : is_terminal_(isatty(STDOUT_FILENO) != 0 && !is_launched()) {}

void Display::started(const Replicate &replicate, bool is_resumed) {
  const Progress &progress = replicate.progress();
  const size_t ranks = replicate.ranks->size();
  const std::string shared =
      detail::join(" of rank 0, in a ", replicate.options.is_split_dynamic ? "dynamic" : "static",
                   " split over ", ranks, " ranks");
  std::printf("Replicate %zu of %zu: %zu samples on the %s%s, moved by %s\n",
              replicate.options.replicate + size_t{1}, replicate.options.replicates,
              replicate.options.samples, replicate.device(), ranks > 1 ? shared.c_str() : "",
              progress.move.c_str());
  if (is_resumed)
    std::printf("Resumed in stage %zu, after %zu of its steps\n", progress.stages.size() + 1,
                progress.open ? progress.open->record.steps + progress.open->taken : 0);
  std::printf("%5s %12s %10s %11s %7s %12s %11s %9s\n", "stage", "beta", "effective", "acceptance",
              "steps", "correlation", "non-finite", "seconds");
  is_searching_ = false;
  announce_search(progress);
  std::fflush(stdout);
}

void Display::announce_search(const Progress &progress) {
  if (std::exchange(is_searching_, progress.is_searching()) || !is_searching_)
    return;
  clear_news();
  std::printf("Starting again from the prior, for samples with a log likelihood above %g\n",
              progress.floor.goal);
  std::fflush(stdout);
}

void Display::advanced(const Replicate &replicate) {
  const Progress &progress = replicate.progress();
  const double seconds = progress.open ? progress.open->record.seconds : progress.floor.seconds;
  announce_search(progress);
  if (progress.is_between_stages()) {
    clear_news();
    print_stage(progress);
    if (progress.is_done())
      print_totals(progress);
  } else if (since_output_.seconds() >
             (is_terminal_ ? 0.15 : std::clamp(seconds / 4, 10.0, 300.0))) {
    print_news(progress);
  } else {
    return;
  }
  std::fflush(stdout);
  since_output_ = {};
}

void Display::print_news(const Progress &progress) {
  const auto seconds = static_cast<long>(run_.seconds());
  std::array<char, 160> news{};
  std::snprintf(news.data(), news.size(), "  ... %s, %ld:%02ld:%02ld so far",
                describe_position(progress).data(), seconds / 3600, seconds / 60 % 60,
                seconds % 60);
  if (is_terminal_)
    std::printf("\r%.*s\033[K", terminal_width() - 1, news.data());
  else
    std::puts(news.data());
  is_news_showing_ = is_terminal_;
}

void Display::clear_news() {
  if (std::exchange(is_news_showing_, false))
    std::fputs("\r\033[K", stdout);
  std::fflush(stdout);
}

void Display::checkpointed(double seconds, bool is_written, const std::string &failure) {
  checkpoints_ += is_written ? 1 : 0;
  checkpoint_seconds_ += seconds;
  if (std::exchange(last_failure_, failure) == failure || failure.empty())
    return;
  clear_news();
  std::fprintf(stderr, "graft: going on without a new checkpoint: %s\n",
               start_.as_given(failure).c_str());
}

void Display::finish() {
  clear_news();
  if (checkpoints_ != 0)
    std::printf("Checkpoints: %zu, in %.2f s of %.2f s\n", checkpoints_, checkpoint_seconds_,
                run_.seconds());
}

} // namespace graft::cli
