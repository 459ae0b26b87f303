// Coordinates u, with x = mean + F u, in which a Gaussian likelihood and the priors separate:
//
//   -log (prior * likelihood^beta) = sum_i u_i (curvature_i u_i / 2 + slope_i) + constant
//
// inside the priors' bounds. F = L V, where L L^T is the proposal's covariance and V is orthogonal,
// so u + z with z ~ N(0, I) is the same proposal as x + L z.
#pragma once

#include "sampler/chains/bounds.hpp"
#include "sampler/chains/metropolis.hpp"
#include "sampler/population.hpp"

#include <graft/linalg.hpp>

namespace graft {

template <class Exec>
class PrincipalAxes {
public:
  PrincipalAxes(Exec &exec, const Population<Exec> &population)
      : exec_(exec), form_(*population.model().gaussian_forms().front()),
        prior_(population.prior()), n_(population.parameters()),
        width_((n_ + point_padding - 1) / point_padding * point_padding) {
    std::vector<size_t> bounded;
    for (size_t i = 0; i < n_; ++i)
      if (population.host_prior()[i].is_bounded())
        bounded.push_back(i);
    bounded_count_ = bounded.size();
    load(exec, bounded_, bounded);
    intervals_.reserve(bounded_count_);
    bounded_rows_.matrix(bounded_count_, n_);
    fill(exec, coefficients_.matrix(2, width_), 0.0);
  }

  // Of u, whose padding is flat directions.
  size_t width() const { return width_; }
  const double *curvature() const { return coefficients_.data(); }
  const double *slope() const { return coefficients_.data() + width_; }
  LinearBounds bounds() const {
    return {{bounded_rows_.data(), bounded_count_, n_}, intervals_.data()};
  }

  // With w = L^-1 (x - mean), the log density is -|A w + a|^2 / 2. L whitens the target, so A^T A
  // is near I, and forming it loses nothing however ill-conditioned R is.
  void fit(const WalkSetting &stage) {
    mean_ = stage.mean;
    const Matrix system = stack_residuals(stage);
    const ConstMatrix a = system.block(0, 0, 2 * n_, n_);
    const Matrix gram = gram_.matrix(n_ + 1, n_);
    const Matrix v_transposed = gram.top(n_);
    multiply(exec_, transposed(system), a, gram); // A^T A above a^T A
    diagonalise(exec_, v_transposed, coefficients_.data());
    multiply(exec_, gram.block(n_, 0, 1, n_), transposed(v_transposed),
             as_row(coefficients_.data() + width_, n_));

    const Matrix v = inverse_transposed_.matrix(n_, n_);
    transpose(exec_, v_transposed, v);
    multiply_lower(exec_, 1, stage.factor, v, axes_.matrix(n_, n_));
    solve_lower(exec_, transposed(stage.factor), v); // F^-T = L^-T V
    select_bounds();
  }

  // u has one row per sample. x is left centred.
  void to_axes(Matrix x, Matrix u) {
    shift_rows(exec_, -1, mean_, x);
    fill(exec_, u.block(0, n_, u.rows, width_ - n_), 0.0);
    multiply(exec_, transposed(x), inverse_transposed_.matrix(n_, n_), u.block(0, 0, u.rows, n_));
  }

  // Clamping undoes only rounding.
  void from_axes(ConstMatrix u, Matrix x) {
    const Marginal *prior = prior_;
    const double *mean = mean_;
    multiply(exec_, axes_.matrix(n_, n_), transposed(u.block(0, 0, u.rows, n_)), x);
    exec_.for_each(x.rows, x.columns, [=] GRAFT_HOST_DEVICE(size_t i, size_t j) {
      x(i, j) = prior[i].clamp(x(i, j) + mean[i]);
    });
  }

  // The rest is public only because nvcc allows no device lambda in a private member.

  // [A a] = [sqrt(beta) R L, sqrt(beta) (R mean - c); D L, D (mean - prior mean)], with D the
  // priors' inverse widths.
  Matrix stack_residuals(const WalkSetting &stage) {
    const size_t n = n_;
    const Matrix system = system_.matrix(2 * n, n + 1);
    const Matrix likelihood = system.top(n);
    const Matrix priors = system.block(n, 0, n, n + 1);
    exec_.copy(stage.factor, priors.block(0, 0, n, n));
    exec_.copy(as_column(stage.mean, n), priors.column(n));
    multiply_lower(exec_, 1, transposed(form_.r_transposed), priors, likelihood);

    const double root_beta = std::sqrt(stage.beta);
    const double *c = form_.c;
    const Marginal *prior = prior_;
    exec_.for_each(n, n + 1, [=] GRAFT_HOST_DEVICE(size_t i, size_t j) {
      likelihood(i, j) = root_beta * (likelihood(i, j) - (j == n ? c[i] : 0));
      priors(i, j) = prior[i].inverse_width * (priors(i, j) - (j == n ? prior[i].mean : 0));
    });
    return system;
  }

  void select_bounds() {
    const ConstMatrix axes = axes_.matrix(n_, n_);
    const Matrix rows = bounded_rows_.matrix(bounded_count_, n_);
    const size_t *bounded = bounded_.data();
    const Marginal *prior = prior_;
    const double *mean = mean_;
    Interval *intervals = intervals_.data();
    exec_.for_each(rows.rows, rows.columns,
                   [=] GRAFT_HOST_DEVICE(size_t k, size_t j) { rows(k, j) = axes(bounded[k], j); });
    exec_.for_each(rows.rows, [=] GRAFT_HOST_DEVICE(size_t k) {
      const size_t i = bounded[k];
      intervals[k] = {prior[i].low - mean[i], prior[i].high - mean[i]};
    });
  }

private:
  Exec &exec_;
  const GaussianForm &form_;
  const Marginal *prior_;
  size_t n_, width_, bounded_count_ = 0;
  const double *mean_ = nullptr;
  Buffer<Exec, size_t> bounded_;
  Buffer<Exec, Interval> intervals_;
  Buffer<Exec> system_, gram_, coefficients_, axes_, inverse_transposed_, bounded_rows_;
};

} // namespace graft
