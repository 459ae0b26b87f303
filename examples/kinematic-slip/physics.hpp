// One sample's waveforms, likelihood and gradient. Host and device share this code, and each adds
// the two matrix products in its own way:
//
//   radiate      source(f, patch) = slip * the spectrum of the patch's slip rate
//   product      wave(f, channel) = sum over patches of green(f, patch, channel) source(f, patch)
//   compare      wave = (data - wave) / sigma^2, and the log likelihood
//   product      source(f, patch) = sum over channels of conj(green) wave
//   pull_back    the gradient
#pragma once

#include "eikonal.hpp"

namespace kinematic {

struct alignas(16) Complex {
  double real, imaginary;
};

// Where each block starts among a sample's parameters.
struct Layout {
  size_t slip, rise_time, velocity;
};

// Its arrays are on the host or on the device.
struct Model {
  Grid grid;
  Layout layout;
  int frequencies, channels;
  const double *omega;  // radians per second
  const Complex *green; // frequencies x patches x channels
  const Complex *data;  // frequencies x channels
  const double *weight; // 1 / sigma^2, likewise
  double log_normaliser;

  HOST_DEVICE int sources() const { return frequencies * grid.patches; }
  HOST_DEVICE int waves() const { return frequencies * channels; }
};

// What one sample's steps hand to each other.
struct State {
  double *times, *onsets; // of the cells, and of the patches
  Complex *source, *wave;
};

// The slip rate is a triangle of unit area. Under exp(-i omega t), its spectrum is
// sinc^2(omega rise / 4) exp(-i omega (onset + rise / 2)).
struct Pulse {
  double size, size_by_rise;
  Complex phase;
};

HOST_DEVICE inline Pulse pulse(double omega, double onset, double rise) {
  const double u = omega * rise / 4;
  const bool is_tiny = std::fabs(u) < 1e-4;
  const double sinc = is_tiny ? 1 - u * u / 6 : std::sin(u) / u;
  const double slope = is_tiny ? -u / 3 : (std::cos(u) - sinc) / u;
  const double delay = omega * (onset + rise / 2);
  return {sinc * sinc, sinc * slope * omega / 2, {std::cos(delay), -std::sin(delay)}};
}

// work has grid.onset_work() doubles.
template <class Team>
HOST_DEVICE void radiate(Team team, const Model &model, const double *x, double *work,
                         State state) {
  const double *slip = x + model.layout.slip;
  const double *rise = x + model.layout.rise_time;
  find_onsets(team, model.grid, x + model.layout.velocity, work, state.times, state.onsets);
  team.for_each(model.sources(), [&](int k) {
    const int patch = k % model.grid.patches;
    const Pulse p = pulse(model.omega[k / model.grid.patches], state.onsets[patch], rise[patch]);
    const double size = rise[patch] >= 0 ? slip[patch] * p.size : NAN;
    state.source[k] = {size * p.phase.real, size * p.phase.imaginary};
  });
}

// Real and imaginary parts have independent normal errors.
template <class Team>
HOST_DEVICE double compare(Team team, const Model &model, Complex *wave) {
  double misfit = 0;
  team.for_each(model.waves(), [&](int k) {
    const double real = model.data[k].real - wave[k].real;
    const double imaginary = model.data[k].imaginary - wave[k].imaginary;
    wave[k] = {model.weight[k] * real, model.weight[k] * imaginary};
    misfit += model.weight[k] * (real * real + imaginary * imaginary);
  });
  return model.log_normaliser - team.sum(misfit) / 2;
}

// With a = state.source, d log likelihood = Re sum of conj(a) d(slip size phase). work has
// grid.adjoint_work() doubles.
template <class Team>
HOST_DEVICE void pull_back(Team team, const Model &model, const double *x, double *work,
                           State state, double *gradient) {
  const Layout at = model.layout;
  team.for_each(model.grid.patches, [&](int patch) {
    double by_slip = 0, by_size = 0, by_onset = 0;
    for (int f = 0; f < model.frequencies; ++f) {
      const Pulse p = pulse(model.omega[f], state.onsets[patch], x[at.rise_time + patch]);
      const Complex a = state.source[f * model.grid.patches + patch];
      const double in_phase = a.real * p.phase.real + a.imaginary * p.phase.imaginary;
      const double quadrature = a.real * p.phase.imaginary - a.imaginary * p.phase.real;
      by_slip += p.size * in_phase;
      by_size += p.size_by_rise * in_phase;
      by_onset += p.size * model.omega[f] * quadrature;
    }
    const double slip = x[at.slip + patch];
    gradient[at.slip + patch] = by_slip;
    gradient[at.rise_time + patch] = slip * (by_size + by_onset / 2);
    gradient[at.velocity + patch] = slip * by_onset;
  });
  pull_back_onsets(team, model.grid, x + at.velocity, state.times, work, gradient + at.velocity);
}

} // namespace kinematic
