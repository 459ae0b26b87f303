# The benchmarks of Dual, its views, ensembles, multigrid and error bars.

ifneq ($(wildcard $(TRILINOS_INCLUDE)/Sacado.hpp),)
obj/bench/embedded/sacado.cpp.%: public_flags += -DWITH_SACADO -isystem $(TRILINOS_INCLUDE)
# GCC warns of Sacado's own code; clang-tidy does not know the option.
obj/bench/embedded/sacado.cpp.o: public_flags += -Wno-use-after-free
endif

have_stokhos := $(and $(wildcard $(TRILINOS_INCLUDE)/Stokhos_Sacado_Kokkos_MP_Vector.hpp), \
  $(filter x86_64,$(shell uname -m)))
stokhos_objects := $(foreach level,2 3,obj/bench/embedded/stokhos-O$(level).o)
# Stokhos gets the instructions that Graft's loops choose at run time.
$(stokhos_objects): obj/bench/embedded/stokhos-O%.o: $(srcdir)/bench/embedded/stokhos.cpp Makefile
	$(call show,CXX) $(CXX) $(cxx_flags) $(CXXFLAGS) $(exact_flags) -O$* -DOPTIMISATION=$* \
	  $(if $(have_stokhos),-DWITH_STOKHOS -isystem $(TRILINOS_INCLUDE) -mavx2 -mfma) -MMD -MP -c $< -o $@

for_each_executor := $(call objects,bench/embedded/assembly.cpp bench/embedded/samples.cpp)
bin/bench-embedded: $(filter-out %/stokhos.cpp.o,$(call objects,bench/embedded/*.cpp)) \
  $(call objects,bench/bench.cpp bench/table.cpp) $(stokhos_objects) \
  $(call if_cuda,$(for_each_executor:.o=.gpu.o) $(call objects,bench/embedded/*.cu bench/products/card.cu)) \
  $(diffusion_geometry) lib/libgraft.a
	$(link) $(static_libs) $(if $(have_stokhos),-ltrilinos_kokkoscore -ltrilinos_teuchoscore)

.PHONY: bench-embedded
benchmarks: bin/bench-embedded bin/diffusion
bench: bench-embedded
bench-embedded: benchmarks
	bin/bench-embedded
	bin/diffusion costs --cells 8 --degree 4
