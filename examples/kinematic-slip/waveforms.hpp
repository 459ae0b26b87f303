// A rupture's waveform data, and their evaluation on the host.
#pragma once

#include "fault.hpp"
#include "physics.hpp"

namespace kinematic {

// Owns the arrays that a Model points to.
struct Waveforms {
  Fault fault;
  Layout layout;
  std::vector<double> omega;
  std::vector<Complex> green, data;
  std::vector<double> weight;

  Model model() const;
};

// Holds work space, so each thread needs its own.
class HostEvaluator {
public:
  explicit HostEvaluator(const Model &model);

  // Real and imaginary parts in turn.
  void predict(const double *x, double *result);
  double log_likelihood(const double *x);
  void gradient(const double *x, double *result);

private:
  State state() { return {times_.data(), onsets_.data(), source_.data(), wave_.data()}; }
  void propagate(const double *x);
  void propagate_back();

  Model model_;
  std::vector<double> work_, times_, onsets_;
  std::vector<Complex> source_, wave_;
};

} // namespace kinematic
