# The GSL shim, as a preload and as an archive for --wrap. The Makefile includes this.

served_routines := $(shell sed -n 's/^  X.\(gsl_[^,]*\),.*/\1/p' $(srcdir)/source/gsl/call.hpp)
kept_routines := $(shell sed -n 's/^KEPT.\(gsl_[^,]*\),.*/\1/p' $(srcdir)/source/shim/kept.cpp)
shim_objects = $(call objects,$(patsubst %,source/shim/%.cpp,entries dispatch loading recorder $(1)))

# It enters programs that know nothing of it, so it needs the C library alone, whatever the flags.
obj/source/shim/%: module_flags = -fno-exceptions -fno-rtti -fvisibility=hidden -fasynchronous-unwind-tables \
  -DGRAFT_SONAME='"libgraft.so.$(SOVERSION)"'
obj/source/shim/%: private PRECOMPILE =
obj/source/shim/%: private optimisation = $(filter -g%,$(CXXFLAGS)) -O2

lib/libgraft_gsl_wrap.a: $(call shim_objects,wrap kept)
lib/libgraft_gsl.so.$(VERSION): $(call shim_objects,preload) $(srcdir)/source/shim/libgraft_gsl.map
	$(call show,LD) $(CC) $(filter-out -fsanitize%,$(LDFLAGS)) -shared -o $@ $(filter %.o,$^) \
	  -Wl,-soname,libgraft_gsl.so.$(SOVERSION),-z,defs,--version-script,$(filter %.map,$^) \
	  $(foreach r,$(served_routines),-Wl,--defsym,$(r)=__wrap_$(r)) -pthread -ldl -Wl,--as-needed -lm

shim_libraries := lib/libgraft_gsl.so lib/libgraft_gsl_wrap.a
product: $(shim_libraries)
bin/graft: | $(shim_libraries)
obj/source/cli/run/%: public_flags += -DGRAFT_SHIM='"libgraft_gsl.so.$(SOVERSION)"'

# With --undefined, these flags may stand before or after the program's objects and its libgsl.a.
# An old GSL has no decomp1, and in a new one it comes with decomp.
# Where GSL is static only, libgraft.so takes its own part of GSL from the program.
gsl_of_libgraft = $(if $(gsl_shared_libs),,$(shell nm -Du lib/libgraft.so | grep -o 'gsl_.*'))
gsl_wrap_flags = $(foreach r,$(served_routines) $(kept_routines) gsl_error,-Wl,--wrap=$(r)) \
  $(foreach r,$(filter-out %_decomp1,$(served_routines)) $(kept_routines) gsl_error \
    __wrap_gsl_blas_dgemm __wrap_gsl_eigen_symm,-Wl,--undefined=$(r)) \
  $(if $(gsl_shared_libs),,-Wl,--export-dynamic $(gsl_of_libgraft:%=-Wl,--undefined=%))

# The description for a library folder. GSL itself stays the program's choice.
gsl_package = printf '%s\n' 'Name: graft-gsl' 'Description: Serves the GSL calls of a program that links GSL statically' \
  'Version: $(VERSION)' 'Libs: -L$(1) -Wl,-rpath,$(1) $(gsl_wrap_flags) -lgraft_gsl_wrap -ldl -lm -pthread' \
  'Libs.private: $(gsl_libs)'

lib/pkgconfig/graft-gsl.pc: $(shim_libraries) lib/libgraft.so
	$(call show,GEN) $(call gsl_package,$(abspath lib)) >$@
product: lib/pkgconfig/graft-gsl.pc

.PHONY: install-shim uninstall-shim
install: install-shim
install-shim: product
	install -d '$(DESTDIR)$(libdir)/pkgconfig'
	install -m 644 lib/libgraft_gsl_wrap.a '$(DESTDIR)$(libdir)'
	install lib/libgraft_gsl.so.$(VERSION) '$(DESTDIR)$(libdir)'
	cp -Pf lib/libgraft_gsl.so.$(SOVERSION) lib/libgraft_gsl.so '$(DESTDIR)$(libdir)'
	$(call gsl_package,$(libdir)) >'$(DESTDIR)$(libdir)/pkgconfig/graft-gsl.pc'
	chmod 644 '$(DESTDIR)$(libdir)/pkgconfig/graft-gsl.pc'

uninstall: uninstall-shim
uninstall-shim:
	rm -f '$(DESTDIR)$(libdir)'/libgraft_gsl.so* '$(DESTDIR)$(libdir)/libgraft_gsl_wrap.a' \
	  '$(DESTDIR)$(libdir)/pkgconfig/graft-gsl.pc'
