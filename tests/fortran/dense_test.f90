program dense_test
  use graft
  use checks
  implicit none

  real(dp), parameter :: a(3, 3) = reshape(real([1, 2, 3, 0, 1, 4, 5, 6, 0], dp), [3, 3], &
    order=[2, 1])
  real(dp), parameter :: a_inverse(3, 3) = reshape(real([-24, 18, 5, 20, -15, -4, -5, 4, 1], dp), &
    [3, 3], order=[2, 1])
  real(dp), parameter :: b(3) = [14, 14, 17], solution(3) = [1, 2, 3], tight = 1e-11_dp

  call solves_and_inverts()
  call takes_sections()
  call crosses_tiles()
  call names_wrong_shapes()
  call counts_from_one()
  call delivers_a_result_with_a_warning()
  call gives_texts()
  call report()

contains

  subroutine solves_and_inverts()
    real(dp) :: x(3), many(3, 2), inverse(3, 3)
    call expect_ok(graft_solve(a, b, x))
    call expect_near("one side", x, solution, tight)
    call expect_ok(graft_solve(a, reshape([b, 1.0_dp, 0.0_dp, 0.0_dp], [3, 2]), many))
    call expect_near("two sides", [many], [solution, a_inverse(:, 1)], tight)
    call expect_ok(graft_invert(a, inverse))
    call expect_near("the inverse", [inverse], [a_inverse], tight)
  end subroutine

  subroutine takes_sections()
    real(dp) :: store(0:6, -2:6), results(7, 7), expected(7, 7)
    store = not_a_number()
    store(5:1:-2, -2:4:3) = a
    store(6, 0:4:2) = b
    results = 9
    expected = 9
    call expect_ok(graft_solve(store(5:1:-2, -2:4:3), store(6, 0:4:2), results(1, 7:1:-3)))
    expected(1, 7:1:-3) = solution
    call expect_ok(graft_invert(store(5:1:-2, -2:4:3), results(2:6:2, 5:3:-1)))
    expected(2:6:2, 5:3:-1) = a_inverse
    call expect_ok(graft_solve(a, transpose(store(6:6, 0:4:2)), results(3:7:2, 2:2)))
    expected(3:7:2, 2) = solution
    call expect_near("sections, and what lies between them", [results], [expected], tight)
  end subroutine

  ! I - S, for the shift S, has ones on and above the diagonal of its inverse.
  subroutine crosses_tiles()
    integer, parameter :: n = 101, sides = 37
    real(dp), allocatable :: shift(:, :), inverse(:, :), exact(:, :), x(:, :)
    integer :: i, j
    allocate (shift(n, n), exact(n, n), inverse(n, n), x(n, sides))
    do concurrent (i = 1:n, j = 1:n)
      shift(i, j) = merge(1, 0, i == j) - merge(1, 0, j == i + 1)
      exact(i, j) = merge(1, 0, j >= i)
    end do
    call expect_ok(graft_invert(shift, inverse))
    call expect_near("a large inverse", [inverse], [exact], tight)
    call expect_ok(graft_solve(shift, exact(:, 2:sides + 1) - exact(:, :sides), x))
    call expect_near("many sides", [x], [exact(:, 2:sides + 1)], tight)
  end subroutine

  subroutine names_wrong_shapes()
    real(dp) :: x(4), wide(3, 4)
    wide = 1
    call expect_error(graft_solve(wide, b, x(:3)), GRAFT_SHAPE_MISMATCH, &
      "a has the shape (3, 4), expected (3, 3)")
    call expect_error(graft_solve(a, b(:2), x(:3)), GRAFT_SHAPE_MISMATCH, &
      "b has the shape (2), expected (3)")
    call expect_error(graft_solve(a, b, x), GRAFT_SHAPE_MISMATCH, &
      "x has the shape (4), expected (3)")
    call expect_error(graft_solve(a, a(:2, :), wide), GRAFT_SHAPE_MISMATCH, &
      "b has the shape (2, 3), expected (3, 3)")
    call expect_error(graft_solve(a, a, wide), GRAFT_SHAPE_MISMATCH, "x has the shape (3, 4)")
    call expect_error(graft_invert(a, wide), GRAFT_SHAPE_MISMATCH, "inverse has the shape (3, 4)")
    call expect_error(graft_solve(a(:0, :0), b(:0), x(:0)), GRAFT_INVALID_ARGUMENT, "a is empty")
    call expect_near("a refused result", [wide], spread(1.0_dp, 1, 12), 0.0_dp)
  end subroutine

  subroutine counts_from_one()
    real(dp) :: spoilt(10, 10), x(10), inverse(10, 10)
    integer :: i, j
    spoilt = reshape([((merge(20, 1, i == j), i = 1, 10), j = 1, 10)], [10, 10])
    x = 7
    inverse = 7
    spoilt(10, 1) = not_a_number()
    call expect_error(graft_solve(spoilt, spoilt(:, 2), x), GRAFT_NOT_FINITE, &
      "a is NaN in row 10, column 1")
    spoilt(10, :) = 0
    call expect_error(graft_solve(spoilt, spoilt(:, 2), x), GRAFT_SINGULAR, " 10")
    call expect_error(graft_invert(spoilt, inverse), GRAFT_SINGULAR, " 10")
    call expect_near("results after a failure", [x, inverse], spread(7.0_dp, 1, 110), 0.0_dp)
  end subroutine

  ! No two doubles near 1 / 3 differ by 1e-30.
  subroutine delivers_a_result_with_a_warning()
    real(dp), parameter :: pair(2, 2) = reshape([1, 1, 2, -1], [2, 2])
    real(dp) :: x(2)
    x = 0
    call expect_error(graft_solve(pair, [1.0_dp, 1e-30_dp], x), GRAFT_RELATIVE_RESIDUAL, &
      "residual of row 2")
    call expect_near("a result with a warning", x, [1, 1] / 3.0_dp, tight)
    call expect_error(graft_solve(reshape([1.0_dp, 1.0_dp, 1.0_dp, 1 + epsilon(x)], [2, 2]), &
      [1.0_dp, 2.0_dp], x), GRAFT_INACCURATE, "singular but for rounding")
    call expect_near("an inaccurate result", x * epsilon(x), [-1.0_dp, 1.0_dp], tight)
  end subroutine

  subroutine gives_texts()
    real(dp) :: x(3)
    call expect("a status's text", graft_status_string(GRAFT_SINGULAR) // "." == "singular matrix.")
    call expect("the last constant", graft_status_string(GRAFT_INACCURATE) /= "unknown status")
    call expect("a version", verify(graft_version(), "0123456789.") == 0)
    call expect("a version's length", len(graft_version()) >= 5)
    call expect_error(graft_set_device("abacus"), GRAFT_INVALID_ARGUMENT, "abacus")
    call expect_ok(graft_set_device("cpu     "))
    call expect_ok(graft_solve(a, b, x))
    call expect_ok(graft_set_device())
  end subroutine
end program
