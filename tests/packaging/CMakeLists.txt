# Every component of an installed Graft, for tests/packaging/install.sh.
cmake_minimum_required(VERSION 3.19)
project(components C Fortran)

function(expect_refusal)
  find_package(Graft ${ARGN} QUIET)
  if(Graft_FOUND)
    message(FATAL_ERROR "find_package(Graft ${ARGN}) succeeded")
  endif()
endfunction()

expect_refusal(COMPONENTS abacus)
expect_refusal(999)
expect_refusal(0.0.1 EXACT)
expect_refusal(0...<0.1)
find_package(Graft 0.1...999 REQUIRED COMPONENTS graft io mpi fortran gsl OPTIONAL_COMPONENTS abacus)
find_package(Graft ${Graft_VERSION} EXACT REQUIRED)

add_executable(own_solver own_solver.c)
target_link_libraries(own_solver PRIVATE Graft::graft)

add_executable(groups ../mpi/groups.c)
target_link_libraries(groups PRIVATE Graft::mpi Graft::io)

add_executable(decay ../../examples/fortran/decay.f90)
target_link_libraries(decay PRIVATE Graft::fortran)

if(NOT EXISTS "${Graft_FORTRAN_SOURCE}")
  message(FATAL_ERROR "there is no ${Graft_FORTRAN_SOURCE}")
endif()

find_package(GSL REQUIRED)
add_executable(determinant determinant.c)
target_link_libraries(determinant PRIVATE Graft::gsl GSL::gsl)
