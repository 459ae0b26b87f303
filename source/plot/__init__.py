"""The modules of graft-plot, which plot.mk joins into one script."""
