// What the handles of <graft/uq.h> hold.
#pragma once

#include "uq/methods.hpp"

struct graft_uq_inputs {
  graft::uq::Inputs list;
};

struct graft_uq_model {
  graft::uq::BlackBox box;
};

struct graft_uq_options {
  graft::uq::Settings values;
  std::shared_ptr<const graft::Communicator> ranks = std::make_shared<graft::SingleProcess>();
};

struct graft_uq_result {
  graft::uq::Result found;
  graft::uq::Settings settings;
};
