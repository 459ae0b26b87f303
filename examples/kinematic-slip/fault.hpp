// A plane of rectangular patches, and the grid of cells on which its eikonal equation is solved.
#pragma once

#include "eikonal.hpp"

#include <vector>

namespace kinematic {

// On the fault's plane: along strike and down dip.
struct Position {
  double along, down;
};

struct Patch {
  Position centre;
  double length, width;
};

class Fault {
public:
  // A cell belongs to the patch that holds its centre. Throws std::invalid_argument unless the
  // patches have cells of their own and are all joined to the hypocentre.
  Fault(const std::vector<Patch> &patches, Position hypocentre, double spacing);

  Grid grid() const {
    return {rows_, columns_, static_cast<int>(spans_.size()), cells_.data(), spans_.data()};
  }
  std::vector<double> onsets(const std::vector<double> &velocity) const;

private:
  int rows_ = 0, columns_ = 0;
  std::vector<Cell> cells_;
  std::vector<Span> spans_;
};

} // namespace kinematic
