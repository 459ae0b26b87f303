#include "tune/rules/classes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace graft::tune {
namespace {

using std::size_t;

struct Cut {
  size_t at = 0;
  double gain = 0; // the fall in the sum of squares
};

// It fits speeds, which spread out the fast schedules and keep the very slow from taking over.
class Staircase {
public:
  Staircase(const std::vector<double> &sorted, double noise)
      : seconds_(sorted), sums_{0}, least_rise_(1 + std::max(2 * noise, 0.02)) {
    for (const double time : sorted)
      sums_.push_back(sums_.back() + 1 / time);
    for (const double time : sorted)
      squares_ += std::pow(1 / time - mean(0, sorted.size()), 2);
  }

  // Noise alone gives a rise of 1.6 standard deviations between two halves. A step must be higher,
  // and must either account for a good share of all the variation, or be a gap.
  Cut best_cut(size_t first, size_t last) const {
    constexpr size_t least_rows = 3;
    Cut best, gap;
    for (size_t at = first + least_rows; at + least_rows <= last; ++at) {
      const double step = mean(first, at) - mean(at, last);
      const Cut cut{at, step * step * static_cast<double>((at - first) * (last - at)) /
                            static_cast<double>(last - first)};
      if (cut.gain > best.gain && seconds_[at] > seconds_[at - 1])
        best = cut;
      if (cut.gain > gap.gain && seconds_[at] > least_rise_ * seconds_[at - 1])
        gap = cut;
    }
    const bool is_step =
        best.gain > 0.03 * squares_ && mean(first, best.at) > least_rise_ * mean(best.at, last);
    return is_step ? best : gap;
  }

private:
  double mean(size_t first, size_t last) const {
    return (sums_[last] - sums_[first]) / static_cast<double>(last - first);
  }

  const std::vector<double> &seconds_;
  std::vector<double> sums_;
  double least_rise_, squares_ = 0;
};

} // namespace

std::vector<double> find_steps(std::vector<double> seconds, double noise) {
  constexpr size_t most_classes = 5;
  std::sort(seconds.begin(), seconds.end());
  const Staircase staircase(seconds, noise);
  std::vector<size_t> ends{0, seconds.size()};
  while (ends.size() <= most_classes) {
    Cut best;
    for (size_t k = 1; k < ends.size(); ++k)
      if (const Cut cut = staircase.best_cut(ends[k - 1], ends[k]); cut.gain > best.gain)
        best = cut;
    if (best.gain == 0)
      break;
    ends.insert(std::upper_bound(ends.begin(), ends.end(), best.at), best.at);
  }
  std::vector<double> steps(ends.size() - 2);
  std::transform(ends.begin() + 1, ends.end() - 1, steps.begin(),
                 [&](size_t at) { return (seconds[at - 1] + seconds[at]) / 2; });
  return steps;
}

size_t class_of(const std::vector<double> &steps, double seconds) {
  return std::lower_bound(steps.begin(), steps.end(), seconds) - steps.begin();
}

} // namespace graft::tune
