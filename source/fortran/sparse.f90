! <graft/sparse_solver.h>, for compressed rows that count from 1. Row i has values(k) in columns(k),
! for starts(i) <= k < starts(i + 1).
module graft_sparse
  use graft_c_api
  use graft_c_sparse_api
  use graft_constants
  use graft_errors
  use graft_arrays
  implicit none
  private
  public :: graft_solve_sparse, graft_sparse_solver, graft_sparse_solver_alloc
  public :: graft_sparse_solver_set_values, graft_sparse_solver_solve, graft_sparse_solver_free

  type :: graft_sparse_solver
    private
    type(c_ptr) :: handle = c_null_ptr
    integer :: rows = 0, entries = 0
  end type

contains

  integer function graft_solve_sparse(starts, columns, values, b, x) result(status)
    integer, intent(in) :: starts(:), columns(:)
    real(c_double), intent(in) :: values(:), b(:)
    real(c_double), intent(inout) :: x(:)
    type(graft_sparse_solver) :: solver
    status = check_shape("starts", shape(starts), [size(b) + 1])
    if (status == GRAFT_SUCCESS) status = graft_sparse_solver_alloc(solver, starts, columns, values)
    if (status == GRAFT_SUCCESS) status = graft_sparse_solver_solve(solver, b, x)
    call graft_sparse_solver_free(solver)
  end function

  ! coordinates(:, k) are those of node k. near_null(:, i) holds each vector's entry for unknown i.
  integer function graft_sparse_solver_alloc(solver, starts, columns, values, method, &
      preconditioner, tolerance, max_iterations, coordinates, near_null, unknowns_per_node) &
      result(status)
    type(graft_sparse_solver), intent(out) :: solver
    integer, intent(in) :: starts(:), columns(:)
    real(c_double), intent(in) :: values(:)
    character(len=*), intent(in), optional :: method, preconditioner
    real(c_double), intent(in), optional :: tolerance
    integer, intent(in), optional :: max_iterations, unknowns_per_node
    real(c_double), intent(in), optional, target, contiguous :: coordinates(:, :), near_null(:, :)
    type(c_ptr) :: options
    integer :: per_node
    status = check_rows(starts, columns, values)
    if (status /= GRAFT_SUCCESS) return
    per_node = 1
    if (present(unknowns_per_node)) per_node = max(unknowns_per_node, 0)
    status = from_c(c_sparse_options_alloc(options))
    if (status == GRAFT_SUCCESS .and. present(method)) &
      status = from_c(c_sparse_options_set_method(options, trim(method) // c_null_char))
    if (status == GRAFT_SUCCESS .and. present(preconditioner)) status = &
      from_c(c_sparse_options_set_preconditioner(options, trim(preconditioner) // c_null_char))
    if (status == GRAFT_SUCCESS .and. present(tolerance)) &
      status = from_c(c_sparse_options_set_tolerance(options, tolerance))
    if (status == GRAFT_SUCCESS .and. present(max_iterations)) status = &
      from_c(c_sparse_options_set_max_iterations(options, int(max(max_iterations, 0), c_size_t)))
    if (status == GRAFT_SUCCESS .and. present(coordinates)) &
      status = from_c(c_sparse_options_set_coordinates(options, transposed_view(coordinates)))
    if (status == GRAFT_SUCCESS .and. present(near_null)) status = from_c( &
      c_sparse_options_set_near_null(options, int(per_node, c_size_t), transposed_view(near_null)))
    if (status == GRAFT_SUCCESS) status = from_c(c_sparse_solver_alloc_csr(solver%handle, &
      size(starts, kind=c_size_t) - 1, int(starts - 1, c_int), int(columns - 1, c_int), values, &
      options))
    call c_sparse_options_free(options)
    if (status /= GRAFT_SUCCESS) return
    solver%rows = size(starts) - 1
    solver%entries = size(values)
  end function

  integer function graft_sparse_solver_set_values(solver, values) result(status)
    type(graft_sparse_solver), intent(inout) :: solver
    real(c_double), intent(in) :: values(:)
    status = check_shape("values", shape(values), [solver%entries])
    if (status == GRAFT_SUCCESS) status = from_c(c_sparse_solver_set_values(solver%handle, values))
  end function

  integer function graft_sparse_solver_solve(solver, b, x, iterations, residual, error, singular) &
      result(status)
    type(graft_sparse_solver), intent(inout) :: solver
    real(c_double), intent(in) :: b(:)
    real(c_double), intent(inout) :: x(:)
    integer, intent(out), optional :: iterations
    real(c_double), intent(out), optional :: residual, error
    logical, intent(out), optional :: singular
    real(c_double), allocatable, target :: side(:)
    type(gsl_vector) :: view
    status = check_shape("b", shape(b), [solver%rows])
    if (status == GRAFT_SUCCESS) status = check_shape("x", shape(x), shape(b))
    if (status == GRAFT_SUCCESS) status = copy_vector("b", b, side, view)
    if (status == GRAFT_SUCCESS) status = from_c(c_sparse_solver_solve(solver%handle, view, view))
    if (has_result(status) .or. status == GRAFT_NOT_CONVERGED) x = side
    if (present(iterations)) iterations = int(c_sparse_solver_iterations(solver%handle))
    if (present(residual)) residual = c_sparse_solver_residual(solver%handle)
    if (present(error)) error = c_sparse_solver_error(solver%handle)
    if (present(singular)) singular = c_sparse_solver_is_singular(solver%handle) /= 0
  end function

  subroutine graft_sparse_solver_free(solver)
    type(graft_sparse_solver), intent(inout) :: solver
    call c_sparse_solver_free(solver%handle)
    solver = graft_sparse_solver()
  end subroutine

  integer function check_rows(starts, columns, values) result(status)
    integer, intent(in) :: starts(:), columns(:)
    real(c_double), intent(in) :: values(:)
    integer :: n
    n = size(starts) - 1
    if (n < 1) then
      status = set_last_error(GRAFT_INVALID_ARGUMENT, "the matrix has no rows")
    else if (starts(1) /= 1 .or. any(starts(2:) < starts(:n))) then
      status = set_last_error(GRAFT_INVALID_ARGUMENT, "starts must begin at 1, and never fall")
    else
      status = check_shape("columns", shape(columns), starts(n + 1:) - 1)
    end if
    if (status == GRAFT_SUCCESS) status = check_shape("values", shape(values), shape(columns))
    if (status == GRAFT_SUCCESS .and. any(columns < 1 .or. columns > n)) status = &
      set_last_error(GRAFT_INVALID_ARGUMENT, "columns must lie between 1 and the number of rows")
  end function

  ! C sees each column as a row.
  type(gsl_matrix) function transposed_view(a) result(view)
    real(c_double), intent(in), target, contiguous :: a(:, :)
    view = gsl_matrix(size(a, 2, c_size_t), size(a, 1, c_size_t), size(a, 1, c_size_t), c_null_ptr)
    if (size(a) > 0) view%data = c_loc(a)
  end function
end module
