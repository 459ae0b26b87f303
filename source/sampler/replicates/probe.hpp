// No file shows a change to a user's code, or to what that code reads. Its values at a few points
// do.
#pragma once

#include <string>
#include <vector>

namespace graft {

class Devices;
struct Part;
struct Replicate;

struct Probe {
  std::vector<double> points; // a row of all parameters for each
  std::vector<double> scores; // each log likelihood and log prior of users' models, at each point
};

// At the first of this rank's samples, between stages. It is empty without a user's model, or if
// that does not repeat itself.
Probe take_probe(const Devices &devices, const std::vector<Part> &datasets,
                 const Replicate &replicate);

// All ranks call the next three, between stages. This gives two rows of all parameters.
std::vector<double> roots_first_samples(const Replicate &replicate);
// Ranks that scored those differently would pool samples of different posteriors.
void require_same_scores(const Devices &devices, const std::vector<Part> &datasets,
                         const Replicate &replicate, const std::vector<double> &points);
// A keener check of users' models, for a replicate that is done.
void require_same_posterior(const Devices &devices, const std::vector<Part> &datasets,
                            const Replicate &replicate);

// How the models now differ, in words, or "".
std::string change_since(const Probe &probe, const Devices &devices,
                         const std::vector<Part> &datasets, std::size_t parameters);

} // namespace graft
