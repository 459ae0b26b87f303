# The programs that tests/fortran/fortran_test.cpp runs.

fortran_tests := $(if $(have_fortran),$(patsubst tests/fortran/%_test.f90,bin/test-fortran-%, \
  $(call sources,tests/fortran/*_test.f90)))

obj/tests/fortran/checks.o: $(srcdir)/tests/fortran/checks.f90 obj/fortran/graft.o
	$(call compile_fortran,$<)
obj/tests/fortran/%_test.o: $(srcdir)/tests/fortran/%_test.f90 obj/tests/fortran/checks.o
	$(call compile_fortran,$<)
$(fortran_tests): bin/test-fortran-%: obj/tests/fortran/%_test.o obj/tests/fortran/checks.o \
  lib/libgraft_fortran.a lib/libgraft.so
	$(link_fortran)

bin/graft-tests: | $(fortran_tests)
