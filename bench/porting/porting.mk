# One GSL program, linked in three ways, and the benchmark that runs them.

ifneq ($(have_program),)
porting_objects = $(call objects,bench/porting/program.c bench/porting/with_$(1).c)
bin/bench-porting-gsl: $(call porting_objects,gsl)
	$(link) -Wl,--no-as-needed $(gsl_libs) -lm -ldl
bin/bench-porting-blas: $(call porting_objects,gsl)
	$(link) -Wl,--no-as-needed $(filter-out $(cuda_libs),$(private_libs)) $(gsl_libs) -lm -ldl
bin/bench-porting-graft: $(call porting_objects,graft) lib/libgraft.so
	$(link) $(rpath) -Wl,--no-as-needed lib/libgraft.so $(gsl_libs) -lm -ldl
bin/bench-porting: $(call objects,bench/porting/main.cpp bench/bench.cpp bench/table.cpp tests/support/shell.cpp) \
  lib/libgraft.so | bin/graft $(addprefix bin/bench-porting-,gsl blas graft)
	$(link) $(rpath) lib/libgraft.so $(gsl_libs) -ldl

.PHONY: bench-porting
benchmarks: bin/bench-porting
bench: bench-porting
bench-porting: benchmarks
	bin/bench-porting
endif
