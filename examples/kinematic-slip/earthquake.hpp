// A synthetic earthquake on a shallow thrust, seen by GNSS and strong-motion stations. Lengths are
// in kilometres, times in seconds, and slip and displacement in metres.
#pragma once

#include "waveforms.hpp"

namespace kinematic {

struct Range {
  double low, high;
};

// Uniform priors. The rupture is slower than S waves.
constexpr Range slip_prior{0, 20}, rise_time_prior{2, 12}, velocity_prior{2, 3.4};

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

// Patches are about 10 km square, so the fault and the networks grow with their number.
Earthquake make_earthquake(int patches);

} // namespace kinematic
