# install, uninstall and dist. The Makefile includes this last.

cmakedir = $(libdir)/cmake/Graft
fmoddir = $(libdir)/graft/fortran
aclocaldir = $(datadir)/aclocal
modulefiledir = $(datadir)/modulefiles

absent_headers := $(if $(have_mpi),,%/mpi.h %/mpi.hpp) $(if $(have_io),,%/problem.h %/matrix_market.h)
headers := $(filter-out $(absent_headers),$(call sources,$(call below,include/graft include/graft/detail,*.*)))
# They keep their folders, and so their links to one another.
documents := $(call sources,README.md CHANGELOG.md LICENSE docs/* examples/*/Makefile \
  $(addprefix examples/*/*.,c h cpp hpp cu f90 py toml txt ac in slurm))
manual_pages := $(call sources,docs/*.1)
pkgconfig_modules := $(libraries) $(if $(have_fortran),graft_fortran)

# A template has the value of template_NAME, or else of the variable NAME, for @NAME@. They are
# filled in here, since make install may be given another prefix than configure was.
template_names := version prefix bindir libdir includedir mandir docdir cmakedir fmoddir aclocaldir \
  gsl_cflags gsl_libs private_libs io_libs mpi_cflags mpi_libs gsl_wrap_flags fortran_compiler
template_version = $(VERSION)
template_gsl_cflags = $(subst -isystem ,-I,$(gsl_cflags))
template_mpi_cflags = $(subst -isystem ,-I,$(filter-out -DGRAFT_WITH_MPI,$(mpi_flags)))
template_private_libs = $(private_libs) -lstdc++ -lm
template_fortran_compiler = $(notdir $(firstword $(FC)))
template_value = $(subst &,\&,$(strip $(or $(template_$(1)),$($(1)))))
# $(call install_template,FILE IN packaging/,QUOTED DESTINATION)
install_template = sed $(foreach n,$(template_names),-e 's|@$(n)@|$(call template_value,$(n))|g') \
  $(srcdir)/packaging/$(1) >'$(DESTDIR)'$(2) && chmod 644 '$(DESTDIR)'$(2)
# $(call install_data,DIRECTORY,FILES)
install_data = $(if $(2),install -D -m 644 -t '$(DESTDIR)$(1)' $(2))

install: product
	install -d '$(DESTDIR)$(libdir)/pkgconfig' '$(DESTDIR)$(cmakedir)' '$(DESTDIR)$(modulefiledir)/graft'
	for h in $(headers:include/%=%); do \
	  install -D -m 644 $(srcdir)/include/$$h '$(DESTDIR)$(includedir)'/$$h || exit; done
	$(call install_data,$(libdir),$(pkgconfig_modules:%=lib/lib%.a))
	for l in $(libraries:%=lib%); do \
	  install lib/$$l.so.$(VERSION) '$(DESTDIR)$(libdir)' && \
	  cp -Pf lib/$$l.so.$(SOVERSION) lib/$$l.so '$(DESTDIR)$(libdir)' || exit; done
	$(if $(programs),install -D -t '$(DESTDIR)$(bindir)' $(programs))
	$(call install_data,$(includedir)/graft,obj/fortran/graft.f90)
	$(call install_data,$(fmoddir),$(if $(have_fortran),obj/fortran/*.mod))
	for d in $(documents); do install -D -m 644 $(srcdir)/$$d '$(DESTDIR)$(docdir)'/$$d || exit; done
	ln -sfnr '$(DESTDIR)$(includedir)' '$(DESTDIR)$(docdir)/include'
	$(call install_data,$(mandir)/man1,$(addprefix $(srcdir)/,$(manual_pages)))
	$(call install_data,$(aclocaldir),$(srcdir)/packaging/graft.m4)
	for m in $(pkgconfig_modules); do \
	  $(call install_template,$$m.pc.in,'$(libdir)'/pkgconfig/$$m.pc) || exit; done
	for f in GraftConfig.cmake GraftConfigVersion.cmake; do \
	  $(call install_template,$$f.in,'$(cmakedir)'/$$f) || exit; done
	$(call install_template,modulefile.in,'$(modulefiledir)/graft/$(VERSION)')

uninstall:
	rm -rf '$(DESTDIR)$(includedir)/graft'
	rm -f $(programs:bin/%='$(DESTDIR)$(bindir)/%') \
	  $(foreach m,$(pkgconfig_modules),'$(DESTDIR)$(libdir)'/lib$(m).* '$(DESTDIR)$(libdir)/pkgconfig/$(m).pc') \
	  $(foreach d,$(documents) include,'$(DESTDIR)$(docdir)/$(d)') \
	  $(foreach p,$(notdir $(manual_pages)),'$(DESTDIR)$(mandir)/man1/$(p)') \
	  '$(DESTDIR)$(fmoddir)'/graft*.mod '$(DESTDIR)$(cmakedir)'/GraftConfig*.cmake \
	  '$(DESTDIR)$(aclocaldir)/graft.m4' '$(DESTDIR)$(modulefiledir)/graft/$(VERSION)'
	for d in '$(fmoddir)' '$(libdir)/graft' '$(cmakedir)' '$(modulefiledir)/graft' \
	  $(foreach d,$(sort $(filter-out ./,$(dir $(documents)))) examples,'$(docdir)/$(d)') '$(docdir)'; do \
	  test ! -d '$(DESTDIR)'"$$d" || rmdir --ignore-fail-on-non-empty '$(DESTDIR)'"$$d" || exit; done

dist:
	tar -czf graft-$(VERSION).tar.gz -C $(srcdir) --owner=0 --group=0 --exclude=__pycache__ \
	  --transform 's|^|graft-$(VERSION)/|' README.md CHANGELOG.md LICENSE configure configure.ac Makefile.in \
	  environment.yml .clang-format .clang-tidy .ci m4 packaging include source tests examples \
	  bench docs scripts
