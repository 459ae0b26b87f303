// The samples that one process holds, with what scores them: the density of a stage is
// marginals * background * model^beta.
#pragma once

#include "core/arrays.hpp"
#include "distributions/marginal.hpp"
#include "model/model.hpp"

#include <array>
#include <utility>

namespace graft {

// log(L^beta). What is impossible stays so at beta = 0.
GRAFT_HOST_DEVICE inline double tempered(double beta, double log_likelihood) {
  return log_likelihood > -infinity ? beta * log_likelihood : -infinity;
}

// Some neighbouring samples.
struct SampleRange {
  size_t first, size;

  template <class T>
  MatrixView<T> of(MatrixView<T> all) const {
    return all.block(0, first, all.rows, size);
  }

  // The sample that a uniform number in (0, 1) picks.
  GRAFT_HOST_DEVICE size_t at(double share) const {
    return first + Least{}(static_cast<size_t>(share * static_cast<double>(size)), size - 1);
  }
};

template <class Exec>
class Population {
public:
  Population(Exec &exec, Model &model, const Prior &prior, size_t samples,
             Model *background = nullptr, std::optional<size_t> first_half = {})
      : exec_(exec), model_(model), background_(background), host_prior_(prior),
        first_half_(first_half.value_or(samples / 2)), x_(x_buffer_.matrix(prior.size(), samples)) {
    load(exec, prior_, prior);
    log_likelihood_.reserve(samples);
    fill(exec, family_size_.matrix(1, samples), 1.0);
    fill(exec, non_finite_.matrix(1, samples), size_t{0});
  }

  size_t parameters() const { return x_.rows; }
  size_t size() const { return x_.columns; }
  Matrix x() const { return x_; } // parameters x samples
  double *log_likelihood() const { return log_likelihood_.data(); }
  // How many copies of each sample the last resampling made, on average.
  double *family_size() const { return family_size_.data(); }
  const Marginal *prior() const { return prior_.data(); }
  const Prior &host_prior() const { return host_prior_; }
  Model &model() const { return model_; }
  Model *background() const { return background_; } // null if there is none

  // For a parameter whose prior's width shows only in its draws.
  void set_prior_sd(size_t i, double sd) { host_prior_[i].sd = sd; }
  // From now on, log likelihoods at or below it become -infinity.
  void set_floor(double level) { floor_ = level; }

  // A move fitted to the samples that it moves favours them, which biases the evidence. So each
  // half is moved by a fit to the other. Resampling keeps the order, so a family stays in its half.
  std::array<SampleRange, 2> halves() const {
    return {{{0, first_half_}, {first_half_, size() - first_half_}}};
  }

  void draw_from_prior(RandomStream random, size_t first_sample) {
    const Matrix x = x_;
    const Marginal *marginals = prior();
    exec_.for_each(x.rows, x.columns, [=] GRAFT_HOST_DEVICE(size_t i, size_t j) {
      x(i, j) = marginals[i].draw(random, first_sample + j, i);
    });
  }

  void evaluate_prior(ConstMatrix y, double *result) {
    const Marginal *marginals = prior();
    exec_.sum_columns(y.rows, y.columns, result, [=] GRAFT_HOST_DEVICE(size_t i, size_t j) {
      return marginals[i].log_density(y(i, j));
    });
    add_background(y, result);
  }

  void add_background(ConstMatrix y, double *sums) {
    if (background_ == nullptr)
      return;
    double *values = background_values_.reserve(size());
    evaluate(*background_, y, values);
    add(exec_, as_row(values, y.columns), as_row(sums, y.columns));
  }

  void evaluate_likelihood(ConstMatrix y, double *result) {
    evaluations_ += y.columns;
    evaluate(model_, y, result, floor_);
  }

  void evaluate_gradient(ConstMatrix y, Matrix result) {
    evaluations_ += y.columns;
    model_.gradient(y, result);
  }

  // Of the model and its gradient, since the last call.
  size_t take_evaluation_count() { return std::exchange(evaluations_, 0); }

  // NaN and +infinity become -infinity, so that they cannot spread through the weights.
  void evaluate(Model &factor, ConstMatrix y, double *result, double floor = -infinity) {
    size_t *non_finite = non_finite_.data();
    factor.log_likelihood(y, result);
    exec_.for_each(y.columns, [=] GRAFT_HOST_DEVICE(size_t j) {
      if (!(result[j] < infinity)) {
        result[j] = -infinity;
        ++non_finite[j];
      } else if (result[j] <= floor) {
        result[j] = -infinity;
      }
    });
  }

  // How many such values there were since the last call.
  size_t take_non_finite_count() {
    size_t *non_finite = non_finite_.data();
    const size_t count = exec_.reduce(size(), size_t{0}, Plus{},
                                      [=] GRAFT_HOST_DEVICE(size_t j) { return non_finite[j]; });
    fill(exec_, as_row(non_finite, size()), size_t{0});
    return count;
  }

private:
  Exec &exec_;
  Model &model_;
  Model *background_;
  Prior host_prior_;
  size_t first_half_;
  Buffer<Exec, Marginal> prior_;
  Buffer<Exec> x_buffer_, log_likelihood_, family_size_, background_values_;
  Buffer<Exec, size_t> non_finite_;
  Matrix x_;
  double floor_ = -infinity;
  size_t evaluations_ = 0;
};

} // namespace graft
