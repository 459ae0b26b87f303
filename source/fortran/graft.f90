! Graft for Fortran. Use this module only: the others may change in any release.
module graft
  use graft_constants
  use graft_library, only: graft_status_string, graft_last_status, graft_last_error, &
    graft_set_device, graft_version
  use graft_dense
  use graft_batches
  use graft_sparse
  use graft_priors
  use graft_likelihoods, only: graft_likelihood, graft_differentiable_likelihood, &
    graft_log_likelihood_function, graft_gradient_subroutine
  use graft_models
  use graft_samplers
  use graft_results
  implicit none
  private :: prior_handle, model_handle, alloc_options
end module
