! <graft/result.h>. Parameters, data sets, replicates, stages and warnings are counted from 1.
module graft_results
  use graft_c_result_api
  use graft_constants
  use graft_library
  use graft_errors
  use graft_priors
  use graft_models
  use graft_samplers, only: alloc_options
  implicit none
  private
  public :: graft_result, graft_progress, graft_parameter_summary, graft_fit_summary
  public :: graft_sample, graft_result_free, graft_result_test, graft_result_warnings
  public :: graft_result_warning, graft_result_r_hat, graft_result_log_evidence
  public :: graft_result_log_evidence_error, graft_result_replicates, graft_result_size
  public :: graft_result_parameters, graft_result_samples, graft_result_parameter
  public :: graft_result_datasets, graft_result_fit, graft_result_predictions
  public :: graft_result_stages, graft_result_stage, graft_result_move, graft_result_device

  type :: graft_result
    private
    type(c_ptr) :: handle = c_null_ptr
  end type

  type :: graft_progress
    integer :: replicate, stage, steps
    real(c_double) :: beta
    logical :: stage_is_done
  end type

  abstract interface
    ! True stops the run.
    logical function progress_function(progress)
      import
      type(graft_progress), intent(in) :: progress
    end function
  end interface

  type :: held_progress
    procedure(progress_function), pointer, nopass :: report => null()
  end type

