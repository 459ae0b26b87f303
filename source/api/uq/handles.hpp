// What the handles of <graft/uq.h> hold.
#pragma once

#include "uq/methods.hpp"

struct graft_uq_inputs {
  graft::uq::RandomInputs list;
};

struct graft_uq_model {
  graft::uq::BlackBox box;
};

struct graft_uq_options {
  graft::uq::StudySettings values;
  std::shared_ptr<const graft::Communicator> ranks = std::make_shared<graft::SingleProcess>();
};

struct graft_uq_result {
  graft::uq::StudyResult found;
  graft::uq::StudySettings settings;
};
