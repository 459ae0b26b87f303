# The searches for the distributed product's schedule.

obj/bench/schedules/%: public_flags += $(mpi_flags)
bin/bench-schedules: $(call objects,bench/schedules/*.cpp bench/bench.cpp) lib/libgraft_mpi.a lib/libgraft.a
	$(link) lib/libgraft_mpi.a $(static_libs) $(mpi_libs)

ifneq ($(have_mpi),)
.PHONY: bench-schedules
benchmarks: bin/bench-schedules
bench: bench-schedules
bench-schedules: benchmarks
	for ranks in 2 4; do for matrix in stencil band; do \
	  $(mpirun) -n $$ranks bin/bench-schedules $$matrix || exit; done; done
endif
