// What the C API's opaque handles hold.
#pragma once

#include "api/device.hpp"

struct graft_prior {
  struct Block {
    std::size_t count;
    graft::Marginal marginal;
  };
  std::vector<Block> blocks;
  std::size_t parameters = 0;
};

struct graft_model {
  graft::LeastSquares reduced;
};

struct graft_sampler_options {
  graft::SamplerOptions values;
};

struct graft_sampler {
  std::unique_ptr<graft::Sampler> sampler;
  graft::SamplerOptions options;
  std::size_t parameters;
  graft::Device device;
};
