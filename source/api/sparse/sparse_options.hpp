// What a graft_sparse_options holds.
#pragma once

#include "api/sparse/preconditioners.hpp"

#include <graft/ranks.hpp>
#include <graft/sparse_solver.h>

#include <string>

struct graft_sparse_options {
  graft::sparse::Settings settings;
  std::string schedule;
  graft::NearNull near_null;
  graft_sparse_report_fn report = nullptr;
  void *report_data = nullptr;
  graft::Ranks ranks;
};

namespace graft {

const char *name_of(sparse::Method method);

} // namespace graft
