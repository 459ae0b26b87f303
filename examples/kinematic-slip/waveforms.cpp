#include "waveforms.hpp"

#include <algorithm>

namespace kinematic {

Model Waveforms::model() const {
  double log_normaliser = 0;
  for (const double precision : weight)
    log_normaliser += std::log(precision / (2 * M_PI));
  return {fault.grid(),
          layout,
          static_cast<int>(omega.size()),
          static_cast<int>(data.size() / omega.size()),
          omega.data(),
          green.data(),
          data.data(),
          weight.data(),
          log_normaliser};
}

HostEvaluator::HostEvaluator(const Model &model)
    : model_(model), work_(model.grid.adjoint_work()), times_(model.grid.size()),
      onsets_(model.grid.patches), source_(model.sources()), wave_(model.waves()) {}

void HostEvaluator::predict(const double *x, double *result) {
  propagate(x);
  for (const Complex &value : wave_) {
    *result++ = value.real;
    *result++ = value.imaginary;
  }
}

double HostEvaluator::log_likelihood(const double *x) {
  propagate(x);
  return compare(OneThread(), model_, wave_.data());
}

void HostEvaluator::gradient(const double *x, double *result) {
  log_likelihood(x);
  propagate_back();
  pull_back(OneThread(), model_, x, work_.data(), state(), result);
}

void HostEvaluator::propagate(const double *x) {
  radiate(OneThread(), model_, x, work_.data(), state());
  std::fill(wave_.begin(), wave_.end(), Complex{0, 0});
  const size_t channels = model_.channels;
  for (size_t k = 0; k < source_.size(); ++k) {
    const Complex *green = model_.green + k * channels;
    const Complex source = source_[k];
    Complex *wave = &wave_[k / onsets_.size() * channels];
    for (size_t c = 0; c < channels; ++c) {
      const Complex g = green[c];
      wave[c].real += g.real * source.real - g.imaginary * source.imaginary;
      wave[c].imaginary += g.real * source.imaginary + g.imaginary * source.real;
    }
  }
}

void HostEvaluator::propagate_back() {
  const size_t channels = model_.channels;
  for (size_t k = 0; k < source_.size(); ++k) {
    const Complex *green = model_.green + k * channels;
    const Complex *wave = &wave_[k / onsets_.size() * channels];
    Complex sum{0, 0};
    for (size_t c = 0; c < channels; ++c) {
      sum.real += green[c].real * wave[c].real + green[c].imaginary * wave[c].imaginary;
      sum.imaginary += green[c].real * wave[c].imaginary - green[c].imaginary * wave[c].real;
    }
    source_[k] = sum;
  }
}

} // namespace kinematic
