# The Fortran module. The Makefile includes this.

# The parts are joined into one source, each after those that it uses, so that a user of another
# compiler has one file to build. The library is an archive only: its symbols are the compiler's.
fortran_parts := obj/fortran/constants.f90 $(patsubst %,$(srcdir)/source/fortran/%.f90,c_api \
  library errors arrays dense batches c_sparse_api sparse priors likelihoods models samplers \
  c_result_api results graft)

# Compiles $(1) in the target's directory, where every compiler leaves its .mod files.
compile_fortran = $(call show,FC) cd $(@D) && $(FC) $(fortran_flags) -I'$(CURDIR)/obj/fortran' \
  $(FCFLAGS) -c $(abspath $(1)) -o $(@F)
link_fortran = $(call show,LD) $(FC) $(FCFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(rpath) \
  lib/libgraft_fortran.a lib/libgraft.so $(gsl_libs) $(LIBS)

# The statuses and stage fields, as the C compiler sees them.
obj/fortran/constants.f90: $(addprefix $(srcdir)/,include/graft/status.h include/graft/sampler.h \
  source/fortran/fortran.mk)
	$(call show,GEN) { printf '%s\n' "! Made from Graft's C headers." 'module graft_constants' '  implicit none'; \
	  $(CC) $(public_flags) -E $(srcdir)/include/graft/sampler.h | grep -oE 'GRAFT_\w+ = \(?[0-9]+' | \
	    sed '/GRAFT_MESSAGE_SIZE/d; s/(//; s/^/  integer, parameter :: /'; \
	  echo 'end module'; } >$@

obj/fortran/graft.f90: $(fortran_parts)
	$(call show,GEN) awk 'FNR == 1 && NR > 1 { print "" } 1' $(fortran_parts) >$@

obj/fortran/graft.o: obj/fortran/graft.f90 Makefile
	$(call compile_fortran,$<)

lib/libgraft_fortran.a: obj/fortran/graft.o

# The source is installed even without a compiler.
product: obj/fortran/graft.f90 $(if $(have_fortran),lib/libgraft_fortran.a)
