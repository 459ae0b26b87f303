# The examples. The Makefile includes this.

examples := bin/heat bin/tomography bin/slip bin/ionization bin/ionization-batched bin/ionization-resident \
  $(call if_cuda,bin/ionization-resident-gpu)

bin/heat: $(call objects,examples/heat/*.c)
bin/tomography: $(call objects,examples/tomography/*.c)
bin/slip: $(call objects,examples/slip/*.c)
bin/ionization: $(call objects,examples/ionization/ionization.c)
bin/ionization-batched: $(call objects,examples/ionization/batched.c)
bin/ionization-resident: $(call objects,examples/ionization/resident.cpp)
bin/ionization-resident-gpu: obj/examples/ionization/resident.cpp.gpu.o
$(examples): lib/libgraft.so
	$(link) $(rpath) lib/libgraft.so $(if $(filter %.gpu.o,$^),$(cuda_libs)) $(gsl_libs) -lm $(LIBS)

# ---- Plugins. They link no part of Graft, and have their CUDA twins if the build has CUDA.

location_objects = $(call objects,$(addprefix examples/earthquake-location/,$(1)))
kinematic_objects = $(call objects,$(addprefix examples/kinematic-slip/,$(1)))
kinematic_model := $(call kinematic_objects,fault.cpp waveforms.cpp)
synthetic_rupture := $(call kinematic_objects,earthquake.cpp full_space.cpp) $(kinematic_model)

with_twins := $(call location_objects,location.c) $(call kinematic_objects,plugin.cpp)
$(with_twins): public_flags += $(call if_cuda,-DWITH_CUDA)
$(with_twins): nvcc.choice

example_plugins := lib/earthquake-location.so lib/simple-location.so lib/kinematic-slip.so
lib/simple-location.so: $(call location_objects,simple.c)
lib/earthquake-location.so: $(call location_objects,location.c $(call if_cuda,device.cu))
lib/kinematic-slip.so: $(call kinematic_objects,plugin.cpp $(call if_cuda,device.cu)) $(kinematic_model)
$(example_plugins):
	$(link) -shared $(if $(filter %.cu.o,$^),$(filter-out -lcusolver,$(cuda_libs))) $(gsl_shared_libs) -lm

bin/kinematic-slip: $(call kinematic_objects,generate.cpp) $(synthetic_rupture)
	$(link) $(gsl_libs) -lm $(LIBS)

all: $(examples) $(example_plugins) bin/kinematic-slip

# ---- The plugins' tests and benchmark

bin/graft-tests: $(synthetic_rupture) \
  $(call if_cuda,$(call location_objects,device.cu) $(call kinematic_objects,device.cu))

ifneq ($(have_program),)
$(call objects,bench/kinematic.cpp): public_flags += $(io_flags)
bin/bench-kinematic: $(call objects,bench/kinematic.cpp bench/bench.cpp tests/sampler/closed_form.cpp \
  tests/support/shell.cpp) $(synthetic_rupture) $(program_libraries) \
  | bin/graft bin/kinematic-slip lib/kinematic-slip.so
	$(link_program)

.PHONY: bench-kinematic
benchmarks: bin/bench-kinematic
bench: bench-kinematic
# It waits for the other benchmarks to be built, so that no compiler runs beside it.
bench-kinematic: benchmarks
	bin/bench-kinematic
endif
