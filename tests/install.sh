#!/usr/bin/env bash
# Run in a CUDA build's directory, with the empty prefix that it was configured for. Installs through
# DESTDIR, and builds and runs programs with pkg-config alone. Then does it again without CUDA.
set -euo pipefail
prefix=$1
sources=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'echo "install.sh: line $LINENO failed" >&2' ERR
set -E
export PKG_CONFIG_PATH=$prefix/lib/pkgconfig GRAFT_DEVICE=cpu
unset LD_LIBRARY_PATH

install_staged() {
  make -s install DESTDIR="$scratch/stage"
  mv "$scratch/stage$prefix" "$prefix"
}

uninstall() {
  make -s uninstall
  [[ -z $(find "$prefix" ! -type d) ]]
  rm -r "$prefix"
}

# build_example COMPILER PKG-CONFIG-OPTION LIBRARY-FLAG
build_example() {
  local flags
  read -ra flags < <(pkg-config --cflags --libs "$2" graft | sed "s/-lgraft/$3/")
  "$1" "$sources/examples/ionization/ionization.c" "${flags[@]}" -o "$scratch/example"
  "$scratch/example" | cmp - <(bin/ionization)
}

use_installed_copy() {
  build_example gcc --libs -lgraft
  build_example mpicc --libs -lgraft
  build_example gcc --static -l:libgraft.a
  "$prefix/bin/graft" info | grep "^CUDA: $1"
  [[ -x $prefix/bin/graft-plot ]]
  local flags
  read -ra flags < <(pkg-config --cflags --libs graft_mpi graft_io)
  mpicc "$sources/tests/mpi/groups.c" "${flags[@]}" -o "$scratch/groups"
  mpicxx -std=c++17 -DOMPI_SKIP_MPICXX "$sources/examples/stencil/stencil.cpp" "${flags[@]}" -o "$scratch/stencil"
  export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  mpirun -n 1 "$scratch/stencil" 4 | grep '64 of 64 cells are right'
  mpirun -n 1 "$scratch/groups" | grep 'mean 1.0'
}

compile_headers() {
  local header flags
  read -ra flags < <(pkg-config --cflags graft)
  flags+=(-pedantic -Wall -Wextra -Werror -fsyntax-only)
  for header in "$prefix"/include/graft/*.h; do
    mpicc -std=c99 "${flags[@]}" -x c "$header"
    mpicxx -DOMPI_SKIP_MPICXX -std=c++11 "${flags[@]}" -x c++ "$header"
  done
  for header in cpu linalg buffer krylov multigrid dual ensemble spread likelihood transient uq \
    distributed schedule; do
    g++ -std=c++17 "${flags[@]}" -x c++ - <<<"#include <graft/$header.hpp>"
  done
  printf '#include <graft/%s.hpp>\n' krylov multigrid spread likelihood transient distributed >"$scratch/gpu.cu"
  "$nvcc" -std=c++17 --extended-lambda "-I$prefix/include" -c "$scratch/gpu.cu" -o "$scratch/gpu.o"
}

nvcc=$(cat nvcc.choice)
install_staged
use_installed_copy '.* for sm_'
compile_headers
uninstall

make -s NVCC=
install_staged
use_installed_copy 'not built'
[[ $(ldd "$prefix/lib/libgraft.so") != *@(cuda|hdf5|mpi.so)* ]]
uninstall

make -s NVCC="$nvcc"
bin/graft info | grep '^CUDA: .* for sm_'
