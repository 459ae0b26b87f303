#include "earthquake.hpp"

#include "full_space.hpp"

#include <gsl/gsl_randist.h>

#include <algorithm>
#include <memory>
#include <numeric>

namespace kinematic {
namespace {

constexpr Medium crust{6, 3.5};
constexpr double patch_size = 10, top_depth = 5, dip = 10 * M_PI / 180;
constexpr double horizontal_noise = 0.003, vertical_noise = 0.008;
constexpr double waveform_noise = 0.05;
// A patch slips all at once, which holds for periods well above the 4 s that a front takes to
// cross.
constexpr double highest_frequency = 0.125;

// x runs along strike, y horizontally down dip, and z up. The hanging wall moves up dip.
const Mechanism thrust{{0, std::sin(dip), std::cos(dip)}, {0, -std::cos(dip), std::sin(dip)}};

struct Plane {
  int rows;
  double length, width;
};

// About twice as long as wide.
Plane plane_for(int patches) {
  const int rows = static_cast<int>(std::lround(std::sqrt(patches / 2.0)));
  return {rows, patch_size * patches / rows, patch_size * rows};
}

// Rows differ by at most one patch, so any count tiles the fault.
std::vector<Patch> tile(Plane plane, int count) {
  std::vector<Patch> patches;
  for (int row = 0; row < plane.rows; ++row) {
    const int in_row = (row + 1) * count / plane.rows - row * count / plane.rows;
    const double length = plane.length / in_row;
    for (int k = 0; k < in_row; ++k)
      patches.push_back({{(k + 0.5) * length, (row + 0.5) * patch_size}, length, patch_size});
  }
  return patches;
}

// Two asperities. Slip lasts longer where it is large, and the front gains speed along strike.
std::vector<double> true_rupture(Plane plane, const std::vector<Patch> &patches) {
  const size_t count = patches.size();
  std::vector<double> x(3 * count);
  for (size_t k = 0; k < count; ++k) {
    const double along = patches[k].centre.along / plane.length;
    const double down = patches[k].centre.down / plane.width;
    const auto bump = [&](double at_along, double at_down) {
      return std::exp(-std::pow((along - at_along) / 0.22, 2) -
                      std::pow((down - at_down) / 0.4, 2));
    };
    const double asperity = 0.6 * bump(0.3, 0.6) + bump(0.7, 0.4);
    x[k] = 0.5 + 5.5 * asperity;
    x[count + k] = 4 + 4 * asperity;
    x[2 * count + k] = 2.3 + 0.5 * along + 0.3 * asperity;
  }
  return x;
}

// An even but irregular network at z = 0, which reaches a margin past the fault on every side. Its
// points step by the powers of the plastic number.
std::vector<Vector> network(Plane plane, int count, double margin) {
  constexpr double step = 0.7548776662466927;
  std::vector<Vector> stations(count);
  for (int k = 0; k < count; ++k)
    stations[k] = {std::fmod(0.5 + k * step, 1) * (plane.length + 2 * margin) - margin,
                   std::fmod(0.5 + k * step * step, 1) * (plane.width + 2 * margin) - margin, 0};
  return stations;
}

// For unit slip on the whole patch, by the midpoint rule.
Motion patch_response(const Patch &patch, const Vector &station, double omega) {
  constexpr int points = 5;
  const double area = patch.length * patch.width / (points * points);
  Motion sum{};
  for (int i = 0; i < points; ++i)
    for (int j = 0; j < points; ++j) {
      const double along = patch.centre.along + ((i + 0.5) / points - 0.5) * patch.length;
      const double down = patch.centre.down + ((j + 0.5) / points - 0.5) * patch.width;
      const Vector offset{station[0] - along, station[1] - down * std::cos(dip),
                          station[2] + top_depth + down * std::sin(dip)};
      const Motion u = full_space(crust, thrust, offset, omega);
      for (size_t axis = 0; axis < u.size(); ++axis)
        sum[axis] += area * u[axis];
    }
  return sum;
}

Offsets observe_offsets(Plane plane, const std::vector<Patch> &patches, const double *slip,
                        const gsl_rng *r) {
  const size_t count = patches.size();
  Offsets gnss;
  for (const Vector &station : network(plane, 2 * static_cast<int>(count) + 4, patch_size / 2)) {
    const size_t first = gnss.green.size();
    gnss.green.resize(first + 3 * count);
    double *rows = &gnss.green[first];
    for (size_t k = 0; k < count; ++k) {
      const Motion u = patch_response(patches[k], station, 0);
      for (size_t axis = 0; axis < u.size(); ++axis)
        rows[axis * count + k] = u[axis].real();
    }
    for (const double sigma : {horizontal_noise, horizontal_noise, vertical_noise}) {
      gnss.data.push_back(std::inner_product(slip, slip + count, rows, gsl_ran_gaussian(r, sigma)));
      gnss.sigma.push_back(sigma);
      rows += count;
    }
  }
  return gnss;
}

Waveforms observe_waveforms(Plane plane, const std::vector<Patch> &patches, const Fault &fault,
                            const double *truth, const gsl_rng *r) {
  const size_t count = patches.size();
  const std::vector<Vector> stations =
      network(plane, std::min(2 + static_cast<int>(count) / 5, 16), patch_size);
  // The records last while the front crosses the fault and S waves come back.
  const double duration = 32 + 0.8 * plane.length;

  Waveforms waveforms{fault, {0, count, 2 * count}, {}, {}, {}, {}};
  for (int harmonic = 1; harmonic <= std::lround(highest_frequency * duration); ++harmonic)
    waveforms.omega.push_back(2 * M_PI * harmonic / duration);
  for (const double omega : waveforms.omega)
    for (const Patch &patch : patches)
      for (const Vector &station : stations)
        for (const std::complex<double> u : patch_response(patch, station, omega))
          waveforms.green.push_back({u.real(), u.imag()});

  const size_t waves = waveforms.green.size() / count;
  waveforms.data.resize(waves);
  waveforms.weight.assign(waves, 1 / (waveform_noise * waveform_noise));
  std::vector<double> clean(2 * waves);
  HostEvaluator(waveforms.model()).predict(truth, clean.data());
  for (size_t k = 0; k < waves; ++k)
    waveforms.data[k] = {clean[2 * k] + gsl_ran_gaussian(r, waveform_noise),
                         clean[2 * k + 1] + gsl_ran_gaussian(r, waveform_noise)};
  return waveforms;
}

} // namespace

// Matern's, of order 3/2.
std::vector<double> covariance(SmoothPrior prior, const std::vector<Patch> &patches) {
  constexpr double correlation_length = 25;
  std::vector<double> values;
  for (const Patch &a : patches)
    for (const Patch &b : patches) {
      const double u = std::sqrt(3) / correlation_length *
                       std::hypot(a.centre.along - b.centre.along, a.centre.down - b.centre.down);
      values.push_back(prior.sd * prior.sd * (1 + u) * std::exp(-u));
    }
  return values;
}

Earthquake make_earthquake(int count) {
  const std::unique_ptr<gsl_rng, void (*)(gsl_rng *)> r(gsl_rng_alloc(gsl_rng_mt19937),
                                                        gsl_rng_free);
  const Plane plane = plane_for(count);
  const std::vector<Patch> patches = tile(plane, count);
  const Position hypocentre{0.2 * plane.length, 0.6 * plane.width};
  const double spacing = patch_size / 3;
  const std::vector<double> truth = true_rupture(plane, patches);
  return {patches,
          hypocentre,
          spacing,
          truth,
          observe_offsets(plane, patches, truth.data(), r.get()),
          observe_waveforms(plane, patches, {patches, hypocentre, spacing}, truth.data(), r.get())};
}

} // namespace kinematic
