! The structs and functions of <graft/result.h>.
module graft_c_result_api
  use graft_c_api
  implicit none

  type, bind(c) :: c_progress
    integer(c_size_t) :: replicate, stage, steps
    real(c_double) :: beta
    integer(c_int) :: stage_is_done
  end type

  type, bind(c) :: graft_parameter_summary
    real(c_double) :: mean, sd, lower, median, upper, r_hat
  end type

  type, bind(c) :: graft_fit_summary
    integer(c_size_t) :: observations
    real(c_double) :: rms_residual, variance_reduction, chi_squared_per_datum, noise_scale
  end type

  interface
    integer(c_int) function c_sampler_options_set_replicates(options, replicates) &
        bind(c, name="graft_sampler_options_set_replicates")
      import
      type(c_ptr), value :: options
      integer(c_size_t), value :: replicates
    end function

    integer(c_int) function c_sampler_options_set_progress(options, progress, data) &
        bind(c, name="graft_sampler_options_set_progress")
      import
      type(c_ptr), value :: options, data
      type(c_funptr), value :: progress
    end function

    integer(c_int) function c_sample(result, model, prior, options) bind(c, name="graft_sample")
      import
      type(c_ptr), intent(out) :: result
      type(c_ptr), value :: model, prior, options
    end function

    integer(c_int) function c_sample_cascade(result, model, prior, options, earlier, &
        parameters, datasets) bind(c, name="graft_sample_cascade")
      import
      type(c_ptr), intent(out) :: result
      type(c_ptr), value :: model, prior, options, earlier
      integer(c_size_t), intent(in), optional :: parameters(*), datasets(*)
    end function

    subroutine c_result_free(result) bind(c, name="graft_result_free")
      import
      type(c_ptr), value :: result
    end subroutine

    integer(c_int) function c_result_test(result) bind(c, name="graft_result_test")
      import
      type(c_ptr), value :: result
    end function

    pure type(c_ptr) function c_result_warning(result, index) bind(c, name="graft_result_warning")
      import
      type(c_ptr), value :: result
      integer(c_size_t), value :: index
    end function

    pure real(c_double) function c_result_r_hat(result) bind(c, name="graft_result_r_hat")
      import
      type(c_ptr), value :: result
    end function

    pure real(c_double) function c_result_log_evidence(result) &
        bind(c, name="graft_result_log_evidence")
      import
      type(c_ptr), value :: result
    end function

    pure real(c_double) function c_result_log_evidence_error(result) &
        bind(c, name="graft_result_log_evidence_error")
      import
      type(c_ptr), value :: result
    end function

    pure integer(c_size_t) function c_result_replicates(result) &
        bind(c, name="graft_result_replicates")
      import
      type(c_ptr), value :: result
    end function

    pure integer(c_size_t) function c_result_size(result) bind(c, name="graft_result_size")
      import
      type(c_ptr), value :: result
    end function

    pure integer(c_size_t) function c_result_parameters(result) &
        bind(c, name="graft_result_parameters")
      import
      type(c_ptr), value :: result
    end function

    pure integer(c_size_t) function c_result_datasets(result) bind(c, name="graft_result_datasets")
      import
      type(c_ptr), value :: result
    end function

    integer(c_int) function c_result_samples(result, samples, log_likelihood) &
        bind(c, name="graft_result_samples")
      import
      type(c_ptr), value :: result
      type(gsl_matrix), intent(in), optional :: samples
      type(gsl_vector), intent(in), optional :: log_likelihood
    end function

    integer(c_int) function c_result_parameter(result, parameter, summary) &
        bind(c, name="graft_result_parameter")
      import
      type(c_ptr), value :: result
      integer(c_size_t), value :: parameter
      type(graft_parameter_summary), intent(inout) :: summary
    end function

    integer(c_int) function c_result_fit(result, dataset, summary) bind(c, name="graft_result_fit")
      import
      type(c_ptr), value :: result
      integer(c_size_t), value :: dataset
      type(graft_fit_summary), intent(inout) :: summary
    end function

    integer(c_int) function c_result_predictions(result, dataset, mean, sd) &
        bind(c, name="graft_result_predictions")
      import
      type(c_ptr), value :: result
      integer(c_size_t), value :: dataset
      type(gsl_vector), intent(in) :: mean, sd
    end function

    pure integer(c_size_t) function c_result_stages(result, replicate) &
        bind(c, name="graft_result_stages")
      import
      type(c_ptr), value :: result
      integer(c_size_t), value :: replicate
    end function

    pure real(c_double) function c_result_stage(result, replicate, stage, field) &
        bind(c, name="graft_result_stage")
      import
      type(c_ptr), value :: result
      integer(c_size_t), value :: replicate, stage
      integer(c_int), value :: field
    end function

    pure type(c_ptr) function c_result_move(result) bind(c, name="graft_result_move")
      import
      type(c_ptr), value :: result
    end function

    pure type(c_ptr) function c_result_device(result) bind(c, name="graft_result_device")
      import
      type(c_ptr), value :: result
    end function
  end interface
end module
