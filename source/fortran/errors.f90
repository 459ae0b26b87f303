! The module's own checks, and the C API's messages in Fortran's numbering. Each function returns a
! status, and leaves a failure's cause for graft_last_error.
module graft_errors
  use graft_c_api
  use graft_constants
  use graft_library
  implicit none
  private
  public :: set_last_error, from_c, check_shape, check_least, check_allocated, has_result
  public :: count_from_1, message_length

  integer, parameter :: message_length = 1200

contains

  integer function set_last_error(status, message)
    integer, intent(in) :: status
    character(len=*), intent(in) :: message
    set_last_error = c_set_last_error(int(status, c_int), trim(message) // c_null_char)
  end function

  integer function check_shape(name, actual, expected) result(status)
    character(len=*), intent(in) :: name
    integer, intent(in) :: actual(:), expected(:)
    character(len=*), parameter :: extents = '(*(i0, :, ", "))'
    character(len=48) :: has, wants
    status = GRAFT_SUCCESS
    if (all(actual == expected)) return
    write (has, extents) actual
    write (wants, extents) expected
    status = set_last_error(GRAFT_SHAPE_MISMATCH, &
      name // " has the shape (" // trim(has) // "), expected (" // trim(wants) // ")")
  end function

  ! C would read a negative number as a huge one.
  integer function check_least(name, number, least) result(status)
    character(len=*), intent(in) :: name
    integer, intent(in) :: number, least
    character(len=message_length) :: message
    status = GRAFT_SUCCESS
    if (number >= least) return
    write (message, '(a, " is ", i0, ", expected at least ", i0)') name, number, least
    status = set_last_error(GRAFT_INVALID_ARGUMENT, message)
  end function

  integer function check_allocated(name, stat) result(status)
    character(len=*), intent(in) :: name
    integer, intent(in) :: stat
    status = GRAFT_SUCCESS
    if (stat /= 0) &
      status = set_last_error(GRAFT_NO_MEMORY, "out of host memory for a copy of " // name)
  end function

  elemental logical function has_result(status)
    integer, intent(in) :: status
    has_result = any(status == [GRAFT_SUCCESS, GRAFT_RELATIVE_RESIDUAL, GRAFT_ABSOLUTE_RESIDUAL, &
      GRAFT_INACCURATE])
  end function

  ! The status of the C call that has just returned. Its message then counts from 1.
  integer function from_c(c_status) result(status)
    integer(c_int), intent(in) :: c_status
    character(len=message_length) :: message
    status = c_status
    if (status == GRAFT_SUCCESS) return
    call read_c_text(c_last_error(), message)
    call count_from_1(message)
    status = set_last_error(status, message)
  end function

  subroutine count_from_1(message)
    character(len=*), intent(inout) :: message
    character(len=*), parameter :: nouns(*) = [character(len=9) :: &
      "row", "column", "member", "parameter", "data set", "sample"]
    integer :: i
    do i = 1, size(nouns)
      call raise_numbers_after(trim(nouns(i)) // " ", message)
    end do
    if (index(message, "entries (") > 0) then ! pairs such as (2, 0)
      call raise_numbers_after("(", message)
      call raise_numbers_after(", ", message)
    end if
    call remove(", counting from 0", message)
  end subroutine

  subroutine raise_numbers_after(lead, message)
    character(len=*), intent(in) :: lead
    character(len=*), intent(inout) :: message
    character(len=20) :: raised
    integer(c_int64_t) :: number
    integer :: first, found, width
    first = 1
    do
      found = index(message(first:), lead)
      if (found == 0) return
      first = first + found - 1 + len(lead)
      width = verify(message(first:), "0123456789") - 1
      if (width < 1 .or. width > range(number)) cycle
      read (message(first:first + width - 1), *) number
      write (raised, '(i0)') number + 1
      message(first:) = trim(raised) // message(first + width:)
    end do
  end subroutine

  subroutine remove(phrase, message)
    character(len=*), intent(in) :: phrase
    character(len=*), intent(inout) :: message
    integer :: first
    first = index(message, phrase)
    if (first > 0) message(first:) = message(first + len(phrase):)
  end subroutine
end module
