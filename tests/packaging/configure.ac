dnl GRAFT_CHECK with actions, in Fortran, for tests/packaging/install.sh.
AC_INIT([optional], [1.0])
AC_PROG_FC
AC_LANG([Fortran])
GRAFT_CHECK([$wanted], [graft_fortran], [echo "with $GRAFT_LIBS"], [echo "without$GRAFT_LIBS."])
AC_OUTPUT
