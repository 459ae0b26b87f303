// Gibbs sweeps of a Gaussian inside a box. Each update is an exact draw along one line.
#pragma once

#include "sampler/noise.hpp"
#include "sampler/truncated_normal.hpp"

#include <graft/cpu.hpp>

namespace graft {

// The lines through m coordinates y. Line k < m is oblique, and changes only the coordinates up to
// k. Line m + i is the axis of coordinate i. Each is one row of a table, so that it is one copy.
template <class T>
struct LineRow {
  T *row;
  size_t m;

  // The energy's curvature along the line. Its slope there is slope + coupling . y.
  GRAFT_HOST_DEVICE T &curvature() const { return row[0]; }
  GRAFT_HOST_DEVICE T &slope() const { return row[1]; }
  GRAFT_HOST_DEVICE T *coupling() const { return row + 2; }
  // Only an oblique line has these. The reciprocals of the direction's entries are finite.
  GRAFT_HOST_DEVICE T *direction() const { return row + 2 + m; }
  GRAFT_HOST_DEVICE T *reciprocal() const { return row + 2 + 2 * m; }
};

// Of a row: whole 16-byte words.
GRAFT_HOST_DEVICE inline size_t line_width(size_t m, bool is_oblique = true) {
  return (3 + (is_oblique ? 3 : 1) * m) / 2 * 2;
}

struct LineSweeps {
  using Line = LineRow<const double>;

  ConstMatrix lines;
  const Interval *box;
  Matrix y; // coordinates x samples
  MoveStreams streams;
  size_t all_samples, first_step, steps;

  // Sweeps sample j, which the team holds in its own fast memory meanwhile.
  template <class Team>
  GRAFT_HOST_DEVICE void run(const Team &team, size_t j, double *point) const {
    const int m = static_cast<int>(y.rows);
    team.for_each(m, [&](int i) { point[i] = y(i, j); });
    for (size_t step = first_step; step < first_step + steps; ++step) {
      for (int k = 0; k < m; ++k) {
        const Line line{team.fetch(lines, k), y.rows};
        const double t =
            draw(team, line, point, chord(team, line, point, k + 1), {j, step, size_t(k)});
        team.for_each(k + 1, [&](int i) { point[i] += t * line.direction()[i]; });
      }
      for (int i = 0; i < m; ++i) {
        const Line line{team.fetch(lines, m + i), y.rows};
        const double now = point[i];
        const double t =
            draw(team, line, point, {box[i].low - now, box[i].high - now}, {j, step, y.rows + i});
        team.for_each(1, [&](int) { point[i] = now + t; });
      }
    }
    team.for_each(m, [&](int i) { y(i, j) = point[i]; });
  }

  // The steps along an oblique line that stay in the box. Rounding may have put the point outside.
  template <class Team>
  GRAFT_HOST_DEVICE Interval chord(const Team &team, Line line, const double *point,
                                   int size) const {
    const Interval inside = team.intersect(size, [&](int i) {
      const double reciprocal = line.reciprocal()[i];
      const double to_low = (box[i].low - point[i]) * reciprocal;
      const double to_high = (box[i].high - point[i]) * reciprocal;
      return Interval{reciprocal > 0 ? to_low : to_high, reciprocal > 0 ? to_high : to_low};
    });
    return {Least{}(inside.low, 0.0), Greatest{}(inside.high, 0.0)};
  }

  template <class Team>
  GRAFT_HOST_DEVICE double draw(const Team &team, Line line, const double *point, Interval chord,
                                RandomStream::Place place) const {
    const double slope = line.slope() + team.sum(static_cast<int>(y.rows), [&](int i) {
      return line.coupling()[i] * point[i];
    });
    const RatioOfUniforms sampler({line.curvature(), slope, chord});
    return team.first_success([&](int attempt) {
      return sampler.attempt(streams.propose.even_uniforms(
          {streams.first_sample + place.sample, place.step, place.draw * most_attempts + attempt},
          static_cast<std::uint32_t>(all_samples)));
    });
  }
};

// Both give LineSweeps::run a team with three more members than an executor's: fetch, which gives
// the rows of the table in turn; intersect, the common part of its terms; and first_success.
class Gpu;
void sweep_lines(Cpu &cpu, const LineSweeps &sweeps);
void sweep_lines(Gpu &gpu, const LineSweeps &sweeps);

} // namespace graft
