# graft-plot. The Makefile includes this.

# The modules are joined into one script, each after those that it imports, so that building needs
# no Python and installing is one file. Their top-level names must therefore differ.
plot_modules := $(patsubst %,$(srcdir)/source/plot/%.py,requirements result selection \
  earlier_prior prior page marginals intervals pairs stages data output main)

bin/graft-plot: $(plot_modules) $(srcdir)/source/plot/plot.mk
	$(call show,GEN) { echo '#!/usr/bin/env python3'; \
	  sed -e '/^from \..*($$/,/^)/d' -e '/^from \./d' $(plot_modules); } >$@ && chmod +x $@

programs += bin/graft-plot
product: bin/graft-plot
