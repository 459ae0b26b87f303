obj/examples/poisson/%: public_flags += $(mpi_flags)
bin/poisson: $(call objects,examples/poisson/*.c) lib/libgraft_mpi.so
	$(link_with_mpi)

all: $(if $(have_mpi),bin/poisson)
