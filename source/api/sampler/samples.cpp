// The C entry points that copy out a population, from one rank or from all.
#include <graft/sampler.h>

#include "api/arguments.hpp"
#include "api/guard.hpp"
#include "api/sampler/handles.hpp"

using namespace graft;

namespace {

// What a caller asked for; either may be empty.
struct Destination {
  Matrix samples, log_likelihood;

  Destination(gsl_matrix *rows, gsl_vector *column, size_t size, size_t parameters)
      : samples(rows != nullptr ? view_of("samples", rows, size, parameters) : Matrix()),
        log_likelihood(column != nullptr ? view_of("log_likelihood", column, size) : Matrix()) {}
};

// A cascade's likelihoods are evaluated on request, which may take all ranks.
struct OwnSamples {
  explicit OwnSamples(const graft_sampler &sampler)
      : samples(buffers[0].matrix(graft_sampler_local_size(&sampler), sampler.parameters)),
        log_likelihood(buffers[1].matrix(samples.rows, 1)) {
    sampler.sampler->copy_samples(samples, log_likelihood);
  }

  std::array<Buffer<Cpu>, 2> buffers;
  Matrix samples, log_likelihood;
};

// To every rank whose destination is not empty.
void collect(const graft_sampler &sampler, ConstMatrix own, Matrix destination) {
  const Communicator &ranks = *sampler.ranks;
  std::vector<size_t> have;
  have.reserve(ranks.size());
  for (size_t rank = 0; rank < ranks.size(); ++rank)
    have.push_back(sampler.split().size(rank));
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

size_t graft_sampler_local_size(const graft_sampler *sampler) {
  return sampler != nullptr ? sampler->split().size(sampler->ranks->rank()) : 0;
}

graft_status graft_sampler_samples(const graft_sampler *sampler, gsl_matrix *samples,
                                   gsl_vector *log_likelihood) {
  return guard([&] {
    require("sampler", sampler).ranks->together([&] {
      const Destination to(samples, log_likelihood, sampler->options.samples, sampler->parameters);
      if (sampler->ranks->size() == 1) {
        sampler->sampler->copy_samples(to.samples, to.log_likelihood);
        return;
      }
      const OwnSamples own(*sampler);
      collect(*sampler, own.samples, to.samples);
      collect(*sampler, own.log_likelihood, to.log_likelihood);
    });
  });
}

graft_status graft_sampler_local_samples(const graft_sampler *sampler, gsl_matrix *samples,
                                         gsl_vector *log_likelihood) {
  return guard([&] {
    require("sampler", sampler).ranks->together([&] {
      const size_t size = graft_sampler_local_size(sampler);
      const Destination to(samples, log_likelihood, size, sampler->parameters);
      Buffer<Cpu> unwanted;
      sampler->sampler->copy_samples(
          to.samples, log_likelihood != nullptr ? to.log_likelihood : unwanted.matrix(size, 1));
    });
  });
}
