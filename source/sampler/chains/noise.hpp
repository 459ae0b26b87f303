// Sources of the random numbers of a random walk. Both are asked in the same order: a step's
// increments, then its uniforms.
#pragma once

#include "core/arrays.hpp"
#include "core/random.hpp"

#include <graft/cpu.hpp>

#include <gsl/gsl_randist.h>
#include <gsl/gsl_rng.h>

namespace graft {

class Noise {
public:
  virtual ~Noise() = default;
  // Standard normals, parameters x chains: to full precision, or just enough for a proposal.
  virtual void normals(Matrix z) = 0;
  virtual void increments(size_t step, Matrix z) = 0;
  virtual void uniforms(size_t step, double *u, size_t chains) = 0;
};

// Fills host memory, and consumes the generator as the old loops did, so that baselines survive.
class GslNoise final : public Noise {
public:
  explicit GslNoise(const gsl_rng *r) : r_(r) {}

  void normals(Matrix z) override {
    for (size_t i = 0; i < z.rows; ++i)
      for (size_t j = 0; j < z.columns; ++j)
        z(i, j) = gsl_ran_ugaussian(r_);
  }

  void increments(size_t /*step*/, Matrix z) override { normals(z); }

  void uniforms(size_t /*step*/, double *u, size_t chains) override {
    for (size_t j = 0; j < chains; ++j)
      u[j] = gsl_rng_uniform(r_);
  }

private:
  const gsl_rng *r_;
};

// The same draws, in a GPU's memory.
template <class Exec>
class UploadedGslNoise final : public Noise {
public:
  UploadedGslNoise(Exec &exec, const gsl_rng *r) : exec_(exec), on_host_(r) {}

  void normals(Matrix z) override {
    const Matrix drawn = drawn_.matrix(z.rows, z.columns);
    on_host_.normals(drawn);
    upload(drawn, z);
  }

  void increments(size_t /*step*/, Matrix z) override { normals(z); }

  void uniforms(size_t step, double *u, size_t chains) override {
    const Matrix drawn = drawn_.matrix(1, chains);
    on_host_.uniforms(step, drawn.data, chains);
    upload(drawn, as_row(u, chains));
  }

private:
  void upload(ConstMatrix drawn, Matrix to) {
    exec_.copy(drawn, to);
    exec_.synchronize();
  }

  Exec &exec_;
  GslNoise on_host_;
  Buffer<Cpu> drawn_;
};

// The random numbers of one stage's moves. Chain j is global sample first_sample + j.
struct MoveStreams {
  MoveStreams() = default;
  MoveStreams(std::uint64_t seed, std::uint32_t replicate, std::uint32_t stage, size_t first_sample)
      : propose(seed, replicate, stage, Purpose::propose),
        accept(seed, replicate, stage, Purpose::accept),
        choose(seed, replicate, stage, Purpose::choose), first_sample(first_sample) {}

  RandomStream propose, accept, choose;
  size_t first_sample = 0;
};

template <class Exec>
class PhiloxNoise final : public Noise {
public:
  PhiloxNoise(Exec &exec, MoveStreams streams) : exec_(exec), streams_(streams) {}

  void normals(Matrix z) override { normals(0, z); }

  void normals(size_t step, Matrix z) {
    const MoveStreams streams = streams_;
    exec_.for_each((z.rows + 1) / 2, z.columns, [=] GRAFT_HOST_DEVICE(size_t k, size_t j) {
      const Two<double> pair = streams.propose.normals({streams.first_sample + j, step, k});
      z(2 * k, j) = pair.first;
      if (2 * k + 1 < z.rows)
        z(2 * k + 1, j) = pair.second;
    });
  }

  // The last group of four may be short. Its spare values land on the last row, and the one that
  // belongs there is written after them.
  void increments(size_t step, Matrix z) override {
    const MoveStreams streams = streams_;
    exec_.for_each((z.rows + 3) / 4, z.columns, [=] GRAFT_HOST_DEVICE(size_t k, size_t j) {
      const auto four = streams.propose.increments({streams.first_sample + j, step, k});
      const size_t last = z.rows - 1;
      z(Least{}(4 * k + 3, last), j) = four.d;
      z(Least{}(4 * k + 2, last), j) = four.c;
      z(Least{}(4 * k + 1, last), j) = four.b;
      z(4 * k, j) = four.a;
    });
  }

  void uniforms(size_t step, double *u, size_t chains) override {
    const MoveStreams streams = streams_;
    exec_.for_each(chains, [=] GRAFT_HOST_DEVICE(size_t j) {
      u[j] = streams.accept.uniform({streams.first_sample + j, step, 0});
    });
  }

private:
  Exec &exec_;
  MoveStreams streams_;
};

} // namespace graft
