#include "io/result/fit.hpp"

#include "io/result/predictions.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace graft::io {
namespace {

// Makes room for a replicate's row. An earlier replicate that left none gets NaN.
gsl_vector new_row(std::vector<double> &rows, size_t replicate, size_t size) {
  rows.resize((replicate + 1) * size, NAN);
  return gsl_vector_view_array(&rows[replicate * size], size).vector;
}

// The roots of the diagonal of K C K^T, where column k of K is kernel k times the anchor.
void find_model_error_sd(const Dataset &dataset, const double *anchor, const gsl_vector &sd) {
  const size_t n = dataset.anchor_size();
  std::vector<double> row(dataset.kernels.size());
  for (size_t i = 0; i < sd.size; ++i) {
    for (size_t k = 0; k < row.size(); ++k)
      row[k] = std::inner_product(anchor, anchor + n, &dataset.kernels[k].values[i * n], 0.0);
    double variance = 0;
    for (size_t k = 0; k < row.size(); ++k)
      variance +=
          row[k] * std::inner_product(row.begin(), row.end(),
                                      &dataset.kernel_covariance.values[k * row.size()], 0.0);
    sd.data[i] = std::sqrt(std::max(variance, 0.0));
  }
}

// The mean prediction of a linear data set is that of the mean sample. NaN if that overflows.
double linear_chi_squared(const graft_model *model, size_t dataset, const gsl_matrix &samples,
                          const gsl_vector *anchor) {
  std::vector<double> values(samples.size2);
  for (size_t j = 0; j < samples.size1; ++j)
    for (size_t i = 0; i < values.size(); ++i)
      values[i] += samples.data[j * samples.tda + i];
  gsl_vector mean = gsl_vector_view_array(values.data(), values.size()).vector;
  gsl_vector_scale(&mean, 1 / static_cast<double>(samples.size1));
  double chi_squared = NAN;
  graft_model_chi_squared(model, dataset, &mean, anchor, &chi_squared);
  return chi_squared;
}

double independent_chi_squared(const Fit &fit, size_t replicate) {
  const size_t size = fit.observed.size();
  double sum = 0;
  for (size_t i = 0; i < size; ++i)
    sum += std::pow((fit.observed[i] - fit.mean[replicate * size + i]) / fit.noise_sd[i], 2);
  return sum;
}

} // namespace

std::string Fit::add_replicate(const Problem &problem, size_t dataset, size_t replicate,
                               const graft_sampler *finished, const gsl_matrix &samples) {
  const Dataset &stated = problem.datasets[dataset];
  const Predictions predicted(problem.model.get(), dataset, *finished, samples);
  if (!predicted.mean.empty() || !mean.empty()) {
    const size_t size = graft_model_predictions(problem.model.get(), dataset);
    std::copy(predicted.mean.begin(), predicted.mean.end(), new_row(mean, replicate, size).data);
    std::copy(predicted.sd.begin(), predicted.sd.end(), new_row(sd, replicate, size).data);
  }
  gsl_vector last_anchor{};
  if (stated.anchor_size() != 0) {
    last_anchor = new_row(anchor, replicate, stated.anchor_size());
    check(graft_sampler_anchor(finished, dataset, &last_anchor));
    find_model_error_sd(stated, last_anchor.data,
                        new_row(model_error_sd, replicate, observed.size()));
  }
  if (!mean.empty() && !noise_sd.empty())
    *new_row(chi_squared, replicate, 1).data =
        stated.is_linear ? linear_chi_squared(problem.model.get(), dataset, samples,
                                              anchor.empty() ? nullptr : &last_anchor)
                         : independent_chi_squared(*this, replicate);
  return predicted.failure;
}

} // namespace graft::io
