// What the handles of <graft/uq.h> hold, and a check that its entry points share.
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

namespace graft {

// require_finite, for a view that may have padding.
inline ConstMatrix finite_view(const char *name, ConstMatrix view) {
  for (size_t i = 0; i < view.rows; ++i)
    for (size_t j = 0; j < view.columns; ++j)
      if (!std::isfinite(view(i, j)))
        throw not_finite(name, view(i, j), i * view.columns + j, view.columns);
  return view;
}

} // namespace graft
