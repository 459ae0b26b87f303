"""Draws a result of graft sample. First, names any package that is missing."""

import sys
from importlib.util import find_spec

PACKAGES = ("arviz", "matplotlib", "scipy", "h5netcdf", "h5py")

missing = [package for package in PACKAGES if find_spec(package) is None]
if missing:
    sys.exit(
        f"graft-plot: needs ArviZ and matplotlib, and {sys.executable} lacks "
        f"{', '.join(missing)}. Install with:\n"
        f"  {sys.executable} -m pip install {' '.join(missing)}"
    )
