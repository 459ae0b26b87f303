// What the C API's opaque handles hold.
#pragma once

#include "sampler/replicates/replicate.hpp"
#include "sampler/result/result.hpp"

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
};

struct graft_sampler_options {
  graft::SamplerOptions values;
  std::shared_ptr<const graft::Communicator> ranks = std::make_shared<graft::SingleProcess>();
  graft_progress_fn progress = nullptr;
  void *progress_data = nullptr;
};

struct graft_sampler : graft::Replicate {
  std::vector<graft::Part> datasets; // which the ranks compare again at the end
};

struct graft_result {
  graft::Result result;
};
