#include "sampler/replicates/replicate.hpp"

#include <graft/buffer.hpp>
#include <graft/cpu.hpp>

namespace graft {
namespace {

// To every rank whose destination is not empty.
void collect(const Replicate &replicate, ConstMatrix own, Matrix destination) {
  const Communicator &ranks = *replicate.ranks;
  std::vector<size_t> have;
  have.reserve(ranks.size());
  for (size_t rank = 0; rank < ranks.size(); ++rank)
    have.push_back(replicate.split().size(rank));
  Buffer<Cpu> buffer;
  const bool is_padded = destination.stride != destination.columns;
  const Matrix all = is_padded ? buffer.matrix(destination.rows, own.columns) : destination;
  const std::vector<size_t> wishes = ranks.gather(destination.rows);
  for (size_t rank = 0; rank < ranks.size(); ++rank)
    if (wishes[rank] != 0) {
      std::vector<size_t> want(ranks.size());
      want[rank] = wishes[rank];
      ranks.deal(own, have, all, want);
    }
  if (is_padded)
    Cpu().copy(all, destination);
}

} // namespace

std::vector<double> Replicate::first_samples(size_t count) const {
  std::vector<double> rows(count * parameters);
  sampler->copy_samples({rows.data(), count, parameters}, {});
  return rows;
}

// A cascade's likelihoods are evaluated on request, which may take all ranks.
void Replicate::gather_samples(Matrix samples, Matrix log_likelihood) const {
  if (ranks->size() == 1) {
    sampler->copy_samples(samples, log_likelihood);
    return;
  }
  std::array<Buffer<Cpu>, 2> buffers;
  const Matrix own_samples = buffers[0].matrix(local_size(), parameters);
  const Matrix own_likelihoods = buffers[1].matrix(local_size(), 1);
  sampler->copy_samples(own_samples, own_likelihoods);
  collect(*this, own_samples, samples);
  collect(*this, own_likelihoods, log_likelihood);
}

} // namespace graft
