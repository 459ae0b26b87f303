#include "io/predictions.hpp"

#include "api/handles.hpp"

#include <graft/cpu.hpp>

#include <gsl/gsl_statistics_double.h>

#include <algorithm>
#include <cstdio>

namespace graft::io {
namespace {

struct Report {
  graft_status status;
  std::array<char, 1024> message;
};

Report predict(const graft_model *model, size_t dataset, ConstMatrix samples, Matrix result) {
  if (samples.rows == 0)
    return {};
  const gsl_matrix x =
      gsl_matrix_const_view_array(samples.data, samples.rows, samples.columns).matrix;
  gsl_matrix values = gsl_matrix_view_array(result.data, result.rows, result.columns).matrix;
  Report report{graft_model_predict(model, dataset, &x, &values), {}};
  std::snprintf(report.message.data(), report.message.size(), "%s", graft_last_error());
  return report;
}

} // namespace

// From evenly spaced samples, since a prediction may be long.
Predictions::Predictions(const graft_model *model, size_t dataset, const graft_sampler &finished,
                         const gsl_matrix &samples) {
  const size_t size = graft_model_predictions(model, dataset);
  if (size == 0)
    return;
  const Communicator &ranks = *finished.ranks;
  const size_t most = std::clamp<size_t>((size_t{1} << 26) / size, 16, 512);
  const size_t spacing = (finished.options.samples - 1) / most + 1;
  const size_t count = finished.options.samples / spacing;
  std::vector<size_t> at_root(ranks.size());
  std::vector<size_t> shares(ranks.size());
  at_root[0] = count;
  for (size_t rank = 0; rank < shares.size(); ++rank)
    shares[rank] = Split{count, ranks.size()}.size(rank);

  std::array<Buffer<Cpu>, 4> buffers;
  const Matrix chosen = buffers[0].matrix(at_root[ranks.rank()], finished.parameters);
  const Matrix own = buffers[1].matrix(shares[ranks.rank()], finished.parameters);
  const Matrix own_values = buffers[2].matrix(own.rows, size);
  const Matrix values = buffers[3].matrix(chosen.rows, size);
  Cpu().copy(ConstMatrix(samples.data, chosen.rows, chosen.columns, samples.tda * spacing), chosen);
  ranks.deal(chosen, at_root, own, shares);
  for (const Report &report : ranks.gather(predict(model, dataset, own, own_values))) {
    if (report.status == GRAFT_SUCCESS)
      continue;
    if (report.status != GRAFT_INVALID_ARGUMENT) { // which says that it needs a GPU
      mean = sd = std::vector<double>(size, NAN);
      failure = report.message.data();
    }
    return;
  }
  ranks.deal(own_values, shares, values, at_root);
  for (size_t i = 0; i < size && ranks.is_root(); ++i) {
    mean.push_back(gsl_stats_mean(values.data + i, size, count));
    sd.push_back(gsl_stats_sd_m(values.data + i, size, count, mean.back()));
  }
}

} // namespace graft::io
