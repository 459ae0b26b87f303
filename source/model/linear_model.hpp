// The likelihood of a reduced linear model.
#pragma once

#include "model/model.hpp"
#include "model/stacked_system.hpp"

namespace graft {

// |R x - c|^2 + floor. scratch has the shape of x, and is left holding R x.
template <class Exec>
void find_misfits(Exec &exec, const GaussianForm &form, ConstMatrix x, Matrix scratch,
                  double *misfits) {
  const double *c = form.c;
  const double floor = form.floor;
  multiply_lower(exec, 1, transposed(form.r_transposed), x, scratch);
  exec.sum_columns(x.rows, x.columns, misfits, [=] GRAFT_HOST_DEVICE(size_t i, size_t j) {
    const double residual = scratch(i, j) - c[i];
    return (i == 0 ? floor : 0) + residual * residual;
  });
}

template <class Exec>
class LinearModel final : public Model {
public:
  LinearModel(Exec &exec, const TriangularSystem &reduced, std::optional<NoiseScale> scale = {})
      : exec_(exec) {
    form_.scale = scale;
    assign(reduced);
  }

  void assign(const TriangularSystem &reduced) {
    const size_t n = reduced.parameters;
    const ConstMatrix rows(load(exec_, rows_, reduced.rows), n + 1, n);
    form_ = {rows.top(n),   rows.row(n),          reduced.constant,
             reduced.floor, reduced.observations, form_.scale};
  }

  void log_likelihood(ConstMatrix x, double *result) override {
    const double constant = form_.constant;
    const double observations = form_.observations;
    const bool has_scale = form_.scale.has_value();
    const NoiseScale scale = form_.scale.value_or(NoiseScale{});
    find_misfits(exec_, form_, x, product_.matrix(x.rows, x.columns), result);
    exec_.for_each(x.columns, [=] GRAFT_HOST_DEVICE(size_t j) {
      const double s = has_scale ? scale.transform.value(x(scale.parameter, j)) : 1;
      const double normalised = constant - (has_scale ? observations * std::log(s) : 0);
      result[j] = s > 0 ? normalised - result[j] / s / s / 2 : -infinity;
    });
  }

  bool has_gradient() const override { return true; }

  // -R^T (R x - c) / s^2, and (misfit / s^2 - observations) / s by s.
  void gradient(ConstMatrix x, Matrix result) override {
    const Matrix residual = product_.matrix(x.rows, x.columns);
    if (!form_.scale) {
      multiply_lower(exec_, 1, transposed(form_.r_transposed), x, residual);
      shift_rows(exec_, -1, form_.c, residual);
      multiply_lower(exec_, -1, form_.r_transposed, residual, result);
      return;
    }
    const NoiseScale scale = *form_.scale;
    const double observations = form_.observations;
    const double *c = form_.c;
    const Matrix scaled = scaled_.matrix(3, x.columns);
    double *misfit = scaled.row(0);
    double *precision = scaled.row(1);
    double *by_scale = scaled.row(2);
    find_misfits(exec_, form_, x, residual, misfit);
    exec_.for_each(x.columns, [=] GRAFT_HOST_DEVICE(size_t j) {
      const double t = x(scale.parameter, j);
      const double s = scale.transform.value(t);
      precision[j] = 1 / s / s;
      by_scale[j] = (misfit[j] * precision[j] - observations) / s * scale.transform.slope(t);
    });
    exec_.for_each(x.rows, x.columns, [=] GRAFT_HOST_DEVICE(size_t i, size_t j) {
      residual(i, j) = (residual(i, j) - c[i]) * precision[j];
    });
    multiply_lower(exec_, -1, form_.r_transposed, residual, result);
    exec_.copy(as_row(by_scale, x.columns), as_row(result.row(scale.parameter), x.columns));
  }

  std::vector<const GaussianForm *> gaussian_forms() const override { return {&form_}; }

private:
  Exec &exec_;
  Buffer<Exec> rows_, product_, scaled_;
  GaussianForm form_{};
};

} // namespace graft
