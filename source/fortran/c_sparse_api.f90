! The C functions of <graft/sparse_solver.h>.
module graft_c_sparse_api
  use graft_c_api
  implicit none

  interface
    integer(c_int) function c_sparse_options_alloc(options) &
        bind(c, name="graft_sparse_options_alloc")
      import
      type(c_ptr), intent(out) :: options
    end function

    subroutine c_sparse_options_free(options) bind(c, name="graft_sparse_options_free")
      import
      type(c_ptr), value :: options
    end subroutine

    integer(c_int) function c_sparse_options_set_method(options, name) &
        bind(c, name="graft_sparse_options_set_method")
      import
      type(c_ptr), value :: options
      character(kind=c_char), intent(in) :: name(*)
    end function

    integer(c_int) function c_sparse_options_set_preconditioner(options, name) &
        bind(c, name="graft_sparse_options_set_preconditioner")
      import
      type(c_ptr), value :: options
      character(kind=c_char), intent(in) :: name(*)
    end function

    integer(c_int) function c_sparse_options_set_tolerance(options, tolerance) &
        bind(c, name="graft_sparse_options_set_tolerance")
      import
      type(c_ptr), value :: options
      real(c_double), value :: tolerance
    end function

    integer(c_int) function c_sparse_options_set_max_iterations(options, iterations) &
        bind(c, name="graft_sparse_options_set_max_iterations")
      import
      type(c_ptr), value :: options
      integer(c_size_t), value :: iterations
    end function

    integer(c_int) function c_sparse_options_set_coordinates(options, coordinates) &
        bind(c, name="graft_sparse_options_set_coordinates")
      import
      type(c_ptr), value :: options
      type(gsl_matrix), intent(in) :: coordinates
    end function

    integer(c_int) function c_sparse_options_set_near_null(options, per_node, vectors) &
        bind(c, name="graft_sparse_options_set_near_null")
      import
      type(c_ptr), value :: options
      integer(c_size_t), value :: per_node
      type(gsl_matrix), intent(in) :: vectors
    end function

    integer(c_int) function c_sparse_solver_alloc_csr(solver, n, starts, indices, values, options) &
        bind(c, name="graft_sparse_solver_alloc_csr")
      import
      type(c_ptr), intent(out) :: solver
      integer(c_size_t), value :: n
      integer(c_int), intent(in) :: starts(*), indices(*)
      real(c_double), intent(in) :: values(*)
      type(c_ptr), value :: options
    end function

    integer(c_int) function c_sparse_solver_solve(solver, b, x) &
        bind(c, name="graft_sparse_solver_solve")
      import
      type(c_ptr), value :: solver
      type(gsl_vector) :: b, x
    end function

    subroutine c_sparse_solver_free(solver) bind(c, name="graft_sparse_solver_free")
      import
      type(c_ptr), value :: solver
    end subroutine

    integer(c_int) function c_sparse_solver_set_values(solver, values) &
        bind(c, name="graft_sparse_solver_set_values")
      import
      type(c_ptr), value :: solver
      real(c_double), intent(in) :: values(*)
    end function

    integer(c_size_t) function c_sparse_solver_iterations(solver) &
        bind(c, name="graft_sparse_solver_iterations")
      import
      type(c_ptr), value :: solver
    end function

    real(c_double) function c_sparse_solver_residual(solver) &
        bind(c, name="graft_sparse_solver_residual")
      import
      type(c_ptr), value :: solver
    end function

    real(c_double) function c_sparse_solver_error(solver) &
        bind(c, name="graft_sparse_solver_error")
      import
      type(c_ptr), value :: solver
    end function

    integer(c_int) function c_sparse_solver_is_singular(solver) &
        bind(c, name="graft_sparse_solver_is_singular")
      import
      type(c_ptr), value :: solver
    end function
  end interface
end module
