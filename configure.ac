dnl After a change here or in m4/, run autoconf and commit configure.
AC_INIT([Graft], [0.1.0], [], [graft])
AC_CONFIG_SRCDIR([include/graft/legacy.h])
m4_include([m4/graft.m4])
m4_include([m4/fortran.m4])

: "${CFLAGS=-O2}" "${CXXFLAGS=-O3}" "${FCFLAGS=-O2}"
AC_PROG_CC
AC_PROG_CXX
AC_CHECK_PROG([AR], [ar], [ar], [false])
AC_CHECK_PROG([PKG_CONFIG], [pkg-config], [pkg-config], [false])
AC_ARG_VAR([PYTHON], [a Python with ArviZ, for the tests of results])
: "${PYTHON=python3}"
AC_LANG([C++])

AC_MSG_CHECKING([whether $CXX compiles C++17])
graft_user_CXXFLAGS=$CXXFLAGS
CXXFLAGS="-std=c++17 $CXXFLAGS"
AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <filesystem>]], [[std::filesystem::current_path();]])],
  [AC_MSG_RESULT([yes])],
  [AC_MSG_RESULT([no]); AC_MSG_ERROR([Graft needs C++17: GCC 9, Clang 9 or later; set CXX])])

dnl Other compilers pose as GCC, but precompile headers in their own ways.
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[
#if !defined __GNUC__ || defined __clang__ || defined __INTEL_COMPILER || defined __NVCOMPILER
#error
#endif]])], [have_gcc=yes], [have_gcc=no])
AC_SUBST([have_gcc])

GRAFT_SHELL_FUNCTIONS

GRAFT_LIBRARY([gsl], [GSL], [gsl], ["-lgsl -lgslcblas -lm"],
  [#include <gsl/gsl_version.h>
   static_assert(GSL_MAJOR_VERSION * 100 + GSL_MINOR_VERSION >= 206);], [return !*gsl_version;])
GRAFT_LIBRARY([blas], [BLAS], [openblas], [-lopenblas -lmkl_rt -lflexiblas "-llapack -lblas"],
  [extern "C" void dgemm_(), dsyevd_();], [dgemm_(); dsyevd_();])
dnl Its headers may be in a folder of their own, and it has no pkg-config modules before version 7.
graft_save_blas_LIBS=$LIBS LIBS="$BLAS_LIBS $LIBS"
GRAFT_LIBRARY([suitesparse], [SUITESPARSE], [],
  ["-lumfpack -lklu -lcholmod -lbtf -lamd -lcamd -lcolamd -lccolamd -lsuitesparseconfig"],
  [#if __has_include(<suitesparse/cholmod.h>)
   #include <suitesparse/cholmod.h>
   #include <suitesparse/klu.h>
   #include <suitesparse/umfpack.h>
   #else
   #include <cholmod.h>
   #include <klu.h>
   #include <umfpack.h>
   #endif
   static_assert(SUITESPARSE_MAIN_VERSION >= 5);],
  [cholmod_l_factorize(0, 0, 0); klu_l_defaults(0); umfpack_dl_defaults(0);])
LIBS=$graft_save_blas_LIBS
GRAFT_LIBRARY([hdf5], [HDF5], [hdf5-serial hdf5], [-lhdf5],
  [#include <hdf5_hl.h>], [H5Pset_file_locking(0, 0, 0); H5DSis_scale(0);], [-lhdf5_hl])
GRAFT_LIBRARY([tomlplusplus], [TOML], [], [""],
  [#include <toml++/toml.h>
   static_assert(TOML_LIB_MAJOR >= 3);], [])
GRAFT_LIBRARY([cli11], [CLI11], [], [""],
  [#include <CLI/Version.hpp>
   static_assert(CLI11_VERSION_MAJOR >= 2);], [])
GRAFT_LIBRARY([check], [CHECK], [check], ["-lcheck -lm"],
  [#include <check.h>], [suite_create("");])

dnl glibc has iconv, but in a conda environment GNU libiconv's header may hide it.
if test $have_hdf5 = yes; then
  graft_save_CPPFLAGS=$CPPFLAGS CPPFLAGS="$HDF5_CFLAGS $TOML_CFLAGS $CPPFLAGS"
  AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <iconv.h>]], [[iconv_open("", "");]])],
    [], [HDF5_LIBS="$HDF5_LIBS -liconv"])
  CPPFLAGS=$graft_save_CPPFLAGS
fi

dnl A static GSL cannot go into a shared library. libgraft.so then takes GSL from the program.
GSL_SHARED_LIBS=$GSL_LIBS
if test $have_gsl = yes; then
  AC_MSG_CHECKING([whether GSL links into a shared library])
  graft_save_LIBS=$LIBS graft_save_CPPFLAGS=$CPPFLAGS
  LIBS="-shared $GSL_LIBS $LIBS" CPPFLAGS="-fPIC $GSL_CFLAGS $CPPFLAGS"
  AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <gsl/gsl_matrix.h>]], [[gsl_matrix_alloc(1, 1);]])],
    [AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no]); GSL_SHARED_LIBS=])
  LIBS=$graft_save_LIBS CPPFLAGS=$graft_save_CPPFLAGS
fi
AC_SUBST([GSL_SHARED_LIBS])
CXXFLAGS=$graft_user_CXXFLAGS

