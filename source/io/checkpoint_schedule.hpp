// Checkpoints come as often as a share of the run's time allows, up to once a second.
#pragma once

#include <algorithm>

namespace graft::io {

// Of the sampler's state, and of that with the finished replicates.
struct CheckpointBytes {
  double state, whole;
};

struct CheckpointSeconds {
  double pause;     // while the state is copied out, in which the run stands still
  double processor; // that the writer then takes from the run's cores
  double writing;   // until the disk has it all

  double cost() const { return pause + processor; }
};

// Times are in seconds since the run began.
class CheckpointSchedule {
public:
  // A trial shows the machine's speed, for the first checkpoint's sake.
  bool needs_trial(double now) const { return now >= 1 && !has_measure_; }

  bool is_due(double now, CheckpointBytes bytes) const {
    const double cost = pause_per_byte_ * bytes.state + processor_per_byte_ * bytes.whole;
    return has_measure_ && now >= next_ && spent_ + cost <= share * now;
  }

  void note_trial(double bytes, CheckpointSeconds seconds) {
    measure({bytes, bytes}, seconds);
    pause_per_byte_ *= 1.5; // for caution
  }

  void note(double start, CheckpointBytes bytes, CheckpointSeconds seconds) {
    measure(bytes, seconds);
    next_ = start + std::max(1.0, seconds.writing / share_of_disk);
  }

  // For a checkpoint that the run waited for or abandoned, and which so foretells nothing.
  void spend(double seconds) { spent_ += seconds; }

private:
  static constexpr double share = 0.04;         // which leaves room below 5% for a slow last one
  static constexpr double share_of_disk = 0.25; // since other jobs use it too

  void measure(CheckpointBytes bytes, CheckpointSeconds seconds) {
    spend(seconds.cost());
    pause_per_byte_ = seconds.pause / bytes.state;
    processor_per_byte_ = seconds.processor / bytes.whole;
    has_measure_ = true;
  }

  double next_ = 0, spent_ = 0, pause_per_byte_ = 0, processor_per_byte_ = 0;
  bool has_measure_ = false;
};

} // namespace graft::io
