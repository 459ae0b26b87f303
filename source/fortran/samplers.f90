! <graft/sampler.h>. Its options are optional arguments, and stages are counted from 1.
module graft_samplers
  use graft_c_api
  use graft_constants
  use graft_library
  use graft_errors
  use graft_priors
  use graft_models
  implicit none
  private
  public :: graft_sampler, graft_sampler_alloc, graft_sampler_free, graft_sampler_iterate
  public :: graft_sampler_run, graft_sampler_done, graft_sampler_test, graft_sampler_log_evidence
  public :: graft_sampler_samples, graft_sampler_size, graft_sampler_stages, graft_sampler_stage
  public :: graft_sampler_device, graft_sampler_move, alloc_options

  type :: graft_sampler
    private
    type(c_ptr) :: handle = c_null_ptr
    integer :: parameters = 0
  end type

contains

  ! Draws the population from the prior. The model and the prior may be freed afterwards.
  integer function graft_sampler_alloc(sampler, model, prior, samples, seed, replicate, move, &
      steps, max_steps, max_stages, prior_only) result(status)
    type(graft_sampler), intent(out) :: sampler
    type(graft_model), intent(in) :: model
    type(graft_prior), intent(in) :: prior
    integer, intent(in), optional :: samples, seed, replicate, steps, max_steps, max_stages
    character(len=*), intent(in), optional :: move
    logical, intent(in), optional :: prior_only
    type(c_ptr) :: options
    status = alloc_options(options, samples, seed, replicate, move, steps, max_steps, max_stages, &
      prior_only)
    if (status == GRAFT_SUCCESS) status = from_c(c_sampler_alloc(sampler%handle, &
      model_handle(model), prior_handle(prior), options))
    if (status == GRAFT_SUCCESS) sampler%parameters = graft_model_parameters(model)
    call c_sampler_options_free(options)
  end function

  ! The caller frees them, also after a failure.
  integer function alloc_options(options, samples, seed, replicate, move, steps, max_steps, &
      max_stages, prior_only) result(status)
    type(c_ptr), intent(out) :: options
    integer, intent(in), optional :: samples, seed, replicate, steps, max_steps, max_stages
    character(len=*), intent(in), optional :: move
    logical, intent(in), optional :: prior_only
    status = from_c(c_sampler_options_alloc(options))
    call set("samples", samples, 2, c_sampler_options_set_samples)
    call set("replicate", replicate, 0, c_sampler_options_set_replicate)
    call set("steps", steps, 0, c_sampler_options_set_steps)
    call set("max_steps", max_steps, 1, c_sampler_options_set_max_steps)
    call set("max_stages", max_stages, 1, c_sampler_options_set_max_stages)
    if (status == GRAFT_SUCCESS .and. present(seed)) &
      status = from_c(c_sampler_options_set_seed(options, int(seed, c_int64_t)))
    if (status == GRAFT_SUCCESS .and. present(move)) &
      status = from_c(c_sampler_options_set_move(options, trim(move) // c_null_char))
    if (status == GRAFT_SUCCESS .and. present(prior_only)) &
      status = from_c(c_sampler_options_set_prior_only(options, merge(1_c_int, 0_c_int, prior_only)))

  contains

    subroutine set(name, number, least, setter)
      character(len=*), intent(in) :: name
      integer, intent(in), optional :: number
      integer, intent(in) :: least
      procedure(c_sampler_options_set_samples) :: setter
      if (status /= GRAFT_SUCCESS .or. .not. present(number)) return
      status = check_least(name, number, least)
      if (status == GRAFT_SUCCESS) status = from_c(setter(options, int(number, c_size_t)))
    end subroutine
  end function

  subroutine graft_sampler_free(sampler)
    type(graft_sampler), intent(inout) :: sampler
    call c_sampler_free(sampler%handle)
    sampler = graft_sampler()
  end subroutine

  ! One stage.
  integer function graft_sampler_iterate(sampler) result(status)
    type(graft_sampler), intent(inout) :: sampler
    status = from_c(c_sampler_iterate(sampler%handle))
  end function

  ! All stages that are left, and then graft_sampler_test.
  integer function graft_sampler_run(sampler) result(status)
    type(graft_sampler), intent(inout) :: sampler
    do while (.not. graft_sampler_done(sampler))
      status = graft_sampler_iterate(sampler)
      if (status /= GRAFT_SUCCESS) return
    end do
    status = graft_sampler_test(sampler)
  end function

  pure logical function graft_sampler_done(sampler)
    type(graft_sampler), intent(in) :: sampler
    graft_sampler_done = c_sampler_done(sampler%handle) /= 0
  end function

  integer function graft_sampler_test(sampler) result(status)
    type(graft_sampler), intent(in) :: sampler
    status = from_c(c_sampler_test(sampler%handle))
  end function

  integer function graft_sampler_log_evidence(sampler, log_evidence) result(status)
    type(graft_sampler), intent(in) :: sampler
    real(c_double), intent(out) :: log_evidence
    status = from_c(c_sampler_log_evidence(sampler%handle, log_evidence))
  end function

  ! Sample j is samples(:, j), and has the log likelihood log_likelihood(j).
  integer function graft_sampler_samples(sampler, samples, log_likelihood) result(status)
    type(graft_sampler), intent(in) :: sampler
    real(c_double), intent(inout), optional :: samples(:, :), log_likelihood(:)
    real(c_double), allocatable, target :: values(:, :), scores(:)
    type(gsl_matrix) :: values_view
    type(gsl_vector) :: scores_view
    integer :: n, count, stat
    if (.not. c_associated(sampler%handle)) then
      status = from_c(c_sampler_samples(sampler%handle))
      return
    end if
    n = sampler%parameters
    count = graft_sampler_size(sampler)
    allocate (values(n, count), scores(count), stat=stat)
    status = check_allocated("samples", stat)
    if (status == GRAFT_SUCCESS .and. present(samples)) &
      status = check_shape("samples", shape(samples), [n, count])
    if (status == GRAFT_SUCCESS .and. present(log_likelihood)) &
      status = check_shape("log_likelihood", shape(log_likelihood), [count])
    if (stat /= 0 .or. status /= GRAFT_SUCCESS) return

    values_view = gsl_matrix(count, n, n, c_loc(values))
    scores_view = gsl_vector(count, 1, c_loc(scores))
    status = from_c(c_sampler_samples(sampler%handle, values_view, scores_view))
    if (status /= GRAFT_SUCCESS) return
    if (present(samples)) samples = values
    if (present(log_likelihood)) log_likelihood = scores
  end function

  pure integer function graft_sampler_size(sampler)
    type(graft_sampler), intent(in) :: sampler
    graft_sampler_size = int(c_sampler_size(sampler%handle))
  end function

  pure integer function graft_sampler_stages(sampler)
    type(graft_sampler), intent(in) :: sampler
    graft_sampler_stages = int(c_sampler_stages(sampler%handle))
  end function

  ! field is a GRAFT_STAGE_ constant. NaN if there is no such stage or field.
  elemental real(c_double) function graft_sampler_stage(sampler, stage, field)
    type(graft_sampler), intent(in) :: sampler
    integer, intent(in) :: stage, field
    graft_sampler_stage = &
      c_sampler_stage(sampler%handle, int(stage, c_size_t) - 1, int(field, c_int))
  end function

  function graft_sampler_device(sampler) result(text)
    type(graft_sampler), intent(in) :: sampler
    character(len=c_strlen(c_sampler_device(sampler%handle))) :: text
    call read_c_text(c_sampler_device(sampler%handle), text)
  end function

  function graft_sampler_move(sampler) result(text)
    type(graft_sampler), intent(in) :: sampler
    character(len=c_strlen(c_sampler_move(sampler%handle))) :: text
    call read_c_text(c_sampler_move(sampler%handle), text)
  end function
end module
