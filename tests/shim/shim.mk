# For the tests of graft run: one old code with a shared GSL, as a plugin, and with libgsl.a.

old_code := $(call objects,tests/shim/old_code.c)
static_gsl_libs = $(patsubst -lgsl%,-l:libgsl%.a,$(gsl_libs)) -lm -pthread
gsl_folders := $(patsubst -L%,%/,$(filter -L%,$(gsl_libs) $(LDFLAGS))) \
  $(dir $(shell $(CC) -print-file-name=libgsl.so; $(CC) -print-file-name=libgsl.a))
gsl_files := $(foreach f,$(gsl_folders),$(wildcard $(f)libgsl.so) $(wildcard $(f)libgsl.a))
static_gsl := $(firstword $(filter %.a,$(gsl_files)))
shared_gsl := $(and $(filter -lgsl,$(gsl_libs)),$(filter %.so,$(firstword $(gsl_files))))
link_c = $(call show,LD) $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^)

bin/test-old-code: $(old_code)
	$(link_c) $(gsl_libs) -lm -pthread
lib/test-old-code.so: $(old_code)
	$(link_c) -shared $(gsl_libs) -lm -pthread
lib/test-foreign-blas.so: $(call objects,tests/shim/foreign_blas.c)
	$(link_c) -shared
bin/test-plugin-host: $(call objects,tests/shim/host.c)
	$(link_c) -ldl
bin/test-old-code-static: $(old_code)
	$(link_c) -s $(static_gsl_libs)
bin/test-old-code-relinked: $(old_code) lib/pkgconfig/graft-gsl.pc
	$(link_c) $(static_gsl_libs) $$(pkg-config --libs lib/pkgconfig/graft-gsl.pc)
# GSL 1 had no cholesky_decomp1.
obj/libgsl-1.a: $(static_gsl)
	$(call show,GEN) objcopy --redefine-sym gsl_linalg_cholesky_decomp1=cholesky_decomp1 $< $@
bin/test-old-code-relinked-1: $(old_code) obj/libgsl-1.a lib/pkgconfig/graft-gsl.pc
	$(link_c) obj/libgsl-1.a $(filter-out -l:libgsl.a,$(static_gsl_libs)) $$(pkg-config --libs lib/pkgconfig/graft-gsl.pc)
obj/tests/shim/other_release/%: module_flags = -fno-exceptions -fno-rtti
obj/tests/shim/other_release/%: private optimisation = -O2
bin/test-old-code-other-release: $(old_code) $(call objects,tests/shim/other_release/shim.cpp) lib/pkgconfig/graft-gsl.pc
	$(link_c) $(static_gsl_libs) $$(pkg-config --libs lib/pkgconfig/graft-gsl.pc)
bin/test-old-code-relinked-shared: $(old_code) lib/pkgconfig/graft-gsl.pc
	$(link_c) $$(pkg-config --libs lib/pkgconfig/graft-gsl.pc) $(gsl_libs) -lm

shim_test_programs := lib/test-foreign-blas.so \
  $(if $(static_gsl),$(addprefix bin/test-old-code-,static relinked relinked-1 other-release)) \
  $(if $(shared_gsl),bin/test-old-code bin/test-old-code-relinked-shared bin/test-plugin-host lib/test-old-code.so)
bin/graft-tests: $(shim_objects) | $(shim_test_programs)
