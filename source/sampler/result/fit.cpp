#include "sampler/result/fit.hpp"

#include "model/chi_squared.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace graft {
namespace {

// An earlier replicate that left no row gets NaN, and so does this one if values is empty.
void add_row(std::vector<double> &rows, size_t replicate, size_t size,
             const std::vector<double> &values) {
  rows.resize((replicate + 1) * size, NAN);
  std::copy(values.begin(), values.end(), &rows[replicate * size]);
}

// The roots of the diagonal of K C K^T, where column k of K is kernel k times the anchor.
std::vector<double> model_error_sd(const StatedData &data, const std::vector<double> &anchor) {
  std::vector<double> sd(data.observed.size());
  std::vector<double> row(data.kernels.size());
  for (size_t i = 0; i < sd.size(); ++i) {
    for (size_t k = 0; k < row.size(); ++k)
      row[k] = std::inner_product(anchor.begin(), anchor.end(), &data.kernels[k][i * anchor.size()],
                                  0.0);
    double variance = 0;
    for (size_t k = 0; k < row.size(); ++k)
      variance += row[k] * std::inner_product(row.begin(), row.end(),
                                              &data.kernel_covariance[k * row.size()], 0.0);
    sd[i] = std::sqrt(std::max(variance, 0.0));
  }
  return sd;
}

// The mean prediction of a linear data set is that of the mean sample. NaN if that overflows.
double linear_chi_squared(const Part &dataset, ConstMatrix samples,
                          const std::vector<double> &anchor) {
  std::vector<double> mean(samples.columns);
  for (size_t j = 0; j < samples.rows; ++j)
    for (size_t i = 0; i < mean.size(); ++i)
      mean[i] += samples(j, i);
  mean = pick(mean, dataset.parameters);
  for (double &value : mean) {
    value /= static_cast<double>(samples.rows);
    if (!std::isfinite(value))
      return NAN;
  }
  return whitened_misfit(*dataset.linear, mean, anchor);
}

double independent_chi_squared(const Fit &fit, size_t replicate) {
  const size_t size = fit.observed.size();
  double sum = 0;
  for (size_t i = 0; i < size; ++i)
    sum += std::pow((fit.observed[i] - fit.mean[replicate * size + i]) / fit.noise_sd[i], 2);
  return sum;
}

} // namespace

void extend_fit(Fit &fit, size_t replicate, const Part &dataset, const Predictions &predicted,
                ConstMatrix samples, const std::vector<double> &anchor) {
  if (replicate == 0 && dataset.data) {
    fit.observed = dataset.data->observed;
    fit.noise_sd = dataset.data->noise_sd;
    fit.noise_scale = dataset.noise_scale;
  }
  if (!predicted.mean.empty() || !fit.mean.empty()) {
    add_row(fit.mean, replicate, dataset.predictions(), predicted.mean);
    add_row(fit.sd, replicate, dataset.predictions(), predicted.sd);
  }
  if (!anchor.empty()) {
    add_row(fit.anchor, replicate, anchor.size(), anchor);
    add_row(fit.model_error_sd, replicate, fit.observed.size(),
            model_error_sd(*dataset.data, anchor));
  }
  if (!fit.mean.empty() && !fit.noise_sd.empty())
    add_row(fit.chi_squared, replicate, 1,
            {dataset.linear ? linear_chi_squared(dataset, samples, anchor)
                            : independent_chi_squared(fit, replicate)});
}

} // namespace graft
