# Everything that Graft needs, without root. For GPUs, add cuda-toolkit or load the cluster's module.
name: graft
channels:
  - conda-forge
dependencies:
  - c-compiler
  - cxx-compiler
  - fortran-compiler
  - make
  - cmake
  - autoconf
  - automake
  - pkg-config
  - gsl
  - openblas
  - suitesparse
  - hdf5
  - tomlplusplus
  - cli11
  - check
  - openmpi
  - python
  - arviz
  - h5netcdf
  - h5py
  - matplotlib-base
