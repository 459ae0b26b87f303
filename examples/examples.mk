# The examples. The Makefile includes this.

examples := bin/slip bin/ionization

bin/slip: $(call objects,examples/slip/*.c)
bin/ionization: $(call objects,examples/ionization/*.c)
$(examples): lib/libgraft.so
	$(link) $(rpath) lib/libgraft.so $(gsl_libs) -lm $(LIBS)

all: $(examples)