contains

  ! With earlier it is a cascade, whose parameter k is the model's parameters(k), and whose data set
  ! k is datasets(k). Free the result whatever the status is.
  integer function graft_sample(result, model, prior, samples, seed, replicates, replicate, move, &
      steps, max_steps, max_stages, prior_only, progress, earlier, parameters, datasets) &
      result(status)
    type(graft_result), intent(out) :: result
    type(graft_model), intent(in) :: model
    type(graft_prior), intent(in) :: prior
    integer, intent(in), optional :: samples, seed, replicates, replicate
    integer, intent(in), optional :: steps, max_steps, max_stages, parameters(:), datasets(:)
    character(len=*), intent(in), optional :: move
    logical, intent(in), optional :: prior_only
    procedure(progress_function), optional :: progress
    type(graft_result), intent(in), optional :: earlier
    type(held_progress), target :: held
    type(c_ptr) :: options
    integer(c_size_t), allocatable :: parameter_places(:), dataset_places(:)
    status = alloc_options(options, samples, seed, replicate, move, steps, max_steps, max_stages, &
      prior_only)
    if (status == GRAFT_SUCCESS .and. present(replicates)) then
      status = check_least("replicates", replicates, 1)
      if (status == GRAFT_SUCCESS) &
        status = from_c(c_sampler_options_set_replicates(options, int(replicates, c_size_t)))
    end if
    if (status == GRAFT_SUCCESS .and. present(progress)) then
      held%report => progress
      status = from_c(c_sampler_options_set_progress(options, c_funloc(report), c_loc(held)))
    end if
    if (present(earlier)) then
      call take("parameters", parameters, graft_result_parameters(earlier), parameter_places)
      call take("datasets", datasets, graft_result_datasets(earlier), dataset_places)
      if (status == GRAFT_SUCCESS) status = from_c(c_sample_cascade(result%handle, &
        model_handle(model), prior_handle(prior), options, earlier%handle, parameter_places, &
        dataset_places))
    else if (present(parameters) .or. present(datasets)) then
      status = set_last_error(GRAFT_INVALID_ARGUMENT, "parameters and datasets need earlier")
    else if (status == GRAFT_SUCCESS) then
      status = from_c(c_sample(result%handle, model_handle(model), prior_handle(prior), options))
    end if
    call c_sampler_options_free(options)

  contains

    subroutine take(name, indices, count, places)
      character(len=*), intent(in) :: name
      integer, intent(in), optional :: indices(:)
      integer, intent(in) :: count
      integer(c_size_t), allocatable, intent(out) :: places(:)
      if (status /= GRAFT_SUCCESS .or. .not. present(indices)) return
      status = check_shape(name, shape(indices), [count])
      if (status == GRAFT_SUCCESS) status = check_least("an entry of " // name, minval(indices), 1)
      if (status == GRAFT_SUCCESS) places = int(indices - 1, c_size_t)
    end subroutine
  end function

  integer(c_int) function report(progress, data) bind(c, name="")
    type(c_progress), intent(in) :: progress
    type(c_ptr), value :: data
    type(held_progress), pointer :: held
    call c_f_pointer(data, held)
    report = merge(1, 0, held%report(graft_progress(int(progress%replicate) + 1, &
      int(progress%stage) + 1, int(progress%steps), progress%beta, progress%stage_is_done /= 0)))
  end function

  subroutine graft_result_free(result)
    type(graft_result), intent(inout) :: result
    call c_result_free(result%handle)
    result = graft_result()
  end subroutine

  integer function graft_result_test(result) result(status)
    type(graft_result), intent(in) :: result
    status = from_c(c_result_test(result%handle))
  end function

  pure integer function graft_result_warnings(result) result(count)
    type(graft_result), intent(in) :: result
    count = 0
    do while (c_associated(c_result_warning(result%handle, int(count, c_size_t))))
      count = count + 1
    end do
  end function

  ! Padded with blanks, and all blank if there is no such warning.
  function graft_result_warning(result, index) result(text)
    type(graft_result), intent(in) :: result
    integer, intent(in) :: index
    character(len=message_length) :: text
    text = ""
    if (index < 1 .or. index > graft_result_warnings(result)) return
    call read_c_text(c_result_warning(result%handle, int(index - 1, c_size_t)), text)
    call count_from_1(text)
  end function

  pure real(c_double) function graft_result_r_hat(result)
    type(graft_result), intent(in) :: result
    graft_result_r_hat = c_result_r_hat(result%handle)
  end function

  pure real(c_double) function graft_result_log_evidence(result)
    type(graft_result), intent(in) :: result
    graft_result_log_evidence = c_result_log_evidence(result%handle)
  end function

  pure real(c_double) function graft_result_log_evidence_error(result)
    type(graft_result), intent(in) :: result
    graft_result_log_evidence_error = c_result_log_evidence_error(result%handle)
  end function

  pure integer function graft_result_replicates(result)
    type(graft_result), intent(in) :: result
    graft_result_replicates = int(c_result_replicates(result%handle))
  end function

  pure integer function graft_result_size(result)
    type(graft_result), intent(in) :: result
    graft_result_size = int(c_result_size(result%handle))
  end function

  pure integer function graft_result_parameters(result)
    type(graft_result), intent(in) :: result
    graft_result_parameters = int(c_result_parameters(result%handle))
  end function

  pure integer function graft_result_datasets(result)
    type(graft_result), intent(in) :: result
    graft_result_datasets = int(c_result_datasets(result%handle))
  end function

  ! Sample j is samples(:, j), and has the log likelihood log_likelihood(j).
  integer function graft_result_samples(result, samples, log_likelihood) result(status)
    type(graft_result), intent(in) :: result
    real(c_double), intent(inout), optional, contiguous, target :: samples(:, :), log_likelihood(:)
    integer :: n, count
    n = graft_result_parameters(result)
    count = graft_result_size(result)
    status = from_c(c_result_samples(result%handle))
    if (status == GRAFT_SUCCESS .and. present(samples)) &
      status = check_shape("samples", shape(samples), [n, count])
    if (status == GRAFT_SUCCESS .and. present(log_likelihood)) &
      status = check_shape("log_likelihood", shape(log_likelihood), [count])
    if (status == GRAFT_SUCCESS .and. present(samples)) status = &
      from_c(c_result_samples(result%handle, samples=gsl_matrix(count, n, n, c_loc(samples))))
    if (status == GRAFT_SUCCESS .and. present(log_likelihood)) status = from_c( &
      c_result_samples(result%handle, log_likelihood=gsl_vector(count, 1, c_loc(log_likelihood))))
  end function

  integer function graft_result_parameter(result, parameter, summary) result(status)
    type(graft_result), intent(in) :: result
    integer, intent(in) :: parameter
    type(graft_parameter_summary), intent(inout) :: summary
    status = check_least("parameter", parameter, 1)
    if (status == GRAFT_SUCCESS) &
      status = from_c(c_result_parameter(result%handle, int(parameter - 1, c_size_t), summary))
  end function

  integer function graft_result_fit(result, dataset, summary) result(status)
    type(graft_result), intent(in) :: result
    integer, intent(in) :: dataset
    type(graft_fit_summary), intent(inout) :: summary
    status = check_least("dataset", dataset, 1)
    if (status == GRAFT_SUCCESS) &
      status = from_c(c_result_fit(result%handle, int(dataset - 1, c_size_t), summary))
  end function

  integer function graft_result_predictions(result, dataset, mean, sd) result(status)
    type(graft_result), intent(in) :: result
    integer, intent(in) :: dataset
    real(c_double), intent(inout), contiguous, target :: mean(:), sd(:)
    status = check_least("dataset", dataset, 1)
    if (status == GRAFT_SUCCESS) status = check_least("the size of mean", size(mean), 1)
    if (status == GRAFT_SUCCESS) status = check_shape("sd", shape(sd), shape(mean))
    if (status == GRAFT_SUCCESS) &
      status = from_c(c_result_predictions(result%handle, int(dataset - 1, c_size_t), &
        gsl_vector(size(mean), 1, c_loc(mean)), gsl_vector(size(sd), 1, c_loc(sd))))
  end function

  pure integer function graft_result_stages(result, replicate)
    type(graft_result), intent(in) :: result
    integer, intent(in) :: replicate
    graft_result_stages = int(c_result_stages(result%handle, int(replicate, c_size_t) - 1))
  end function

  ! field is a GRAFT_STAGE_ constant. NaN if there is no such stage or field.
  elemental real(c_double) function graft_result_stage(result, replicate, stage, field)
    type(graft_result), intent(in) :: result
    integer, intent(in) :: replicate, stage, field
    graft_result_stage = c_result_stage(result%handle, int(replicate, c_size_t) - 1, &
      int(stage, c_size_t) - 1, int(field, c_int))
  end function

  function graft_result_move(result) result(text)
    type(graft_result), intent(in) :: result
    character(len=c_strlen(c_result_move(result%handle))) :: text
    call read_c_text(c_result_move(result%handle), text)
  end function

  function graft_result_device(result) result(text)
    type(graft_result), intent(in) :: result
    character(len=c_strlen(c_result_device(result%handle))) :: text
    call read_c_text(c_result_device(result%handle), text)
  end function
end module
