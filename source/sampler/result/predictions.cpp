#include "sampler/result/predictions.hpp"

#include "core/failure.hpp"

#include <graft/buffer.hpp>
#include <graft/cpu.hpp>

#include <algorithm>
#include <cstdio>

namespace graft {
namespace {

// Of each prediction: its mean, and the sum of its squared distances from that.
class RunningMoments {
public:
  explicit RunningMoments(size_t size) : values_(2 * size) {}

  Matrix rows() { return {values_.data(), 2, values_.size() / 2}; }

  // Takes in those of more samples (Chan, Golub and LeVeque, 1983). One sample has no squares.
  void add(double count, const double *mean, const double *squares) {
    const Matrix own = rows();
    const double share = count / (count_ + count);
    for (size_t i = 0; i < own.columns; ++i) {
      const double distance = mean[i] - own(0, i);
      own(0, i) += share * distance;
      own(1, i) += count_ * share * distance * distance + (squares != nullptr ? squares[i] : 0);
    }
    count_ += count;
  }

private:
  std::vector<double> values_;
  double count_ = 0;
};

struct PredictionStatus {
  graft_status status;
  std::array<char, 1024> message;
};

PredictionStatus predict(const Devices &devices, const Part &dataset, ConstMatrix samples,
                         RunningMoments &moments) {
  const size_t size = moments.rows().columns;
  const size_t batch = Predictions::batch(size);
  std::vector<double> values(std::min(batch, samples.rows) * size);
  for (size_t first = 0; first < samples.rows; first += batch) {
    const size_t rows = std::min(batch, samples.rows - first);
    try {
      devices.evaluate(dataset, UserModel::Quantity::prediction,
                       samples.block(first, 0, rows, samples.columns), {values.data(), rows, size});
    } catch (...) {
      const auto [status, cause] = current_failure();
      PredictionStatus report{status, {}};
      std::snprintf(report.message.data(), report.message.size(), "%s", cause);
      return report;
    }
    for (size_t j = 0; j < rows; ++j)
      moments.add(1, &values[j * size], nullptr);
  }
  return {};
}

// One rank after another, so that the root needs no room for them all.
void add_at_root(const Communicator &ranks, const std::vector<size_t> &shares,
                 RunningMoments &moments) {
  Buffer<Cpu> buffer;
  const Matrix own = moments.rows();
  for (size_t rank = 1; rank < ranks.size(); ++rank) {
    if (shares[rank] == 0)
      continue;
    std::vector<size_t> have(ranks.size());
    std::vector<size_t> want(ranks.size());
    have[rank] = want[0] = own.rows;
    const Matrix theirs = buffer.matrix(want[ranks.rank()], own.columns);
    ranks.deal(own, have, theirs, want);
    if (ranks.is_root())
      moments.add(static_cast<double>(shares[rank]), theirs.row(0), theirs.row(1));
  }
}

} // namespace

size_t Predictions::batch(size_t size) {
  return std::clamp<size_t>((size_t{1} << 19) / size, 4, 512);
}

// From evenly spaced samples, since a prediction may be long.
Predictions::Predictions(const Devices &devices, const Part &dataset, const Replicate &finished,
                         ConstMatrix samples) {
  const size_t size = dataset.predictions();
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

  std::array<Buffer<Cpu>, 2> buffers;
  const Matrix chosen = buffers[0].matrix(at_root[ranks.rank()], finished.parameters);
  const Matrix own = buffers[1].matrix(shares[ranks.rank()], finished.parameters);
  Cpu().copy(ConstMatrix(samples.data, chosen.rows, chosen.columns, samples.stride * spacing),
             chosen);
  ranks.deal(chosen, at_root, own, shares);
  RunningMoments moments(size);
  for (const PredictionStatus &report : ranks.gather(predict(devices, dataset, own, moments))) {
    if (report.status == GRAFT_SUCCESS)
      continue;
    if (report.status != GRAFT_INVALID_ARGUMENT) { // which says that it needs a GPU
      mean = sd = std::vector<double>(size, NAN);
      failure = report.message.data();
    }
    return;
  }
  add_at_root(ranks, shares, moments);
  if (!ranks.is_root())
    return;
  const ConstMatrix found = moments.rows();
  mean.assign(found.row(0), found.row(1));
  sd.resize(size);
  for (size_t i = 0; i < size; ++i)
    sd[i] = std::sqrt(found(1, i) / static_cast<double>(count - 1));
}

} // namespace graft
