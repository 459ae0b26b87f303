// The move "gibbs", for Gaussian forms with unknown noise scales.
//
// Given its scales, each sample sees a Gaussian in a box, but one of its own, so nothing can be
// integrated out for all of them. A step draws every other parameter along the lines of the
// GaussianFit at the mean scales and along its own axis, with each group of forms weighted by
// (mean scale / the sample's scale)^2. Before that it draws the scales given the rest, and in a
// stage that drags on, tries a Rescaling.
#pragma once

#include "model/linear_model.hpp"
#include "sampler/moves/gaussian_fit.hpp"
#include "sampler/moves/line_sweep.hpp"
#include "sampler/moves/rescaling.hpp"

namespace graft {

// p(t) = marginal(t) s^-count exp(-misfit / (2 s^2)), where s is the value of t.
struct ScaleDensity {
  Marginal marginal;
  double count, misfit;

  GRAFT_HOST_DEVICE double log_density(double t) const {
    const double s = marginal.transform.value(t);
    return marginal.log_density(t) - count * std::log(s) - misfit / s / s / 2;
  }

  // Slice sampling (Neal, 2003): a window as wide as the prior shrinks towards t until it yields a
  // point above a random height. That needs no tuning, however narrow the density is.
  template <class Uniforms>
  GRAFT_HOST_DEVICE double slice(double t, Uniforms uniforms) const {
    constexpr size_t most_tries = 200;
    const Two<double> u = uniforms(0);
    const double height = log_density(t) + std::log(u.first);
    const double width = 8 * marginal.sd;
    Interval window{t - u.second * width, t + (1 - u.second) * width};
    for (size_t k = 1; k <= most_tries; ++k) {
      const double next = window.low + uniforms(k).first * (window.high - window.low);
      if (log_density(next) > height)
        return next;
      (next < t ? window.low : window.high) = next;
    }
    return t;
  }
};

template <class Exec>
class ScaledGibbs final : public Move {
public:
  ScaledGibbs(Exec &exec, Population<Exec> &population)
      : exec_(exec), population_(population), fit_(exec, population),
        rescaling_(exec, population, fit_), n_(fit_.size()), scales_(scaled_groups(fit_.terms())),
        y_(y_buffer_.matrix(n_, population.size())),
        lines_(line_buffer_.matrix(2 * n_, line_width(n_, scales_.size() + 1))),
        weights_(weight_buffer_.matrix(scales_.size(), population.size())) {
    fill(exec, lines_, 0.0);
  }

  void begin(const StageSetting &stage) override {
    fit_.fit(stage);
    fit_.drop_sites();
    lay_term(0, 0, fit_.first_column(scales_[0].first));
    for (size_t k = 0; k < scales_.size(); ++k)
      lay_term(k + 1, fit_.first_column(scales_[k].first), fit_.first_column(scales_[k].last));
    lay_directions();
    stage_ = stage;
    can_rescale_ = false;
    step_ = 0;
  }

  void take(size_t steps) override {
    constexpr size_t patience = 5;
    fit_.gather(0, y_);
    for (const size_t last = step_ + steps; step_ < last; ++step_) {
      if (step_ >= patience && !std::exchange(can_rescale_, true))
        rescaling_.begin();
      for (size_t scale = 0; scale < scales_.size() && step_ >= patience; ++scale) {
        rescaling_.step(scale, stage_, step_, y_);
        fit_.gather(0, y_);
      }
      for (size_t scale = 0; scale < scales_.size(); ++scale)
        draw_scale(scale);
      sweep_lines(exec_,
                  {lines_, fit_.box(), y_, stage_.streams, stage_.samples, step_, 1, weights_});
      fit_.scatter(y_);
    }
    population_.evaluate_likelihood(population_.x(), population_.log_likelihood());
  }

  double adapt() override { return 1; }
  bool can_pause() const override { return false; }
  std::vector<Matrix> adaptation() override { return fit_.sites().state(); }
  Position position() override { return {{}, {}, {&step_}}; }

