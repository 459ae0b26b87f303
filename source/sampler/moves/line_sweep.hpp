// Gibbs sweeps of a Gaussian inside a box. Each update is an exact draw along one line.
#pragma once

#include "distributions/truncated_normal.hpp"
#include "sampler/chains/noise.hpp"

#include <graft/cpu.hpp>

namespace graft {

// The lines through m coordinates y. Line k < m is oblique, and changes only the coordinates up to
// k. Line m + i is the axis of coordinate i. Each is one row of a table, so that it is one copy.
// The energy is a sum of terms. The first has weight 1, and the others a weight for each sample.
template <class T>
struct LineRow {
  T *row;
  size_t m, terms;

  // A term's curvature along the line. Its slope there is slope + coupling . y.
  GRAFT_HOST_DEVICE T &curvature(size_t term = 0) const { return row[2 * term]; }
  GRAFT_HOST_DEVICE T &slope(size_t term = 0) const { return row[2 * term + 1]; }
  GRAFT_HOST_DEVICE T *coupling(size_t term = 0) const { return row + 2 * terms + term * m; }
  // Only an oblique line has these. The reciprocals of the direction's entries are finite.
  GRAFT_HOST_DEVICE T *direction() const { return coupling(terms); }
  GRAFT_HOST_DEVICE T *reciprocal() const { return coupling(terms + 1); }

  GRAFT_HOST_DEVICE void set_direction(size_t i, double entry) const {
    direction()[i] = entry;
    reciprocal()[i] = std::fmin(std::fmax(1 / entry, lowest_finite), -lowest_finite);
  }
};

// Of a row: whole 16-byte words.
GRAFT_HOST_DEVICE inline size_t line_width(size_t m, size_t terms, bool is_oblique = true) {
  return (2 * terms + (terms + (is_oblique ? 2 : 0)) * m + 1) / 2 * 2;
}

struct LineSweeps {
  using Line = LineRow<const double>;

  ConstMatrix lines;
  const Interval *box;
  Matrix y; // coordinates x samples
  MoveStreams streams;
  size_t all_samples, first_step, steps;
  ConstMatrix weights{}; // (terms - 1) x samples

  GRAFT_HOST_DEVICE size_t terms() const { return weights.rows + 1; }

  // Sweeps sample j, which the team holds in its own fast memory meanwhile.
  template <class Team>
  GRAFT_HOST_DEVICE void run(const Team &team, size_t j, double *point) const {
    const int m = static_cast<int>(y.rows);
    team.for_each(m, [&](int i) { point[i] = y(i, j); });
    for (size_t step = first_step; step < first_step + steps; ++step) {
      for (int k = 0; k < m; ++k) {
        const Line line{team.fetch(lines, k), y.rows, terms()};
        const double t =
            draw(team, line, point, chord(team, line, point, k + 1), {j, step, size_t(k)});
        team.for_each(k + 1, [&](int i) { point[i] += t * line.direction()[i]; });
      }
      for (int i = 0; i < m; ++i) {
        const Line line{team.fetch(lines, m + i), y.rows, terms()};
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
                                RandomStream::DrawIndex place) const {
    const auto slope = [&](size_t term) {
      const double *coupling = line.coupling(term);
      return line.slope(term) +
             team.sum(static_cast<int>(y.rows), [&](int i) { return coupling[i] * point[i]; });
    };
    TruncatedNormal density{line.curvature(), slope(0), chord};
    for (size_t term = 1; term < terms(); ++term) {
      const double weight = weights(term - 1, place.sample);
      density.curvature += weight * line.curvature(term);
      density.slope += weight * slope(term);
    }
    const RatioOfUniforms sampler(density);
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
