plasma_programs := bin/plasma $(call if_cuda,bin/plasma-gpu)

bin/plasma: obj/examples/plasma/plasma.cpp.o
bin/plasma-gpu: obj/examples/plasma/plasma.cpp.gpu.o
$(plasma_programs): lib/libgraft.so
	$(link) $(rpath) lib/libgraft.so $(if $(filter %.gpu.o,$^),$(cuda_libs)) $(gsl_libs) -lm $(LIBS)

all: $(plasma_programs)
