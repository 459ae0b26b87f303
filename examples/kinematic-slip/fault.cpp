#include "fault.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>

namespace kinematic {
namespace {

constexpr double most_cells = 1e7;

void require(bool condition, const std::string &cause) {
  if (!condition)
    throw std::invalid_argument(cause);
}

Position corner(const Patch &patch, double side) {
  return {patch.centre.along + side * patch.length / 2, patch.centre.down + side * patch.width / 2};
}

// The cell lies x and y cells from the hypocentre. The upwind rule overestimates times where the
// front is curved. So the step is not the spacing, but what the rule gives for the exact distances.
// That tends to the spacing far from the hypocentre, and makes a constant velocity's times exact.
Cell make_cell(int patch, double x, double y, double spacing) {
  const double distance = std::hypot(x, y);
  if (x < 1 && y < 1)
    return {patch, true, spacing * distance};
  return {patch, false,
          spacing * std::hypot(positive_part(distance - std::hypot(x - 1, y)),
                               positive_part(distance - std::hypot(x, y - 1)))};
}

} // namespace

Fault::Fault(const std::vector<Patch> &patches, Position hypocentre, double spacing) {
  require(spacing > 0, "the spacing must be positive");
  Position low{HUGE_VAL, HUGE_VAL};
  Position high{-HUGE_VAL, -HUGE_VAL};
  for (const Patch &patch : patches) {
    require(patch.length > 0 && patch.width > 0, "a patch's length and width must be positive");
    const Position first = corner(patch, -1);
    const Position last = corner(patch, 1);
    low = {std::min(low.along, first.along), std::min(low.down, first.down)};
    high = {std::max(high.along, last.along), std::max(high.down, last.down)};
  }
  const auto in_cells = [&](Position point) {
    return Position{(point.along - low.along) / spacing + 1, (point.down - low.down) / spacing + 1};
  };
  // An edge through a line of centres must round alike for the patches on its two sides, even if
  // their positions were printed to few digits.
  const auto edge = [](double cells) { return static_cast<int>(cells + 0.4937); };

  const Position end = in_cells(high);
  require(end.along * end.down <= most_cells, "the spacing is too fine: over 10,000,000 cells");
  rows_ = edge(end.down) + 1;
  columns_ = edge(end.along) + 1;
  cells_.resize(static_cast<size_t>(rows_) * columns_);

  const Position origin = in_cells(hypocentre);
  for (const Patch &patch : patches) {
    const int index = static_cast<int>(spans_.size());
    const std::string name = "patch " + std::to_string(index);
    const Position first = in_cells(corner(patch, -1));
    const Position last = in_cells(corner(patch, 1));
    spans_.push_back({edge(first.down) * columns_ + edge(first.along),
                      edge(last.down) - edge(first.down), edge(last.along) - edge(first.along)});
    require(grid().area(index) > 0, name + " holds no cell; make the spacing finer");
    for (int row = edge(first.down); row < edge(last.down); ++row)
      for (int column = edge(first.along); column < edge(last.along); ++column) {
        Cell &cell = cells_[static_cast<size_t>(row) * columns_ + column];
        if (cell.patch >= 0)
          throw std::invalid_argument(name + " overlaps patch " + std::to_string(cell.patch));
        cell = make_cell(index, std::fabs(column + 0.5 - origin.along),
                         std::fabs(row + 0.5 - origin.down), spacing);
      }
  }

  require(std::any_of(cells_.begin(), cells_.end(), [](Cell cell) { return cell.is_seed; }),
          "the hypocentre is not on the fault");
  const std::vector<double> trial = onsets(std::vector<double>(patches.size(), 1));
  for (size_t index = 0; index < trial.size(); ++index)
    require(std::isfinite(trial[index]),
            "a gap parts patch " + std::to_string(index) + " from the hypocentre");
}

std::vector<double> Fault::onsets(const std::vector<double> &velocity) const {
  std::vector<double> work(grid().onset_work());
  std::vector<double> times(cells_.size());
  std::vector<double> result(spans_.size());
  find_onsets(OneThread(), grid(), velocity.data(), work.data(), times.data(), result.data());
  return result;
}

} // namespace kinematic
