// What the C API's opaque handles hold.
#pragma once

#include "api/device.hpp"
#include "sampler/split.hpp"

#include <map>

struct graft_prior {
  struct Block {
    std::size_t count;
    graft::Marginal marginal;
    bool is_from_model;
  };
  std::vector<Block> blocks;
  std::vector<graft::Part> parts; // the multivariate normals
  std::size_t parameters = 0;
};

struct graft_model {
  std::size_t parameters;
  std::vector<graft::Part> parts;
};

struct graft_cascade {
  graft::Cascade earlier;
  std::map<std::size_t, std::vector<double>> anchors; // of each settled data set; most are empty
};

struct graft_sampler_options {
  graft::SamplerOptions values;
  std::shared_ptr<const graft::Communicator> ranks = std::make_shared<graft::SingleProcess>();
};

struct graft_sampler {
  std::unique_ptr<graft::Sampler> sampler;
  graft::SamplerOptions options;
  std::size_t parameters;
  graft::Device device;
  std::shared_ptr<const graft::Communicator> ranks;

  graft::Split split() const { return {options.samples, ranks->size()}; }
};
