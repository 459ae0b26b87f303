# For each legacy name, a program that defines it, linked with libgraft.a and with libgraft.so.

legacy_names := $(basename $(notdir $(call sources,source/api/legacy/*.cpp)))
own_objects := $(legacy_names:%=obj/tests/api/own_names/%.o)
own_static := $(legacy_names:%=bin/own-%-static)
own_shared := $(legacy_names:%=bin/own-%-shared)

$(own_objects): obj/tests/api/own_names/%.o: $(srcdir)/tests/api/own_names/own.c Makefile
	$(call show,CC) $(CC) $(c_flags) $(CFLAGS) -DOWN_NAME=$* -MMD -MP -c $< -o $@
obj/tests/api/own_names/own.c.tidy: public_flags += -DOWN_NAME=solve_matrix

# Stripped, since each holds most of the library.
$(own_static): bin/own-%-static: obj/tests/api/own_names/main.c.o obj/tests/api/own_names/%.o lib/libgraft.a
	$(link) -s $(static_libs)
$(own_shared): bin/own-%-shared: obj/tests/api/own_names/main.c.o obj/tests/api/own_names/%.o lib/libgraft.so
	$(link) $(rpath) lib/libgraft.so $(gsl_libs) -lm $(LIBS)

bin/graft-tests: | $(own_static) $(own_shared)
