// Checkpoints come as often as a share of the run's time allows, up to once a second.
#pragma once

namespace graft::io {

// Times are in seconds since the run began.
class CheckpointSchedule {
public:
  bool is_due(double now, double bytes) const {
    return now - last_ >= 1 && spent_ + slowness_ * typical_seconds(bytes) <= share * now;
  }

  void note(double start, double end, double bytes) {
    slowness_ = (end - start) / typical_seconds(bytes);
    spent_ += end - start;
    last_ = start;
  }

private:
  static constexpr double share = 0.04; // which leaves room below 5% for a slow last one

  // A cautious guess, which the last checkpoint then corrects.
  static double typical_seconds(double bytes) { return 0.01 + bytes / 2e8; }

  double last_ = 0, spent_ = 0, slowness_ = 1;
};

} // namespace graft::io
