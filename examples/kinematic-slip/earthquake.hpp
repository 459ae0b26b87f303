// A synthetic earthquake on a shallow thrust, seen by GNSS and strong-motion stations. Lengths are
// in kilometres, times in seconds, and slip and displacement in metres.
#pragma once

#include "waveforms.hpp"

namespace kinematic {

// Slip's prior is uniform from 0 to this.
constexpr double greatest_slip = 20;

// A normal prior under which neighbouring patches are alike, cut off below.
struct SmoothPrior {
  double mean, sd, low;
};

constexpr SmoothPrior rise_time_prior{6, 2, 0}, velocity_prior{2.7, 0.3, 1};

// patches x patches
std::vector<double> covariance(SmoothPrior prior, const std::vector<Patch> &patches);

// Static displacements: three components at each station.
struct Offsets {
  std::vector<double> green; // observations x patches
  std::vector<double> data, sigma;
};

struct Earthquake {
  std::vector<Patch> patches;
  Position hypocentre;
  double spacing;            // of the eikonal grid
  std::vector<double> truth; // the slips, then the rise times, then the rupture velocities
  Offsets gnss;
  Waveforms waveforms; // spectra of ground velocity
};

// With this many patches. They are about 10 km square, so the fault and the networks grow with it.
Earthquake make_earthquake(int count);

} // namespace kinematic
