# Whole sparse solves, beside SuiteSparse and hypre if their headers are found.

peer_folder = $(firstword $(wildcard $(addsuffix /$(1), \
  $(patsubst -I%,%,$(filter -I%,$(CPPFLAGS))) /usr/local/include /usr/include)))
peer_suitesparse := $(dir $(call peer_folder,suitesparse/umfpack.h))
peer_hypre := $(and $(have_mpi),$(dir $(call peer_folder,hypre/HYPRE.h)))
obj/bench/sparse/suitesparse.cpp.%: public_flags += \
  $(if $(peer_suitesparse),-DWITH_SUITESPARSE -isystem $(peer_suitesparse))
obj/bench/sparse/hypre.cpp.%: public_flags += \
  $(if $(peer_hypre),-DWITH_HYPRE -isystem $(peer_hypre) $(mpi_flags))

ifneq ($(have_io),)
bin/bench-sparse: $(call objects,bench/sparse/*.cpp bench/bench.cpp bench/table.cpp) $(program_libraries)
	$(link_program) $(if $(peer_suitesparse),-lcholmod -lumfpack -lklu) $(if $(peer_hypre),-lHYPRE)

.PHONY: bench-sparse
benchmarks: bin/bench-sparse
bench: bench-sparse
bench-sparse: benchmarks
	test -z "$$GRAFT_TEST_DATA" || bin/bench-sparse files "$$GRAFT_TEST_DATA/sparse"
	for part in kinds diffusion large newton beam; do bin/bench-sparse $$part || exit; done
endif