  // The rest is public only because nvcc allows no device lambda in a private member.

  void lay_directions() {
    const ConstMatrix axes = fit_.axes();
    const Matrix table = lines_;
    const size_t terms = scales_.size() + 1;
    exec_.for_each(n_, n_, [=] GRAFT_HOST_DEVICE(size_t k, size_t i) {
      LineRow<double>{table.row(k), axes.rows, terms}.set_direction(i, axes(k, i));
    });
  }

  // The term's energy is |B^T y + r|^2 / 2 over some columns, and a line changes B^T y by a row of
  // P = [A B; B].
  void lay_term(size_t term, size_t first, size_t last) {
    const size_t n = n_;
    const size_t terms = scales_.size() + 1;
    const ConstMatrix b = fit_.system().block(0, first, n, last - first);
    const double *r = fit_.residual() + first;
    const Matrix p = changes_.matrix(2 * n, b.columns);
    const Matrix table = lines_;
    const auto line = [=] GRAFT_HOST_DEVICE(size_t k) {
      return LineRow<double>{table.row(k), n, terms};
    };
    multiply(exec_, fit_.axes(), b, p.top(n));
    exec_.copy(b, p.block(n, 0, n, b.columns));
    multiply(exec_, p, transposed(b), {line(0).coupling(term), 2 * n, n, table.stride});
    exec_.for_each_team(2 * n, [=] GRAFT_HOST_DEVICE(typename Exec::Team team, size_t k) {
      const int size = static_cast<int>(p.columns);
      const double curvature = team.sum(size, [&](int j) { return p(k, j) * p(k, j); });
      const double slope = team.sum(size, [&](int j) { return p(k, j) * r[j]; });
      if (!team.is_leader())
        return;
      line(k).curvature(term) = curvature;
      line(k).slope(term) = slope;
    });
  }

  // Sets the scale's weights too.
  void draw_scale(size_t scale) {
    const Matrix x = population_.x();
    double *total = total_misfit_.reserve(x.columns);
    double *misfit = misfit_.reserve(x.columns);
    double count = 0;
    fill(exec_, as_row(total, x.columns), 0.0);
    for (size_t k = scales_[scale].first; k < scales_[scale].last; ++k) {
      const GaussianTerm term = fit_.terms()[k];
      const double power = term.power(stage_.beta);
      count += power * term.form->observations;
      find_misfits(exec_, *term.form, x, product_.matrix(x.rows, x.columns), misfit);
      exec_.for_each(x.columns, [=] GRAFT_HOST_DEVICE(size_t j) { total[j] += power * misfit[j]; });
    }

    const size_t i = scales_[scale].parameter;
    const Marginal marginal = population_.host_prior()[i];
    const double typical = marginal.transform.value(stage_.mean[i]);
    const MoveStreams streams = stage_.streams;
    const size_t step = step_;
    double *weights = weights_.row(scale);
    exec_.for_each(x.columns, [=] GRAFT_HOST_DEVICE(size_t j) {
      const ScaleDensity density{marginal, count, total[j]};
      x(i, j) = density.slice(x(i, j), [&](size_t k) {
        return streams.accept.uniforms({streams.first_sample + j, step, 256 * scale + k});
      });
      const double ratio = typical / marginal.transform.value(x(i, j));
      weights[j] = ratio * ratio;
    });
  }

private:
  Exec &exec_;
  Population<Exec> &population_;
  GaussianFit<Exec> fit_;
  Rescaling<Exec> rescaling_;
  size_t n_;
  std::vector<ScaledGroup> scales_;
  Buffer<Exec> y_buffer_, line_buffer_, weight_buffer_, changes_, product_, misfit_, total_misfit_;
  Matrix y_, lines_, weights_;
  StageSetting stage_{};
  size_t step_ = 0;
  bool can_rescale_ = false;
};

} // namespace graft
