// A Metropolis step that changes a noise scale together with the parameters that its data fix.
//
// A small scale holds those parameters close, and they then hold the scale small, so drawing each
// given the other creeps along a funnel. In the right axes v the GaussianFit is a product of
// normals whose precisions and means depend on the scale's weight w alone:
//
//   precision = 1 + (w - 1) h,   mean = -(w - 1) b / precision.
//
// The step keeps (v - mean) sqrt(precision). Without bounds or other scales, that is a step on the
// scale's marginal density.
#pragma once

#include "sampler/moves/gaussian_fit.hpp"

namespace graft {

template <class Exec>
class Rescaling {
public:
  Rescaling(Exec &exec, Population<Exec> &population, const GaussianFit<Exec> &fit)
      : exec_(exec), population_(population), fit_(fit), scales_(scaled_groups(fit.terms())),
        n_(fit.size()) {}

  // Q Q^T = U^T diag(h) U, where Q is the scale's part of A B. Then y = (U A)^T v.
  void begin() {
    const size_t n = n_;
    all_axes_.matrix(scales_.size() * (2 * n + 2), n);
    for (size_t k = 0; k < scales_.size(); ++k) {
      const size_t first = fit_.first_column(scales_[k].first);
      const size_t columns = fit_.first_column(scales_[k].last) - first;
      const Axes axes = axes_of(k);
      const Matrix q = v_.matrix(n, columns);
      const Matrix turned = scratch_.matrix(n, columns);
      multiply(exec_, fit_.axes(), fit_.system().block(0, first, n, columns), q);
      multiply(exec_, q, transposed(q), axes.rotation);
      diagonalise(exec_, axes.rotation, axes.h);
      multiply(exec_, axes.rotation, fit_.axes(), axes.directions);
      multiply(exec_, axes.rotation, q, turned);
      multiply(exec_, turned, as_column(fit_.residual() + first, columns), as_column(axes.b, n));
    }
  }

  // y must be the population's. The population's likelihoods are left out of date, and y too.
  void step(size_t k, const StageSetting &stage, size_t step, ConstMatrix y) {
    const Matrix x = population_.x();
    const Matrix proposal = load(exec_, proposal_, x);
    const Matrix sums = sums_.matrix(7, x.columns);
    const size_t i = scales_[k].parameter;
    const Marginal marginal = population_.host_prior()[i];
    const double typical = marginal.transform.value(stage.mean[i]);
    const double sd = stage.sd[i];
    const MoveStreams streams = stage.streams;

    // Bounds allow only short steps, so lengths vary from 0.1 to 3 sd.
    exec_.for_each(x.columns, [=] GRAFT_HOST_DEVICE(size_t j) {
      const Two<double> u = streams.choose.uniforms({streams.first_sample + j, step, 2 * k});
      const double t =
          x(i, j) + std::copysign(sd * 3 * std::pow(30, -u.first * u.first), u.second - 0.5);
      proposal(i, j) = t > marginal.low && t < marginal.high ? t : x(i, j);
      sums(old_weight, j) = std::pow(typical / marginal.transform.value(x(i, j)), 2);
      sums(new_weight, j) = std::pow(typical / marginal.transform.value(proposal(i, j)), 2);
    });
    carry(axes_of(k), y, sums, proposal);

    population_.evaluate_prior(x, sums.row(old_prior));
    population_.evaluate_prior(proposal, sums.row(new_prior));
    population_.evaluate_likelihood(x, population_.log_likelihood());
    population_.evaluate_likelihood(proposal, sums.row(new_likelihood));
    const double *log_likelihood = population_.log_likelihood();
    const double beta = stage.beta;
    exec_.for_each(x.columns, [=] GRAFT_HOST_DEVICE(size_t j) {
      const double log_ratio = sums(new_prior, j) - sums(old_prior, j) + sums(log_jacobian, j) +
                               beta * (sums(new_likelihood, j) - log_likelihood[j]);
      const double u = streams.choose.uniform({streams.first_sample + j, step, 2 * k + 1});
      sums(is_accepted, j) = std::log(u) < log_ratio ? 1 : 0;
    });
    exec_.for_each(x.rows, x.columns, [=] GRAFT_HOST_DEVICE(size_t row, size_t j) {
      x(row, j) = sums(is_accepted, j) != 0 ? proposal(row, j) : x(row, j);
    });
  }

  // The rest is public only because nvcc allows no device lambda in a private member.

  enum Sum : size_t {
    old_weight,
    new_weight,
    log_jacobian,
    old_prior,
    new_prior,
    new_likelihood,
    is_accepted
  };

  struct Axes {
    Matrix rotation, directions; // U and U A
    double *h, *b;

    GRAFT_HOST_DEVICE double precision(size_t i, double weight) const {
      const double share = std::fmin(std::fmax(h[i], 0.0), 1.0);
      return 1 - share + weight * share;
    }
  };

  // Adds the parameters' change to the proposal, and finds the log Jacobian.
  void carry(Axes axes, ConstMatrix y, Matrix sums, Matrix proposal) {
    const Matrix change = load(exec_, scratch_, y);
    const Matrix v = v_.matrix(n_, y.columns);
    solve_lower(exec_, transposed(fit_.axes()), change);
    multiply(exec_, axes.rotation, change, v);
    exec_.sum_columns(
        n_, y.columns, sums.row(log_jacobian), [=] GRAFT_HOST_DEVICE(size_t i, size_t j) {
          const double from = axes.precision(i, sums(old_weight, j));
          const double to = axes.precision(i, sums(new_weight, j));
          const double stretch = std::sqrt(from / to);
          const double offset = v(i, j) + (sums(old_weight, j) - 1) * axes.b[i] / from;
          v(i, j) = stretch * offset - (sums(new_weight, j) - 1) * axes.b[i] / to - v(i, j);
          return std::log(stretch);
        });
    multiply(exec_, transposed(axes.directions), v, change);
    const auto *rows = fit_.rows();
    exec_.for_each(n_, y.columns, [=] GRAFT_HOST_DEVICE(size_t k, size_t j) {
      proposal(rows[k].parameter, j) += change(k, j);
    });
  }

private:
  Axes axes_of(size_t k) const {
    const Matrix own(all_axes_.data() + k * (2 * n_ + 2) * n_, 2 * n_ + 2, n_);
    return {own.top(n_), own.block(n_, 0, n_, n_), own.row(2 * n_), own.row(2 * n_ + 1)};
  }

  Exec &exec_;
  Population<Exec> &population_;
  const GaussianFit<Exec> &fit_;
  std::vector<ScaledGroup> scales_;
  size_t n_;
  Buffer<Exec> all_axes_, proposal_, v_, scratch_, sums_;
};

} // namespace graft
