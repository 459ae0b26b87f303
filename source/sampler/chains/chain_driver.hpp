// Draws and random walks on a caller's matrices, with the caller's generator and callback.
#pragma once

#include "sampler/chains/metropolis.hpp"

#include <functional>
#include <memory>

namespace graft {

// The CPU draws from r. A GPU takes a key for Philox from it, unless it is to draw as the CPU does.
struct Generator {
  const gsl_rng *r;
  bool draws_as_cpu;
};

struct DrawRequest {
  Generator generator;
  ConstMatrix mean; // a column, or empty for zero
  ConstMatrix chol;
  Matrix x;
};

struct WalkRequest {
  Generator generator;
  ConstMatrix chol;
  size_t steps;
  Chains chains;
  // As Posterior, and told the executor's stream.
  std::function<bool(Chains proposals, void *stream)> posterior;
  bool posterior_is_on_host;
};

// The narrowest GSL generators give 15 bits a draw, so 64 bits take five.
inline std::uint64_t draw_key(const gsl_rng *r) {
  std::uint64_t key = 0;
  for (int part = 0; part < 5; ++part)
    key = key * 0x9E3779B97F4A7C15 + gsl_rng_get(r);
  return key;
}

template <class Exec>
class ChainDriver {
public:
  explicit ChainDriver(Exec &exec) : exec_(exec), metropolis_(exec) {}

  // x = mean + chol z
  void draw(const DrawRequest &request) {
    const ConstMatrix lower = load_factor(request.chol);
    const ConstMatrix mean = load(exec_, mean_, request.mean);
    if (mean.rows != 0)
      require_finite(exec_, "mean", mean);
    const Matrix z = normals_.matrix(request.x.rows, request.x.columns);
    const Matrix x = x_.matrix(z.rows, z.columns);

    noise_from(request.generator)->normals(z);
    multiply_lower(exec_, 1, lower, z, x);
    if (mean.rows != 0)
      shift_rows(exec_, 1, mean.data, x);
    exec_.copy(x, request.x);
    exec_.synchronize();
  }

  // Returns the number of acceptances. The caller's chains change only at the end.
  size_t walk(const WalkRequest &request) {
    const ConstMatrix lower = load_factor(request.chol);
    const Chains chains{load(exec_, x_, request.chains.x),
                        load(exec_, density_, request.chains.density)};
    require_finite(exec_, "x", chains.x);
    require_finite(exec_, "px", chains.density, -infinity); // a chain may start off the support

    const Posterior posterior = [&](Chains proposals) {
      return Exec::is_host || !request.posterior_is_on_host
                 ? request.posterior(proposals, exec_.stream())
                 : evaluate_on_host(request, proposals);
    };
    const size_t accepted = metropolis_.run(lower, {0, request.steps, 1},
                                            *noise_from(request.generator), posterior, chains);
    exec_.copy(chains.x, request.chains.x);
    exec_.copy(chains.density, request.chains.density);
    exec_.synchronize();
    return accepted;
  }

private:
  std::unique_ptr<Noise> noise_from(Generator generator) {
    if constexpr (Exec::is_host)
      return std::make_unique<GslNoise>(generator.r);
    else if (generator.draws_as_cpu)
      return std::make_unique<UploadedGslNoise<Exec>>(exec_, generator.r);
    else
      return std::make_unique<PhiloxNoise<Exec>>(exec_,
                                                 MoveStreams(draw_key(generator.r), 0, 0, 0));
  }

  ConstMatrix load_factor(ConstMatrix chol) {
    const Matrix lower = load(exec_, factor_, chol);
    clear_upper_triangle(exec_, lower);
    require_finite(exec_, "chol", lower);
    return lower;
  }

  bool evaluate_on_host(const WalkRequest &request, Chains proposals) {
    const Chains pinned{pinned_x_.matrix(proposals.x.rows, proposals.x.columns),
                        pinned_density_.matrix(density_rows, proposals.x.columns)};
    exec_.copy(proposals.x, pinned.x);
    exec_.copy(proposals.density, pinned.density);
    exec_.synchronize();
    const bool evaluated = request.posterior(pinned, nullptr);
    exec_.activate(); // the callback may have used another GPU
    exec_.copy(pinned.density, proposals.density);
    return evaluated;
  }

  Exec &exec_;
  Metropolis<Exec> metropolis_;
  Buffer<Exec> factor_, mean_, normals_, x_, density_;
  Buffer<typename Exec::Pinned> pinned_x_, pinned_density_;
};

} // namespace graft
