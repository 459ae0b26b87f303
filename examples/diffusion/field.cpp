#include "field.hpp"

#include <graft/error.hpp>

#include <algorithm>

namespace diffusion {
namespace {

struct Eigenpair {
  double value;
  Mode::Wave wave;
};

// cos(w x - phase) is an eigenfunction if tan(phase) = 1 / (length w) and w = k pi + 2 phase.
Eigenpair eigenpair(int k, double length) {
  double low = k * M_PI, high = low + M_PI;
  const auto phase_of = [&](double w) { return std::atan2(1, length * w); };
  for (int step = 0; step < 100; ++step) {
    const double middle = (low + high) / 2;
    (middle < k * M_PI + 2 * phase_of(middle) ? low : high) = middle;
  }
  const double value = 2 * length / (1 + length * length * high * high);
  const double squared_norm = (1 + value) / 2;
  return {value, {std::sqrt(value / squared_norm), high, phase_of(high)}};
}

} // namespace

std::vector<Mode> leading_modes(int count, double sd, double length) {
  if (count < 1 || count > 1000 || !(sd >= 0 && length > 0) || !std::isfinite(sd + length))
    throw graft::Error(GRAFT_INVALID_ARGUMENT, "the field has ", count, " variables, deviation ",
                       sd, " and length ", length,
                       ", expected 1 to 1000, 0 or more, and more than 0");
  std::vector<Eigenpair> line(count);
  for (int k = 0; k < count; ++k)
    line[k] = eigenpair(k, length);
  // Mode (i, j, k) comes after all those with no higher index.
  std::vector<std::pair<double, Mode>> products;
  for (int i = 0; i < count; ++i)
    for (int j = 0; (i + 1) * (j + 1) <= count; ++j)
      for (int k = 0; (i + 1) * (j + 1) * (k + 1) <= count; ++k)
        products.push_back({line[i].value * line[j].value * line[k].value,
                            {{line[k].wave, line[j].wave, line[i].wave}}});
  // The margin keeps rounding from ordering equal eigenvalues.
  std::stable_sort(products.begin(), products.end(),
                   [](const auto &a, const auto &b) { return a.first > b.first * (1 + 1e-14); });
  std::vector<Mode> modes(count);
  for (int m = 0; m < count; ++m) {
    modes[m] = products[m].second;
    modes[m].waves[0].amplitude *= sd;
  }
  return modes;
}

} // namespace diffusion
