// The options of <graft/multigrid.hpp>. New ones join at the end.
#pragma once

#include <graft/error.hpp>
#include <graft/view.hpp>

#include <vector>

namespace graft {

struct MultigridOptions {
  // Unknown i belongs to field i % fields, and each field is coarsened by itself.
  int fields = 1;
  // Before and after each coarse correction, from 1 to 8. Near-null vectors add one.
  int smoothing_steps = 2;
  // Unknowns merge along negative entries of at least this share of their row's largest.
  double strength_threshold = 0.3;
  // On the host, a column for each vector that the matrix barely resists, in place of a constant in
  // each field. Each run of `fields` unknowns is then a node. Only the constructor reads them.
  ConstMatrix near_null{};

  static constexpr std::size_t most_vectors = 32;
};

// The near-null vectors of elasticity, row by row, from a row of 2 or 3 coordinates for each node.
// There are 3 or 6: the translations, and the rotations about the origin.
inline std::vector<double> rigid_body_modes(ConstMatrix coordinates) {
  const std::size_t axes = coordinates.columns, modes = axes * (axes + 1) / 2;
  if (axes != 2 && axes != 3)
    throw Error(GRAFT_SHAPE_MISMATCH, "the coordinates have ", axes, " columns, expected 2 or 3");
  std::vector<double> values(coordinates.rows * axes * modes);
  const Matrix all(values.data(), coordinates.rows * axes, modes);
  for (std::size_t node = 0; node < coordinates.rows; ++node)
    for (std::size_t c = 0, rotation = axes; c < axes; ++c) {
      all(node * axes + c, c) = 1;
      for (std::size_t d = 0; d < c; ++d, ++rotation) {
        all(node * axes + c, rotation) = coordinates(node, d);
        all(node * axes + d, rotation) = -coordinates(node, c);
      }
    }
  return values;
}

} // namespace graft
