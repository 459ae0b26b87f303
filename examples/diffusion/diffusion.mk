# The diffusion example. solver.cpp is compiled once for each executor.

diffusion_geometry := $(call objects,examples/diffusion/mesh.cpp examples/diffusion/field.cpp)
diffusion_programs := bin/diffusion $(call if_cuda,bin/diffusion-gpu)

bin/diffusion: obj/examples/diffusion/solver.cpp.o
bin/diffusion-gpu: obj/examples/diffusion/solver.cpp.gpu.o
$(diffusion_programs): $(filter-out %/solver.cpp.o,$(call objects,examples/diffusion/*.cpp)) lib/libgraft.so
	$(link) $(rpath) lib/libgraft.so $(if $(filter %.gpu.o,$^),$(cuda_libs)) $(gsl_libs) -pthread $(LIBS)

all: $(diffusion_programs)
bin/graft-tests: $(diffusion_geometry)
