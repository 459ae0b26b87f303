stencil_programs := $(if $(have_mpi),bin/stencil $(call if_cuda,bin/stencil-gpu))

obj/examples/stencil/%: public_flags += $(mpi_flags)
bin/stencil: obj/examples/stencil/stencil.cpp.o
bin/stencil-gpu: obj/examples/stencil/stencil.cpp.gpu.o
$(stencil_programs): lib/libgraft_mpi.so
	$(link_with_mpi) $(if $(filter %.gpu.o,$^),$(cuda_libs))

all: $(stencil_programs)
