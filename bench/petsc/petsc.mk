# The distributed product and CG beside PETSc's, if pkg-config finds it.

have_petsc := $(and $(have_mpi),$(shell pkg-config --exists PETSc 2>/dev/null && echo yes))
obj/bench/petsc/%: public_flags += $(mpi_flags)

ifneq ($(have_petsc),)
obj/bench/petsc/petsc.cpp.%: public_flags += -DWITH_PETSC \
  $(patsubst -I%,-isystem %,$(shell pkg-config --cflags-only-I PETSc))

bin/bench-petsc: $(call objects,bench/petsc/*.cpp bench/bench.cpp) $(shared_libraries)
	$(link_program) $(shell pkg-config --libs PETSc) -ldl

benchmarks: bin/bench-petsc
endif
