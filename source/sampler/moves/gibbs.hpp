// The move "gibbs", for Gaussian forms without noise scales.
//
// The parameters without bounds are integrated out, which leaves a Gaussian in a box for the m
// others. A step draws those along the m axes of the GaussianFit, which follow their correlations,
// and then along their own axes, which free them from corners. The rest are drawn afresh given
// them.
#pragma once

#include "sampler/moves/gaussian_fit.hpp"
#include "sampler/moves/line_sweep.hpp"
#include "sampler/moves/scaled_gibbs.hpp"

namespace graft {

template <class Exec>
class Gibbs final : public Move {
public:
  using Row = typename GaussianFit<Exec>::Row;

  Gibbs(Exec &exec, Population<Exec> &population)
      : exec_(exec), population_(population), fit_(exec, population), m_(fit_.sites().bounded()),
        free_(population.parameters() - m_), y_(y_buffer_.matrix(free_ + m_, population.size())),
        u_(u_buffer_.matrix(free_ + m_, population.size())),
        lines_(line_buffer_.matrix(2 * m_, line_width(m_, 1))) {
    fill(exec, lines_, 0.0);
  }

  void begin(const StageSetting &stage) override {
    fit_.fit(stage);
    if (m_ != 0)
      lay_lines();
    streams_ = stage.streams;
    all_samples_ = stage.samples;
    step_ = 0;
  }

  void take(size_t steps) override {
    if (m_ != 0) {
      fit_.gather(free_, bounded_part(y_));
      sweep_lines(exec_, {lines_, fit_.box() + free_, bounded_part(y_), streams_, all_samples_,
                          step_, steps});
    }
    step_ += steps;
    if (free_ != 0)
      draw_free();
    fit_.scatter(y_);
    population_.evaluate_likelihood(population_.x(), population_.log_likelihood());
  }

  double adapt() override { return 1; }
  bool can_pause() const override { return false; }
  std::vector<Matrix> adaptation() override { return fit_.sites().state(); }
  Position position() override { return {{}, {}, {&step_}}; }

  // The rest is public only because nvcc allows no device lambda in a private member.

  // On the bounded rows, y = A^T u and u = V^T y with V = A^-1. The fit's energy is |u|^2 / 2, and
  // without the sites it is the true one, |u|^2 / 2 - sum_i y_i (stiffness_i y_i / 2 + pull_i).
  void lay_lines() {
    const size_t m = m_;
    const Row *rows = fit_.rows() + free_;
    const ConstMatrix directions = fit_.axes().block(free_, free_, m, m);
    const Matrix v = inverse_.matrix(m, m);
    const Matrix table = lines_;
    const auto line = [=] GRAFT_HOST_DEVICE(size_t k) {
      return LineRow<double>{table.row(k), m, 1};
    };

    set_identity(exec_, v);
    solve_lower(exec_, directions, v);
    multiply(exec_, v, transposed(v), {line(m).coupling(), m, m, table.stride});
    exec_.for_each(m, m, [=] GRAFT_HOST_DEVICE(size_t k, size_t i) {
      line(k).set_direction(i, directions(k, i));
      line(k).coupling()[i] = v(i, k) - directions(k, i) * rows[i].stiffness;
      line(m + k).coupling()[i] -= i == k ? rows[i].stiffness : 0;
    });
    exec_.for_each_team(m, [=] GRAFT_HOST_DEVICE(typename Exec::Team team, size_t k) {
      const int size = static_cast<int>(k + 1);
      const double curvature =
          team.sum(size, [&](int i) { return directions(k, i) * line(k).coupling()[i]; });
      const double pull = team.sum(size, [&](int i) { return directions(k, i) * rows[i].pull; });
      if (!team.is_leader())
        return;
      line(k).curvature() = std::fmax(curvature, 0.0);
      line(k).slope() = -pull;
      line(m + k).curvature() = std::fmax(line(m + k).coupling()[k], 0.0);
      line(m + k).slope() = -rows[k].pull;
    });
  }

  // y = A^T u, where u is V^T y on the bounded rows and standard normal on the others.
  void draw_free() {
    const MoveStreams streams = streams_;
    const size_t step = step_;
    const auto all_samples = static_cast<std::uint32_t>(all_samples_);
    const Matrix u = u_.top(free_);
    exec_.for_each((u.rows + 1) / 2, u.columns, [=] GRAFT_HOST_DEVICE(size_t k, size_t j) {
      const Two<double> pair = box_muller(
          streams.choose.even_uniforms({streams.first_sample + j, step, k}, all_samples));
      u(Least{}(2 * k + 1, u.rows - 1), j) = pair.second;
      u(2 * k, j) = pair.first;
    });
    if (m_ != 0)
      multiply(exec_, transposed(inverse_.matrix(m_, m_)), bounded_part(y_), bounded_part(u_));
    multiply(exec_, transposed(fit_.axes().block(0, 0, u_.rows, free_)), u_, y_.top(free_));
  }

private:
  template <class T>
  MatrixView<T> bounded_part(MatrixView<T> all) const {
    return all.block(free_, 0, m_, all.columns);
  }

  Exec &exec_;
  Population<Exec> &population_;
  GaussianFit<Exec> fit_;
  size_t m_, free_;
  Buffer<Exec> y_buffer_, u_buffer_, inverse_, line_buffer_;
  Matrix y_, u_; // in the fit's order
  Matrix lines_;
  MoveStreams streams_;
  size_t all_samples_ = 0, step_ = 0;
};

struct GibbsRow {
  static const char *unmet_need(const MoveTarget &target) {
    return is_gaussian_in_a_box(gaussian_terms(target.tempered, target.background), target.prior)
               ? nullptr
               : "a linear model, with normal or uniform priors on all but noise scales";
  }

  static constexpr MoveTraits traits{"gibbs", 1, 8, 2000, 5, 15, 13, unmet_need};

  template <class Exec>
  static std::unique_ptr<Move> make(Exec &exec, const Communicator & /*ranks*/,
                                    Population<Exec> &population) {
    if (scaled_groups(gaussian_terms(population.model(), population.background())).empty())
      return std::make_unique<Gibbs<Exec>>(exec, population);
    return std::make_unique<ScaledGibbs<Exec>>(exec, population);
  }
};

} // namespace graft
