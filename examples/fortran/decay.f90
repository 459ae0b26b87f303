! Two isotopes in a chain, a -> b -> nothing. Solves for their steady amounts under a source, and
! infers a's decay rate from noisy measurements of it.
module measurements
  use, intrinsic :: iso_fortran_env, only: real64
  implicit none
  real(real64), parameter :: times(*) = [0.5_real64, 1.0_real64, 2.0_real64, 4.0_real64]
  real(real64), parameter :: amounts(*) = [7.8_real64, 6.0_real64, 3.7_real64, 1.4_real64]
  real(real64), parameter :: sd = 0.1_real64

contains

  ! x is the initial amount and the rate.
  real(real64) function log_likelihood(x)
    real(real64), intent(in) :: x(:)
    log_likelihood = -sum(((x(1) * exp(-x(2) * times) - amounts) / sd)**2) / 2
  end function
end module

program decay
  use, intrinsic :: iso_fortran_env, only: error_unit, real64
  use graft
  use measurements
  implicit none

  call find_steady_state()
  call infer_rate()

contains

  subroutine find_steady_state()
    real(real64) :: rates(2, 2), source(2), steady(2)
    rates(1, :) = [0.5_real64, 0.0_real64]
    rates(2, :) = [-0.5_real64, 0.1_real64]
    source = [1, 0]
    call check(graft_solve(rates, source, steady))
    print '(a, 2f6.2)', "steady amounts:", steady
  end subroutine

  subroutine infer_rate()
    type(graft_model) :: model
    type(graft_prior) :: prior
    type(graft_result) :: result
    type(graft_parameter_summary) :: rate
    call check(graft_model_alloc_function(model, log_likelihood, parameters=2))
    call check(graft_prior_alloc(prior))
    call check(graft_prior_add_uniform(prior, 1, low=0.0_real64, high=20.0_real64))
    call check(graft_prior_add_log_uniform(prior, 1, low=0.01_real64, high=10.0_real64))
    call check(graft_sample(result, model, prior, samples=2048, replicates=2))
    call check(graft_result_parameter(result, 2, rate))
    print '(a, f5.2)', "decay rate:", rate%mean
    call graft_result_free(result)
    call graft_prior_free(prior)
    call graft_model_free(model)
  end subroutine

  subroutine check(status)
    integer, intent(in) :: status
    if (status == GRAFT_SUCCESS) return
    write (error_unit, '(a)') graft_last_error()
    stop 1
  end subroutine
end program
