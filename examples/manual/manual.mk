# The programs that the manual quotes, one for each source. Only the tests need them.

manual_program = $(patsubst examples/manual/%,bin/manual-%,$(basename $(1)))
manual_mpi_sources := $(call sources,examples/manual/*_ranks.c examples/manual/*_ranks.cpp)
manual_sources := $(filter-out $(manual_mpi_sources), \
  $(call sources,examples/manual/*.c examples/manual/*.cpp $(call if_cuda,examples/manual/*.cu)))

support += obj/examples/manual/%
unhurried += obj/examples/manual/%
$(manual_mpi_sources:%=obj/%.o) $(manual_mpi_sources:%=obj/%.tidy): public_flags += $(mpi_flags)

$(foreach s,$(manual_sources) $(manual_mpi_sources),$(eval $(call manual_program,$(s)): obj/$(s).o))
$(call manual_program,$(manual_sources)): lib/libgraft.so
	$(link) $(rpath) lib/libgraft.so $(if $(filter %.cu.o,$^),$(cuda_libs)) $(gsl_libs) -lm $(LIBS)
$(call manual_program,$(manual_mpi_sources)): lib/libgraft_mpi.so
	$(link_with_mpi)

bin/graft-tests: | $(call manual_program,$(manual_sources) $(if $(have_mpi),$(manual_mpi_sources)))
