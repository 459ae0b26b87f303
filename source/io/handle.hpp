// Owners for the C API's handles, and its statuses as exceptions.
#pragma once

#include <graft/cascade.h>
#include <graft/error.hpp>
#include <graft/krylov.h>
#include <graft/result.h>
#include <graft/sparse_solver.h>

#include <memory>

namespace graft::io {

struct Free {
  void operator()(graft_cascade *cascade) const { graft_cascade_free(cascade); }
  void operator()(graft_krylov *solver) const { graft_krylov_free(solver); }
  void operator()(graft_sparse_options *options) const { graft_sparse_options_free(options); }
  void operator()(graft_sparse_solver *solver) const { graft_sparse_solver_free(solver); }
  void operator()(graft_operator *a) const { graft_operator_free(a); }
  void operator()(graft_product_options *options) const { graft_product_options_free(options); }
  void operator()(graft_model *model) const { graft_model_free(model); }
  void operator()(graft_prior *prior) const { graft_prior_free(prior); }
  void operator()(graft_result *result) const { graft_result_free(result); }
  void operator()(graft_sampler *sampler) const { graft_sampler_free(sampler); }
  void operator()(graft_sampler_options *options) const { graft_sampler_options_free(options); }
};

template <class T>
using Handle = std::unique_ptr<T, Free>;

inline void check(graft_status status) {
  if (status != GRAFT_SUCCESS)
    throw Error(status, graft_last_error());
}

template <class T, class... Parameters, class... Arguments>
Handle<T> allocate(graft_status (*alloc)(T **, Parameters...), Arguments... arguments) {
  T *handle = nullptr;
  check(alloc(&handle, arguments...));
  return Handle<T>(handle);
}

} // namespace graft::io
