# The benchmarks of ensembles and multigrid. The Makefile includes this.

have_stokhos := $(and $(wildcard $(TRILINOS_INCLUDE)/Stokhos_Sacado_Kokkos_MP_Vector.hpp), \
  $(filter x86_64,$(shell uname -m)))
stokhos_objects := $(foreach level,2 3,obj/bench/ensembles/stokhos-O$(level).o)
# Stokhos gets the instructions that Graft's loops choose at run time.
$(stokhos_objects): obj/bench/ensembles/stokhos-O%.o: $(srcdir)/bench/ensembles/stokhos.cpp Makefile
	$(call show,CXX) $(CXX) $(cxx_flags) $(CXXFLAGS) -O$* -DOPTIMISATION=$* \
	  $(if $(have_stokhos),-DWITH_STOKHOS -isystem $(TRILINOS_INCLUDE) -mavx2 -mfma) -MMD -MP -c $< -o $@

bin/bench-ensembles: $(filter-out %/stokhos.cpp.o,$(call objects,bench/ensembles/*.cpp bench/bench.cpp \
  bench/table.cpp)) $(call if_cuda,obj/bench/ensembles/samples.cpp.gpu.o) $(stokhos_objects) lib/libgraft.a
	$(link) $(static_libs) $(if $(have_stokhos),-ltrilinos_kokkoscore -ltrilinos_teuchoscore)

.PHONY: bench-ensembles
benchmarks: bin/bench-ensembles
bench: bench-ensembles
# It waits for the other benchmarks to be built, so that no compiler runs beside it.
bench-ensembles: benchmarks
	bin/bench-ensembles
