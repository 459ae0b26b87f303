// Models with known posteriors that the C API does not offer, and a way to sample them.
#pragma once

#include "dense/assert_correct.hpp"
#include "model/linear_model.hpp"
#include "sampler/tempering.hpp"
#include "support/throws.hpp"

#include "support/executor.hpp"

namespace test {
namespace { // each executor's objects have their own

using graft::ConstMatrix;
using graft::Matrix;

// Density gives the log likelihood of column j, and its derivative by parameter i.
template <class Density>
struct Toy final : graft::Model {
  Toy(Exec &exec, Density density, bool offers_gradient)
      : exec(exec), density(density), offers_gradient(offers_gradient) {}

  void log_likelihood(ConstMatrix x, double *result) override {
    const Density now = density;
    exec.for_each(x.columns, [=] GRAFT_HOST_DEVICE(size_t j) { result[j] = now.value(x, j); });
    density.after_call();
  }

  bool has_gradient() const override { return offers_gradient; }

  void gradient(ConstMatrix x, Matrix result) override {
    const Density now = density;
    exec.for_each(x.rows, x.columns, [=] GRAFT_HOST_DEVICE(size_t i, size_t j) {
      result(i, j) = now.derivative(x, i, j);
    });
  }

  Exec &exec;
  Density density;
  bool offers_gradient;
};

enum class Fault { none, one_nan, all_nan, half_ruled_out, nearly_all_ruled_out };

// exp(-|x|^2 / (2 sigma^2)) in two parameters.
struct Bell {
  static constexpr double sigma = 0.1;
  Fault fault;

  GRAFT_HOST_DEVICE double value(ConstMatrix x, size_t j) const {
    if (fault == Fault::all_nan || (fault == Fault::one_nan && j == 0))
      return graft::not_a_number;
    if ((fault == Fault::half_ruled_out && x(0, j) < 0) ||
        (fault == Fault::nearly_all_ruled_out && x(0, j) < 0.998))
      return -graft::infinity;
    return -(x(0, j) * x(0, j) + x(1, j) * x(1, j)) / (2 * sigma * sigma);
  }

  GRAFT_HOST_DEVICE double derivative(ConstMatrix x, size_t i, size_t j) const {
    return value(x, j) > -graft::infinity ? -x(i, j) / (sigma * sigma) : graft::not_a_number;
  }

  void after_call() { fault = fault == Fault::one_nan ? Fault::none : fault; }
};

// 0.25 N(-3, 0.1^2 I) + 0.75 N(3, 0.15^2 I) in three parameters: 70 sds apart.
struct TwoModes {
  static constexpr size_t n = 3;

  struct Mode {
    double weight, centre, sd;
  };

  GRAFT_HOST_DEVICE static Mode mode(bool right) {
    return right ? Mode{0.75, 3, 0.15} : Mode{0.25, -3, 0.1};
  }

  GRAFT_HOST_DEVICE static double log_term(Mode m, ConstMatrix x, size_t j) {
    double sum = std::log(m.weight) - n * (std::log(m.sd) + graft::log_two_pi / 2);
    for (size_t i = 0; i < n; ++i)
      sum -= (x(i, j) - m.centre) * (x(i, j) - m.centre) / (2 * m.sd * m.sd);
    return sum;
  }

  GRAFT_HOST_DEVICE static double value(ConstMatrix x, size_t j) {
    const double left = log_term(mode(false), x, j);
    const double right = log_term(mode(true), x, j);
    return std::fmax(left, right) + std::log1p(std::exp(-std::fabs(left - right)));
  }

  GRAFT_HOST_DEVICE static double derivative(ConstMatrix x, size_t i, size_t j) {
    const Mode m = mode(log_term(mode(true), x, j) > log_term(mode(false), x, j));
    return (m.centre - x(i, j)) / (m.sd * m.sd);
  }

  void after_call() {}
};

// x0 ~ N(0, 1) and x1 ~ N(x0^2, 0.3^2), as a normalised likelihood.
struct Banana {
  static constexpr double sd = 0.3;

  GRAFT_HOST_DEVICE static double offset(ConstMatrix x, size_t j) {
    return (x(1, j) - x(0, j) * x(0, j)) / sd;
  }

  GRAFT_HOST_DEVICE static double value(ConstMatrix x, size_t j) {
    return -(x(0, j) * x(0, j) + offset(x, j) * offset(x, j)) / 2 - std::log(2 * M_PI * sd);
  }

  GRAFT_HOST_DEVICE static double derivative(ConstMatrix x, size_t i, size_t j) {
    return i == 0 ? x(0, j) * (2 * offset(x, j) / sd - 1) : -offset(x, j) / sd;
  }

  void after_call() {}
};

template <class Density>
std::unique_ptr<graft::Sampler>
toy_sampler(Density density, const graft::Prior &prior, const graft::SamplerOptions &options,
            bool offers_gradient = true,
            const std::shared_ptr<const graft::Communicator> &communicator =
                std::make_shared<graft::SingleProcess>()) {
  const auto make = [&](Exec &exec) {
    return graft::Target(std::make_shared<Toy<Density>>(exec, density, offers_gradient));
  };
  return std::make_unique<graft::Tempering<Exec>>(make, prior, options, communicator);
}

inline graft::SamplerOptions options_with(size_t samples, const std::string &move = "auto") {
  graft::SamplerOptions options;
  options.samples = samples;
  options.move = move;
  return options;
}

struct Finished {
  graft::Progress progress;
  std::vector<double> samples; // parameters x samples
  std::vector<double> log_likelihood;
};

inline Finished finish(graft::Sampler &sampler) {
  while (!sampler.progress().is_done())
    sampler.iterate();
  const graft::SamplerState state = sampler.export_state();
  const size_t size = state.rows.size() / state.width;
  std::vector<double> all(state.rows.size());
  for (size_t k = 0; k < all.size(); ++k)
    all[k % state.width * size + k / state.width] = state.rows[k];
  const auto last_row = all.end() - static_cast<std::ptrdiff_t>(size);
  return {state.progress, {all.begin(), last_row}, {last_row, all.end()}};
}

inline Posterior describe(const Finished &run) {
  return describe_rows(run.samples, run.samples.size() / run.log_likelihood.size(),
                       run.progress.log_evidence);
}

} // namespace
} // namespace test
