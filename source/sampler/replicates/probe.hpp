// No file shows a change to a user's code, or to what that code reads. Its values at some points
// do.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace graft {

class Devices;
struct Part;
struct Replicate;

struct Probe {
  // Files hold the points as text.
  static std::size_t most_points(std::size_t parameters) {
    return std::clamp<std::size_t>(16384 / parameters, 2, 32);
  }

  std::vector<double> points; // a row of all parameters for each
  std::vector<double> scores; // each log likelihood and log prior of users' models, at each point
};

// At some of this rank's samples, between stages. It is empty without a user's model.
Probe take_probe(const Devices &devices, const std::vector<Part> &datasets,
                 const Replicate &replicate);

// The scores of a probe with these points.
std::vector<double> scores_at(const Devices &devices, const std::vector<Part> &datasets,
                              const std::vector<double> &points, std::size_t parameters);

// How the models now differ, in words, or "".
std::string change_since(const Probe &probe, const Devices &devices,
                         const std::vector<Part> &datasets, std::size_t parameters);

} // namespace graft
