// A run's progress on standard output: a line for each stage, and news from inside a long one. On a
// terminal that news is one line that changes; in a log it is plain lines, now and then.
#pragma once

#include "cli/sample/signals.hpp"
#include "core/stopwatch.hpp"
#include "io/observer.hpp"
#include "io/other_directory.hpp"

namespace graft::cli {

// For the ranks besides the root.
class Quiet : public io::Observer {
public:
  void ending() override { cancel_deadline(); }
};

class Display final : public Quiet {
public:
  Display();
  ~Display() override { clear_news(); }
  Display(const Display &) = delete;
  Display &operator=(const Display &) = delete;

  void started(const Replicate &replicate, bool is_resumed) override;
  void advanced(const Replicate &replicate) override;
  void checkpointed(double seconds, bool is_written, const std::string &failure) override;
  // What the checkpoints cost, if there were any.
  void finish();

private:
  void announce_search(const Progress &progress);
  void print_news(const Progress &progress);
  void clear_news();

  bool is_terminal_, is_news_showing_ = false, is_searching_ = false;
  Stopwatch run_, since_output_;
  size_t checkpoints_ = 0;
  double checkpoint_seconds_ = 0;
  std::string last_failure_;
  io::StartingPoint start_;
};

} // namespace graft::cli
