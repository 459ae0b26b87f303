! <graft/prior.h>. Bounds that are left out are infinite.
module graft_priors
  use graft_c_api
  use graft_constants
  use graft_errors
  use graft_arrays
  implicit none
  private
  public :: graft_prior, graft_prior_alloc, graft_prior_free, graft_prior_add, prior_handle
  public :: graft_prior_add_normal, graft_prior_add_uniform, graft_prior_add_log_uniform
  public :: graft_prior_add_truncated_normal, graft_prior_add_lognormal, graft_prior_add_laplace
  public :: graft_prior_add_cauchy, graft_prior_add_multivariate_normal

  type :: graft_prior
    private
    type(c_ptr) :: handle = c_null_ptr
  end type

contains

  integer function graft_prior_alloc(prior) result(status)
    type(graft_prior), intent(out) :: prior
    status = from_c(c_prior_alloc(prior%handle))
  end function

  subroutine graft_prior_free(prior)
    type(graft_prior), intent(inout) :: prior
    call c_prior_free(prior%handle)
    prior%handle = c_null_ptr
  end subroutine

  integer function graft_prior_add(prior, count, family, values, low, high) result(status)
    type(graft_prior), intent(inout) :: prior
    integer, intent(in) :: count
    character(*), intent(in) :: family
    real(c_double), intent(in) :: values(:)
    real(c_double), intent(in), optional :: low, high
    status = check_least("count", count, 1)
    if (status == GRAFT_SUCCESS) status = from_c(c_prior_add(prior%handle, int(count, c_size_t), &
      trim(family) // c_null_char, values, size(values, kind=c_size_t), bound(low, -1), &
      bound(high, 1)))
  end function

  integer function graft_prior_add_normal(prior, count, mean, sd) result(status)
    type(graft_prior), intent(inout) :: prior
    integer, intent(in) :: count
    real(c_double), intent(in) :: mean, sd
    status = graft_prior_add(prior, count, "normal", [mean, sd])
  end function

  integer function graft_prior_add_uniform(prior, count, low, high) result(status)
    type(graft_prior), intent(inout) :: prior
    integer, intent(in) :: count
    real(c_double), intent(in) :: low, high
    status = graft_prior_add(prior, count, "uniform", [low, high])
  end function

  integer function graft_prior_add_log_uniform(prior, count, low, high) result(status)
    type(graft_prior), intent(inout) :: prior
    integer, intent(in) :: count
    real(c_double), intent(in) :: low, high
    status = graft_prior_add(prior, count, "log_uniform", [low, high])
  end function

  integer function graft_prior_add_truncated_normal(prior, count, mean, sd, low, high) &
      result(status)
    type(graft_prior), intent(inout) :: prior
    integer, intent(in) :: count
    real(c_double), intent(in) :: mean, sd
    real(c_double), intent(in), optional :: low, high
    status = graft_prior_add(prior, count, "truncated_normal", [mean, sd], low, high)
  end function

  integer function graft_prior_add_lognormal(prior, count, location, scale, low, high) &
      result(status)
    type(graft_prior), intent(inout) :: prior
    integer, intent(in) :: count
    real(c_double), intent(in) :: location, scale
    real(c_double), intent(in), optional :: low, high
    status = graft_prior_add(prior, count, "lognormal", [location, scale], low, high)
  end function

  integer function graft_prior_add_laplace(prior, count, location, scale, low, high) result(status)
    type(graft_prior), intent(inout) :: prior
    integer, intent(in) :: count
    real(c_double), intent(in) :: location, scale
    real(c_double), intent(in), optional :: low, high
    status = graft_prior_add(prior, count, "laplace", [location, scale], low, high)
  end function

  integer function graft_prior_add_cauchy(prior, count, location, scale, low, high) result(status)
    type(graft_prior), intent(inout) :: prior
    integer, intent(in) :: count
    real(c_double), intent(in) :: location, scale
    real(c_double), intent(in), optional :: low, high
    status = graft_prior_add(prior, count, "cauchy", [location, scale], low, high)
  end function

  integer function graft_prior_add_multivariate_normal(prior, mean, covariance, low, high) &
      result(status)
    type(graft_prior), intent(inout) :: prior
    real(c_double), intent(in) :: mean(:), covariance(:, :)
    real(c_double), intent(in), optional :: low(:), high(:)
    real(c_double), allocatable, target :: centre(:), spread(:, :), lows(:), highs(:)
    type(gsl_vector) :: centre_view
    type(gsl_matrix) :: spread_view
    type(gsl_vector), allocatable :: low_view, high_view ! absent until they are allocated
    status = copy_vector("mean", mean, centre, centre_view)
    if (status == GRAFT_SUCCESS) status = copy_matrix("covariance", covariance, spread, spread_view)
    if (status == GRAFT_SUCCESS .and. present(low)) then
      allocate (low_view)
      status = copy_vector("low", low, lows, low_view)
    end if
    if (status == GRAFT_SUCCESS .and. present(high)) then
      allocate (high_view)
      status = copy_vector("high", high, highs, high_view)
    end if
    if (status == GRAFT_SUCCESS) status = from_c(c_prior_add_multivariate_normal(prior%handle, &
      centre_view, spread_view, low_view, high_view))
  end function

  type(c_ptr) function prior_handle(prior)
    type(graft_prior), intent(in) :: prior
    prior_handle = prior%handle
  end function

  real(c_double) function bound(given, side)
    use, intrinsic :: ieee_arithmetic, only: ieee_value, ieee_positive_inf
    real(c_double), intent(in), optional :: given
    integer, intent(in) :: side
    bound = side * ieee_value(1.0_c_double, ieee_positive_inf)
    if (present(given)) bound = given
  end function
end module