AC_ARG_WITH([mpi], [AS_HELP_STRING([--with-mpi@<:@=DIR@:>@], [use the MPI installed under DIR])],
  [], [with_mpi=auto])
AS_CASE([$with_mpi], [auto|yes], [graft_path=$PATH], [graft_path=$with_mpi/bin])
if test "$with_mpi" != no; then
  AC_PATH_PROG([MPICC], [mpicc], [], [$graft_path])
  AC_PATH_PROGS([MPIRUN], [mpirun mpiexec], [], [$graft_path])
fi
AC_ARG_VAR([MPI_CFLAGS], [compiler flags for MPI, in place of those that mpicc shows])
AC_ARG_VAR([MPI_LIBS], [linker flags for MPI, in place of those that mpicc shows])
if test -n "$MPICC" && test -z "$MPI_CFLAGS$MPI_LIBS"; then
  for graft_flag in `"$MPICC" -show`; do
    AS_CASE([$graft_flag], [-I*], [MPI_CFLAGS="$MPI_CFLAGS $graft_flag"],
      [-L*|-l*], [MPI_LIBS="$MPI_LIBS $graft_flag"])
  done
fi
have_mpi=no
if test "$with_mpi" != no; then
  AC_MSG_CHECKING([for MPI])
  MPI_CFLAGS="`graft_as_system_headers $MPI_CFLAGS`-DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX"
  MPI_LIBS=`graft_with_rpath $MPI_LIBS`
  graft_save_CPPFLAGS=$CPPFLAGS graft_save_LIBS=$LIBS
  CPPFLAGS="$MPI_CFLAGS $CPPFLAGS" LIBS="$MPI_LIBS $LIBS"
  AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <mpi.h>]], [[MPI_Finalize();]])], [have_mpi=yes])
  CPPFLAGS=$graft_save_CPPFLAGS LIBS=$graft_save_LIBS
  AC_MSG_RESULT([$have_mpi $MPI_LIBS])
fi
AS_CASE([$have_mpi:$with_mpi], [yes:*], [], [*:auto|*:no], [MPI_CFLAGS= MPI_LIBS= MPIRUN=],
  [AC_MSG_ERROR([--with-mpi=$with_mpi was given, but MPI does not link; see config.log])])
AC_SUBST([have_mpi])

GRAFT_FORTRAN

AC_ARG_WITH([cuda], [AS_HELP_STRING([--with-cuda@<:@=DIR@:>@],
  [build the GPU executor, with the CUDA toolkit under DIR])], [], [with_cuda=no])
AC_ARG_WITH([cuda-arch], [AS_HELP_STRING([--with-cuda-arch=LIST],
  [compute capabilities, such as 80,90 @<:@the data-centre cards that nvcc supports@:>@])])
AC_ARG_VAR([NVCC], [the CUDA compiler, with --with-cuda])
AC_ARG_VAR([NVCCFLAGS], [more flags for it])
AS_CASE([$with_cuda],
  [no], [NVCC=],
  [yes], [AC_PATH_PROG([NVCC], [nvcc], [], [$PATH:${CUDA_HOME:-/usr/local/cuda}/bin])],
  [AC_PATH_PROG([NVCC], [nvcc], [], [$with_cuda/bin])])
have_cuda=no
if test "$with_cuda" != no; then
  test -n "$NVCC" || AC_MSG_ERROR([--with-cuda was given, but nvcc was not found; try --with-cuda=DIR])
  have_cuda=yes
fi
CUDA_ARCH=`echo "$with_cuda_arch" | sed 's/sm_//g; s/compute_//g; s/\.//g; s/@<:@,;@:>@/ /g'`
test $have_cuda = no || for graft_arch in $CUDA_ARCH; do
  graft_known=`"$NVCC" --list-gpu-arch | sed s/compute_// | xargs`
  AS_CASE([" $graft_known "], [*" $graft_arch "*], [],
    [AC_MSG_ERROR([$NVCC cannot build for architecture $graft_arch; it has $graft_known])])
done
AC_SUBST([CUDA_ARCH])

if test $have_gsl$have_blas = yesyes; then
  AC_CONFIG_FILES([Makefile])
  AC_OUTPUT
  dnl Not a substitution, because make NVCC=... rewrites it.
  echo "$NVCC" >nvcc.choice
fi

echo
echo "Graft $PACKAGE_VERSION"
graft_report $have_gsl GSL "needed, 2.6 or later" libgsl-dev gsl
graft_report $have_blas BLAS "needed, with LAPACK" libopenblas-dev openblas
graft_report $have_suitesparse SuiteSparse "for the sparse direct solver" \
  libsuitesparse-dev suitesparse
graft_report $have_cuda CUDA "for GPUs, with --with-cuda" nvidia-cuda-toolkit cuda-toolkit
graft_report $have_hdf5 HDF5 "for libgraft_io and the graft program" libhdf5-dev hdf5
graft_report $have_tomlplusplus toml++ "for libgraft_io and the graft program" \
  libtomlplusplus-dev tomlplusplus
graft_report $have_cli11 CLI11 "for the graft program" libcli11-dev cli11
graft_report $have_check Check "for the unit tests" check check
graft_report $have_mpi MPI "for libgraft_mpi and graft under mpirun" libopenmpi-dev openmpi
graft_report $have_fortran Fortran "for the Fortran module" gfortran fortran-compiler
test $have_gsl$have_blas = yesyes || AC_MSG_ERROR([libgraft needs GSL and BLAS])
