#include "model/dynamic_split.hpp"

#include "core/stopwatch.hpp"

#include <algorithm>

namespace graft {
namespace {

// Rows on the host.
struct Rows : Matrix {
  Rows(size_t rows, size_t columns) : Matrix(nullptr, rows, columns), values(rows * columns) {
    data = values.data();
  }
  Matrix part(size_t first, size_t count) const { return block(first, 0, count, columns); }

  std::vector<double> values;
};

size_t rows_in(double seconds, double speed, size_t most) {
  return static_cast<size_t>(std::min(seconds * speed, static_cast<double>(most)));
}

} // namespace

// Until every speed is known, a round is a trial: each rank does one grain of its own.
DynamicSplit::Round DynamicSplit::plan(const std::vector<Load> &loads) {
  Round round{0, std::vector<size_t>(loads.size()), std::vector<size_t>(loads.size())};
  size_t total = 0;
  for (const Load &load : loads) {
    if (load.rows > 0 && !(load.speed > 0))
      return {0, round.surplus, round.room};
    total += load.rows;
    if (load.rows > 0)
      round.seconds = std::max(round.seconds, static_cast<double>(load.rows + 1) / load.speed);
  }
  const auto suffices = [&](double seconds) {
    size_t rows = 0;
    for (const Load &load : loads)
      rows += rows_in(seconds, load.speed, total);
    return rows >= total;
  };
  for (double low = 0; round.seconds - low > 1e-4 * round.seconds;) {
    const double middle = (low + round.seconds) / 2;
    (suffices(middle) ? round.seconds : low) = middle;
  }

  size_t unplaced = 0;
  for (size_t rank = 0; rank < loads.size(); ++rank) {
    const auto [rows, speed] = loads[rank];
    unplaced += round.surplus[rank] = rows - rows_in(round.seconds, speed, rows);
  }
  for (size_t rank = 0; rank < loads.size(); ++rank) {
    const auto [rows, speed] = loads[rank];
    const size_t fit = rows_in(round.seconds, speed, rows + unplaced);
    unplaced -= round.room[rank] = fit - std::min(fit, rows);
  }
  return round;
}

// The clock is read after each eighth of the work. A rank without work grows hopeful, or one bad
// moment would shut it out for good.
size_t DynamicSplit::work(ConstMatrix x, Matrix result, double seconds, const Evaluate &evaluate) {
  const Stopwatch clock;
  size_t done = 0;
  while (done < x.rows && (done == 0 || clock.seconds() < seconds)) {
    const double span = std::clamp(seconds - clock.seconds(), 0.0, seconds / 8);
    const size_t grains = rows_in(span, speed(), x.rows) / grain_ + 1;
    const size_t count = std::min(grains * grain_, x.rows - done);
    evaluate(x.block(done, 0, count, x.columns), result.block(done, 0, count, result.columns));
    done += count;
  }
  const double memory = 0.7;
  recent_rows_ = done > 0 ? memory * recent_rows_ + static_cast<double>(done) : 1.01 * recent_rows_;
  recent_seconds_ = done > 0 ? memory * recent_seconds_ + clock.seconds() + 1e-9 : recent_seconds_;
  return done;
}

void DynamicSplit::operator()(ConstMatrix x, Matrix result, const Evaluate &evaluate) {
  for (std::vector<size_t> waiting = consecutive(x.rows);;) {
    const std::vector<Load> loads = communicator_.gather(Load{waiting.size(), speed()});
    if (std::all_of(loads.begin(), loads.end(), [](const Load &load) { return load.rows == 0; }))
      return;
    const Round round = plan(loads);

    // A rank either gives away the last of its rows, or takes others' after them.
    const size_t given = round.surplus[communicator_.rank()];
    const size_t taken = round.room[communicator_.rank()];
    const size_t kept = waiting.size() - given;
    const Rows tasks(waiting.size() + taken, x.columns);
    const Rows answers(tasks.rows, result.columns);
    const Rows is_done(tasks.rows, 1);
    for (size_t j = 0; j < waiting.size(); ++j)
      std::copy_n(x.row(waiting[j]), x.columns, tasks.row(j));

    communicator_.deal(tasks.part(kept, given), round.surplus, tasks.part(kept, taken), round.room);
    std::fill_n(is_done.data, work(tasks.top(kept + taken), answers, round.seconds, evaluate), 1.0);
    for (const Rows *rows : {&answers, &is_done})
      communicator_.deal(rows->part(kept, taken), round.room, rows->part(kept, given),
                         round.surplus);

    std::vector<size_t> left;
    for (size_t j = 0; j < waiting.size(); ++j)
      if (is_done(j, 0) != 0)
        std::copy_n(answers.row(j), result.columns, result.row(waiting[j]));
      else
        left.push_back(waiting[j]);
    waiting = std::move(left);
  }
}

} // namespace graft
