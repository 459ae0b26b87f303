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
    return has_measure_ && now >= next_ && spent_ + forecast(bytes).cost() <= share * now;
  }

  // The seconds are those that a checkpoint of so many bytes would take.
  void note_trial(double bytes, CheckpointSeconds seconds) {
    constexpr double caution = 1.5, slow_disk = 1e7; // bytes a second
    measure({bytes, bytes}, {caution * seconds.pause, seconds.processor, bytes / slow_disk});
  }

  void note(double start, CheckpointBytes bytes, CheckpointSeconds seconds) {
    const CheckpointSeconds expected = forecast(bytes);
    seconds.pause = without_stall(seconds.pause, expected.pause);
    seconds.processor = without_stall(seconds.processor, expected.processor);
    seconds.writing = without_stall(seconds.writing, expected.writing);
    spend(seconds.cost());
    measure(bytes, seconds);
    next_ = start + std::max(1.0, seconds.writing / share_of_disk);
  }

  // For a trial, or a checkpoint that the run waited for or abandoned, and which foretells nothing.
  void spend(double seconds) { spent_ += seconds; }

private:
  static constexpr double share = 0.04;         // which leaves room below 5% for a slow last one
  static constexpr double share_of_disk = 0.25; // since other jobs use it too

  // A job that is suspended for an hour must not then go a day without a checkpoint. A machine that
  // stays slower is believed after a few.
  static double without_stall(double seconds, double expected) {
    return std::min(seconds, 4 * expected + 0.1);
  }

  CheckpointSeconds forecast(CheckpointBytes bytes) const {
    return {per_byte_.pause * bytes.state, per_byte_.processor * bytes.whole,
            per_byte_.writing * bytes.whole};
  }

  void measure(CheckpointBytes bytes, CheckpointSeconds seconds) {
    per_byte_ = {seconds.pause / bytes.state, seconds.processor / bytes.whole,
                 seconds.writing / bytes.whole};
    has_measure_ = true;
  }

  double next_ = 0, spent_ = 0;
  CheckpointSeconds per_byte_{};
  bool has_measure_ = false;
};

} // namespace graft::io
