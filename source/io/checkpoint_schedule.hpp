// Checkpoints come as often as a share of the run's time allows, up to once a second.
#pragma once

namespace graft::io {

// Times are in seconds since the run began.
class CheckpointSchedule {
public:
  // A trial shows the disk's speed, for the first checkpoint's sake.
  bool needs_trial(double now) const { return now >= 1 && !has_measure_; }
  void note_trial(double seconds, double bytes) { measure(seconds, bytes, 1.5); }

  bool is_due(double now, double bytes) const {
    return has_measure_ && now - last_ >= 1 && spent_ + seconds_per_byte_ * bytes <= share * now;
  }

  void note(double start, double end, double bytes) {
    measure(end - start, bytes, 1);
    last_ = start;
  }

private:
  static constexpr double share = 0.04; // which leaves room below 5% for a slow last one

  void measure(double seconds, double bytes, double caution) {
    spent_ += seconds;
    seconds_per_byte_ = caution * seconds / bytes;
    has_measure_ = true;
  }

  double last_ = 0, spent_ = 0, seconds_per_byte_ = 0;
  bool has_measure_ = false;
};

} // namespace graft::io
