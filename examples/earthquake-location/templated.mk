# One source gives the plugin its host functions and, with CUDA, its device functions.
lib/templated-location.so: obj/examples/earthquake-location/templated.cpp$(call if_cuda,.gpu).o nvcc.choice
	$(link) -shared $(filter-out -lcusolver -lcublas,$(cuda_libs)) -lm

all: lib/templated-location.so
