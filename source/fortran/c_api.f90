! The structs and functions of Graft's C headers that the module uses.
module graft_c_api
  use, intrinsic :: iso_c_binding
  implicit none

  type, bind(c) :: gsl_vector
    integer(c_size_t) :: size, stride
    type(c_ptr) :: data, block = c_null_ptr
    integer(c_int) :: owner = 0
  end type

  type, bind(c) :: gsl_matrix
    integer(c_size_t) :: rows, columns, tda
    type(c_ptr) :: data, block = c_null_ptr
    integer(c_int) :: owner = 0
  end type

  type, bind(c) :: c_batch
    integer(c_size_t) :: samples, parameters
    type(c_ptr) :: x, stream, message
  end type

  ! Version 1 of graft_model_interface, which every later release takes.
  type, bind(c) :: c_model_interface
    integer(c_int) :: version = 1, thread_safe = 0
    type(c_funptr) :: setup = c_null_funptr, release = c_null_funptr
    type(c_funptr) :: sample_log_likelihood = c_null_funptr
    type(c_funptr) :: log_likelihood = c_null_funptr, gradient = c_null_funptr
    type(c_funptr) :: predictions_devices_and_priors(10) = c_null_funptr
  end type

  interface
    pure integer(c_size_t) function c_strlen(text) bind(c, name="strlen")
      import
      type(c_ptr), value :: text
    end function

    ! ---- <graft/status.h>, <graft/binding.h> and <graft/device.h>

    pure type(c_ptr) function c_status_string(status) bind(c, name="graft_status_string")
      import
      integer(c_int), value :: status
    end function

    integer(c_int) function c_last_status() bind(c, name="graft_last_status")
      import
    end function

    pure type(c_ptr) function c_last_error() bind(c, name="graft_last_error")
      import
    end function

    integer(c_int) function c_set_last_error(status, message) bind(c, name="graft_set_last_error")
      import
      integer(c_int), value :: status
      character(kind=c_char), intent(in) :: message(*)
    end function

    integer(c_int) function c_set_device(device) bind(c, name="graft_set_device")
      import
      character(kind=c_char), intent(in), optional :: device(*)
    end function

    pure type(c_ptr) function c_version() bind(c, name="graft_version")
      import
    end function

    ! ---- <graft/dense.h> and <graft/batch.h>

    integer(c_int) function c_solve(a, b, x) bind(c, name="graft_solve")
      import
      type(gsl_matrix), intent(in) :: a
      type(gsl_vector) :: b, x
    end function

    integer(c_int) function c_solve_many(a, b, x) bind(c, name="graft_solve_many")
      import
      type(gsl_matrix), intent(in) :: a
      type(gsl_matrix) :: b, x
    end function

    integer(c_int) function c_invert(a, inverse) bind(c, name="graft_invert")
      import
      type(gsl_matrix) :: a, inverse
    end function

    integer(c_int) function c_solve_batched(count, n, a, b, x, status) &
        bind(c, name="graft_solve_batched")
      import
      integer(c_size_t), value :: count, n
      type(c_ptr), value :: a, b, x
      integer(c_int), intent(out) :: status(*)
    end function

    integer(c_int) function c_invert_batched(count, n, a, inverse, status) &
        bind(c, name="graft_invert_batched")
      import
      integer(c_size_t), value :: count, n
      type(c_ptr), value :: a, inverse
      integer(c_int), intent(out) :: status(*)
    end function

    ! ---- <graft/prior.h>

    integer(c_int) function c_prior_alloc(prior) bind(c, name="graft_prior_alloc")
      import
      type(c_ptr), intent(out) :: prior
    end function

    integer(c_int) function c_prior_add(prior, count, family, values, value_count, low, high) &
        bind(c, name="graft_prior_add")
      import
      type(c_ptr), value :: prior
      integer(c_size_t), value :: count, value_count
      character(kind=c_char), intent(in) :: family(*)
      real(c_double), intent(in) :: values(*)
      real(c_double), value :: low, high
    end function

    integer(c_int) function c_prior_add_multivariate_normal(prior, mean, covariance, low, high) &
        bind(c, name="graft_prior_add_multivariate_normal")
      import
      type(c_ptr), value :: prior
      type(gsl_vector), intent(in) :: mean
      type(gsl_matrix), intent(in) :: covariance
      type(gsl_vector), intent(in), optional :: low, high
    end function

    subroutine c_prior_free(prior) bind(c, name="graft_prior_free")
      import
      type(c_ptr), value :: prior
    end subroutine

    ! ---- <graft/model.h>

    integer(c_int) function c_model_alloc_linear(model, green, data, covariance) &
        bind(c, name="graft_model_alloc_linear")
      import
      type(c_ptr), intent(out) :: model
      type(gsl_matrix), intent(in) :: green, covariance
      type(gsl_vector), intent(in) :: data
    end function

    integer(c_int) function c_model_alloc_linear_sd(model, green, data, sd) &
        bind(c, name="graft_model_alloc_linear_sd")
      import
      type(c_ptr), intent(out) :: model
      type(gsl_matrix), intent(in) :: green
      type(gsl_vector), intent(in) :: data, sd
    end function

    integer(c_int) function c_model_alloc(model, functions, self, parameters, predictions) &
        bind(c, name="graft_model_alloc")
      import
      type(c_ptr), intent(out) :: model
      type(c_model_interface), intent(in) :: functions
      type(c_ptr), value :: self
      integer(c_size_t), value :: parameters, predictions
    end function

    integer(c_int) function c_model_alloc_joint(model, parameters) &
        bind(c, name="graft_model_alloc_joint")
      import
      type(c_ptr), intent(out) :: model
      integer(c_size_t), value :: parameters
    end function

    integer(c_int) function c_model_add(model, part, parameters) bind(c, name="graft_model_add")
      import
      type(c_ptr), value :: model, part
      integer(c_size_t), intent(in), optional :: parameters(*)
    end function

    integer(c_int) function c_model_set_noise_scale(model, dataset, parameter) &
        bind(c, name="graft_model_set_noise_scale")
      import
      type(c_ptr), value :: model
      integer(c_size_t), value :: dataset, parameter
    end function

    pure integer(c_size_t) function c_model_parameters(model) bind(c, name="graft_model_parameters")
      import
      type(c_ptr), value :: model
    end function

    subroutine c_model_free(model) bind(c, name="graft_model_free")
      import
      type(c_ptr), value :: model
    end subroutine

    ! ---- <graft/sampler.h>

    integer(c_int) function c_sampler_options_alloc(options) &
        bind(c, name="graft_sampler_options_alloc")
      import
      type(c_ptr), intent(out) :: options
    end function

    integer(c_int) function c_sampler_options_set_samples(options, samples) &
        bind(c, name="graft_sampler_options_set_samples")
      import
      type(c_ptr), value :: options
      integer(c_size_t), value :: samples
    end function

    integer(c_int) function c_sampler_options_set_replicate(options, replicate) &
        bind(c, name="graft_sampler_options_set_replicate")
      import
      type(c_ptr), value :: options
      integer(c_size_t), value :: replicate
    end function

    integer(c_int) function c_sampler_options_set_steps(options, steps) &
        bind(c, name="graft_sampler_options_set_steps")
      import
      type(c_ptr), value :: options
      integer(c_size_t), value :: steps
    end function

    integer(c_int) function c_sampler_options_set_max_steps(options, max_steps) &
        bind(c, name="graft_sampler_options_set_max_steps")
      import
      type(c_ptr), value :: options
      integer(c_size_t), value :: max_steps
    end function

    integer(c_int) function c_sampler_options_set_max_stages(options, max_stages) &
        bind(c, name="graft_sampler_options_set_max_stages")
      import
      type(c_ptr), value :: options
      integer(c_size_t), value :: max_stages
    end function

    integer(c_int) function c_sampler_options_set_prior_only(options, prior_only) &
        bind(c, name="graft_sampler_options_set_prior_only")
      import
      type(c_ptr), value :: options
      integer(c_int), value :: prior_only
    end function

    integer(c_int) function c_sampler_options_set_seed(options, seed) &
        bind(c, name="graft_sampler_options_set_seed")
      import
      type(c_ptr), value :: options
      integer(c_int64_t), value :: seed
    end function

    integer(c_int) function c_sampler_options_set_move(options, move) &
        bind(c, name="graft_sampler_options_set_move")
      import
      type(c_ptr), value :: options
      character(kind=c_char), intent(in) :: move(*)
    end function

    subroutine c_sampler_options_free(options) bind(c, name="graft_sampler_options_free")
      import
      type(c_ptr), value :: options
    end subroutine

    integer(c_int) function c_sampler_alloc(sampler, model, prior, options) &
        bind(c, name="graft_sampler_alloc")
      import
      type(c_ptr), intent(out) :: sampler
      type(c_ptr), value :: model, prior, options
    end function

    subroutine c_sampler_free(sampler) bind(c, name="graft_sampler_free")
      import
      type(c_ptr), value :: sampler
    end subroutine

    integer(c_int) function c_sampler_iterate(sampler) bind(c, name="graft_sampler_iterate")
      import
      type(c_ptr), value :: sampler
    end function

    pure integer(c_int) function c_sampler_done(sampler) bind(c, name="graft_sampler_done")
      import
      type(c_ptr), value :: sampler
    end function

    integer(c_int) function c_sampler_test(sampler) bind(c, name="graft_sampler_test")
      import
      type(c_ptr), value :: sampler
    end function

    integer(c_int) function c_sampler_log_evidence(sampler, log_evidence) &
        bind(c, name="graft_sampler_log_evidence")
      import
      type(c_ptr), value :: sampler
      real(c_double), intent(out) :: log_evidence
    end function

    integer(c_int) function c_sampler_samples(sampler, samples, log_likelihood) &
        bind(c, name="graft_sampler_samples")
      import
      type(c_ptr), value :: sampler
      type(gsl_matrix), optional :: samples
      type(gsl_vector), optional :: log_likelihood
    end function

    pure integer(c_size_t) function c_sampler_size(sampler) bind(c, name="graft_sampler_size")
      import
      type(c_ptr), value :: sampler
    end function

    pure integer(c_size_t) function c_sampler_stages(sampler) bind(c, name="graft_sampler_stages")
      import
      type(c_ptr), value :: sampler
    end function

    pure type(c_ptr) function c_sampler_device(sampler) bind(c, name="graft_sampler_device")
      import
      type(c_ptr), value :: sampler
    end function

    pure type(c_ptr) function c_sampler_move(sampler) bind(c, name="graft_sampler_move")
      import
      type(c_ptr), value :: sampler
    end function

    pure real(c_double) function c_sampler_stage(sampler, stage, field) &
        bind(c, name="graft_sampler_stage")
      import
      type(c_ptr), value :: sampler
      integer(c_size_t), value :: stage
      integer(c_int), value :: field
    end function
  end interface
end module
