! <graft/sparse_solver.h>, for compressed rows that count from 1.
module graft_sparse
  use graft_c_api
  use graft_constants
  use graft_errors
  use graft_arrays
  implicit none
  private
  public :: graft_solve_sparse

contains

  ! Row i has values(k) in columns(k), for starts(i) <= k < starts(i + 1).
  integer function graft_solve_sparse(starts, columns, values, b, x) result(status)
    integer, intent(in) :: starts(:), columns(:)
    real(c_double), intent(in) :: values(:), b(:)
    real(c_double), intent(inout) :: x(:)
    real(c_double), allocatable, target :: side(:)
    type(gsl_vector) :: view
    type(c_ptr) :: solver
    integer :: n
    n = size(b)
    status = check_shape("starts", shape(starts), [n + 1])
    if (status == GRAFT_SUCCESS) status = check_shape("x", shape(x), [n])
    if (status /= GRAFT_SUCCESS) return
    if (starts(1) /= 1 .or. any(starts(2:) < starts(:n))) &
      status = set_last_error(GRAFT_INVALID_ARGUMENT, "starts must begin at 1, and never fall")
    if (status == GRAFT_SUCCESS) status = check_shape("columns", shape(columns), starts(n + 1:) - 1)
    if (status == GRAFT_SUCCESS) status = check_shape("values", shape(values), shape(columns))
    if (status == GRAFT_SUCCESS .and. any(columns < 1 .or. columns > n)) &
      status = set_last_error(GRAFT_INVALID_ARGUMENT, "columns must lie between 1 and size(b)")
    if (status == GRAFT_SUCCESS) status = copy_vector("b", b, side, view)
    if (status == GRAFT_SUCCESS) status = from_c(c_sparse_solver_alloc_csr(solver, &
      int(n, c_size_t), int(starts - 1, c_int), int(columns - 1, c_int), values, c_null_ptr))
    if (status /= GRAFT_SUCCESS) return
    status = from_c(c_sparse_solver_solve(solver, view, view))
    call c_sparse_solver_free(solver)
    if (has_result(status) .or. status == GRAFT_NOT_CONVERGED) x = side
  end function
end module
