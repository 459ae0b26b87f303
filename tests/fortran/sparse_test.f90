program sparse_test
  use graft
  use checks
  implicit none

  ! The rows are (1 2 3), (0 1 4) and (5 6 0). The last has its columns out of order.
  integer, parameter :: starts(4) = [1, 4, 6, 8], columns(7) = [1, 2, 3, 2, 3, 2, 1]
  real(dp), parameter :: values(7) = [1, 2, 3, 1, 4, 6, 5], b(3) = [14, 14, 17]
  real(dp) :: x(3), error
  type(graft_sparse_solver) :: solver
  logical :: singular
  integer :: iterations

  x = 7
  call expect_error(graft_solve_sparse(starts(:3), columns, values, b, x), GRAFT_SHAPE_MISMATCH, &
    "starts has the shape (3), expected (4)")
  call expect_error(graft_solve_sparse(starts - 1, columns, values, b, x), &
    GRAFT_INVALID_ARGUMENT, "starts must begin at 1")
  call expect_error(graft_solve_sparse(starts, columns(:6), values, b, x), GRAFT_SHAPE_MISMATCH, &
    "columns has the shape (6), expected (7)")
  call expect_error(graft_solve_sparse(starts, columns - 1, values, b, x), &
    GRAFT_INVALID_ARGUMENT, "columns must lie between 1")
  call expect_error(graft_solve_sparse(starts, columns, [values(:6), not_a_number()], b, x), &
    GRAFT_NOT_FINITE, "NaN in row 3, column 1")
  call expect_near("a refused result", x, spread(7.0_dp, 1, 3), 0.0_dp)

  call expect_ok(graft_solve_sparse(starts, columns, values, b, x(3:1:-1)))
  call expect_near("the solution", x, real([3, 2, 1], dp), 1e-11_dp)

  call expect_error(graft_solve_sparse([1, 2, 2], [1], [2.0_dp], [3.0_dp, 4.0_dp], x(:2)), &
    GRAFT_NOT_CONVERGED, "the matrix is singular")
  call expect_near("the best x", x(:1), [1.5_dp], 1e-11_dp)

  call expect_ok(graft_sparse_solver_alloc(solver, starts, columns, values, method="gmres", &
    tolerance=1e-10_dp))
  call expect_error(graft_sparse_solver_set_values(solver, values(:6)), GRAFT_SHAPE_MISMATCH, &
    "values has the shape (6), expected (7)")
  call expect_ok(graft_sparse_solver_set_values(solver, 2 * values))
  call expect_ok(graft_sparse_solver_solve(solver, b, x, iterations, error=error, singular=singular))
  call expect_near("half the solution", x, [0.5_dp, 1.0_dp, 1.5_dp], 1e-9_dp)
  call expect("the report", iterations > 0 .and. error < 1e-8_dp .and. .not. singular)
  call graft_sparse_solver_free(solver)
  call expect_error(graft_sparse_solver_alloc(solver, starts, columns, values, &
    coordinates=reshape([0.0_dp, 0.0_dp, 1.0_dp, 0.0_dp], [2, 2])), GRAFT_SHAPE_MISMATCH, &
    "are for 4 unknowns")
  call report()
end program
