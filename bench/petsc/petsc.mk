# The distributed product and CG beside PETSc's, if pkg-config finds it.

have_petsc := $(and $(have_mpi),$(shell pkg-config --exists PETSc 2>/dev/null && echo yes))
obj/bench/petsc/%: public_flags += $(mpi_flags)

ifneq ($(have_petsc),)
obj/bench/petsc/petsc.cpp.%: public_flags += -DWITH_PETSC \
  $(patsubst -I%,-isystem %,$(shell pkg-config --cflags-only-I PETSc))

bin/bench-petsc: $(call objects,bench/petsc/*.cpp bench/bench.cpp) $(shared_libraries)
	$(link_program) $(shell pkg-config --libs PETSc) -ldl

.PHONY: bench-petsc
benchmarks: bin/bench-petsc
bench: bench-petsc
bench-petsc: benchmarks
	for ranks in 1 2 4 8 16; do \
	  test $$ranks -gt $$(nproc) || $(mpirun) -n $$ranks bin/bench-petsc || exit; done
endif
