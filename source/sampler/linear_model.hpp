// The likelihood of a reduced linear model.
#pragma once

#include "sampler/least_squares.hpp"
#include "sampler/model.hpp"

namespace graft {

template <class Exec>
class LinearModel final : public Model {
public:
  LinearModel(Exec &exec, const LeastSquares &reduced) : exec_(exec) {
    const size_t n = reduced.parameters;
    const ConstMatrix rows(load(exec, rows_, reduced.rows), n + 1, n);
    form_ = {rows.top(n), rows.row(n), reduced.constant};
  }

  void log_likelihood(ConstMatrix x, double *result) override {
    const GaussianForm form = form_;
    const Matrix product = product_.matrix(x.rows, x.columns);
    multiply_lower(exec_, 1, transposed(form.r_transposed), x, product);
    exec_.sum_columns(x.rows, x.columns, result, [=] GRAFT_HOST_DEVICE(size_t i, size_t j) {
      const double residual = product(i, j) - form.c[i];
      return (i == 0 ? form.constant : 0) - residual * residual / 2;
    });
  }

  bool has_gradient() const override { return true; }

  // -R^T (R x - c)
  void gradient(ConstMatrix x, Matrix result) override {
    const Matrix residual = product_.matrix(x.rows, x.columns);
    multiply_lower(exec_, 1, transposed(form_.r_transposed), x, residual);
    shift_rows(exec_, -1, form_.c, residual);
    multiply_lower(exec_, -1, form_.r_transposed, residual, result);
  }

  const GaussianForm *gaussian_form() const override { return &form_; }

private:
  Exec &exec_;
  Buffer<Exec> rows_, product_;
  GaussianForm form_{};
};

} // namespace graft
