#!/usr/bin/env bash
# Run in a CUDA build's directory, with the empty prefix that it was configured for. Installs through
# DESTDIR, and builds and runs programs with pkg-config, CMake, Autoconf and the modulefile. Then
# does it again without CUDA.
set -euo pipefail
prefix=$1
sources=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'echo "install.sh: line $LINENO failed" >&2' ERR
set -E
export PKG_CONFIG_PATH=$prefix/lib/pkgconfig GRAFT_DEVICE=cpu
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
unset LD_LIBRARY_PATH

install_staged() {
  make -s install DESTDIR="$scratch/stage"
  mv "$scratch/stage$prefix" "$prefix"
}

uninstall() {
  make -s uninstall
  [[ -z $(find "$prefix" -mindepth 1 \( ! -type d -o -iname 'graft*' \)) ]]
  rm -r "$prefix"
}

# fails_with TEXT COMMAND...
fails_with() {
  local output
  if output=$("${@:2}" 2>&1) || [[ $output != *"$1"* ]]; then
    echo "expected a failure with \"$1\", but got: $output" >&2
    return 1
  fi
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
  mpirun -n 1 "$scratch/stencil" 4 | grep '64 of 64 cells are right'
  mpirun -n 1 "$scratch/groups" | grep 'mean 1.0'
  "$sources/tests/api/exports.sh" "$prefix/lib" "$prefix/include/graft"
}

find_documents() {
  local file
  for file in LICENSE docs/porting.md include/graft/dense.h; do
    cmp "$sources/$file" "$prefix/share/doc/graft/$file"
  done
  cmp "$sources/docs/graft.1" "$prefix/share/man/man1/graft.1"
}

# With the installed example's own Makefile, as docs/porting.md has it.
port_the_example() (
  local answer step
  cp -r "$prefix/share/doc/graft/examples/porting" "$scratch"
  cd "$scratch/porting"
  make -s
  answer=$(mpirun -n 1 ./slab 4 48)
  for step in relinked wrappers batches; do
    [[ $(mpirun -n 1 "./slab-$step" 4 48 2>&1) == "$answer" ]]
  done
  [[ $(mpirun -n 1 "$prefix/bin/graft" run -- ./slab 4 48 2>&1) == "$answer" ]]
  mpirun -n 1 "$prefix/bin/graft" run --verify -- ./slab 4 48 2>&1 | grep -E 'LU_solve +([0-9]+) +48 +\1 '
)

refuse_a_wholly_static_program() {
  local flags
  read -ra flags < <(pkg-config --static --libs graft-gsl)
  gcc -static "$sources/tests/shim/old_code.c" "${flags[@]}" -o "$scratch/static" 2>/dev/null
  LD_LIBRARY_PATH=$prefix/lib "$scratch/static" solve 100 2>&1 | grep 'links the C library statically'
}

# What a user compiles from the headers must load with any later release.
bind_nothing_private() {
  local program
  for program in "$scratch/stencil" "$scratch/groups" bin/{diffusion,plasma,ionization-resident}*; do
    [[ $(readelf --version-info "$program") != *GRAFT_PRIVATE* ]]
  done
}

refuse_another_release() {
  local release
  release=$(pkg-config --modversion graft)
  mkdir "$scratch/other"
  echo "GRAFT_0 { *; }; GRAFT_PRIVATE_$release.1 {};" >"$scratch/other/map"
  echo 'void graft_version(void) {}' | gcc -x c - -shared -fPIC -o "$scratch/other/libgraft.so.0" \
    -Wl,-soname,libgraft.so.0 -Wl,--version-script,"$scratch/other/map"
  fails_with "GRAFT_PRIVATE_$release' not found" env LD_LIBRARY_PATH="$scratch/other" "$scratch/groups"
}

use_fortran() (
  local flags example=$sources/examples/fortran/decay.f90
  mkdir "$scratch/fortran"
  cd "$scratch/fortran"
  read -ra flags < <(pkg-config --cflags --libs graft_fortran)
  gfortran "$example" "${flags[@]}"
  ./a.out | grep 'decay rate: 0.50'
  # As a user of another compiler would.
  read -ra flags < <(pkg-config --libs graft)
  gfortran "$(pkg-config --variable=source graft_fortran)" "$example" "${flags[@]}"
  ./a.out | grep 'decay rate: 0.50'
  [[ $(readelf --dynamic "$prefix"/lib/libgraft*.so) != *libgfortran* ]]
)

use_other_arithmetic() (
  local flags header
  mkdir "$scratch/arithmetic"
  cd "$scratch/arithmetic"
  read -ra flags < <(pkg-config --cflags --libs graft_fortran)
  gfortran -Ofast -ffpe-trap=invalid,zero,overflow "$sources/examples/fortran/decay.f90" "${flags[@]}"
  ./a.out | grep 'decay rate: 0.50'
  read -ra flags < <(pkg-config --cflags --libs graft)
  gcc -O2 -ffast-math "$sources/tests/packaging/fast_math.c" "${flags[@]}"
  ./a.out | grep 'code 0, x = 0x0.008p-1022'
  read -ra flags < <(pkg-config --cflags graft)
  for header in dual likelihood uq transient krylov multigrid distributed; do
    fails_with 'add -fno-fast-math' g++ -std=c++17 -Ofast -fsyntax-only "${flags[@]}" \
      -x c++ - <<<"#include <graft/$header.hpp>"
  done
  g++ -std=c++17 -Ofast -fno-fast-math -fsyntax-only "${flags[@]}" -x c++ - <<<'#include <graft/dual.hpp>'
  read -ra flags < <(pkg-config --cflags --libs gsl)
  gcc "$sources/tests/packaging/trapping.c" "${flags[@]}"
  OPENBLAS_NUM_THREADS=2 "$prefix/bin/graft" run -- ./a.out | grep 'the corner is inf'
)

# build_with_cmake SOURCE-DIRECTORY BUILD-DIRECTORY [OPTION...]
build_with_cmake() {
  cmake -S "$1" -B "$2" "${@:3}" -Werror=dev >/dev/null
  cmake --build "$2" >/dev/null
}

# The installation is moved meanwhile.
use_cmake() {
  local built=$scratch/cmake
  mv "$prefix" "$scratch/moved"
  build_with_cmake "$sources/examples/linking" "$built-example" -DCMAKE_PREFIX_PATH="$scratch/moved"
  "$built-example/solve" | grep 'x = 1, 2'
  build_with_cmake "$sources/tests/packaging" "$built" -DCMAKE_PREFIX_PATH="$scratch/moved"
  "$built/own_solver" | grep '0.5 and 0.25'
  mpirun -n 1 "$built/groups" | grep 'mean 1.0'
  "$built/decay" | grep 'decay rate: 0.50'
  "$built/determinant" | grep 'determinant -2'
  [[ $(nm "$built/determinant") == *[Tt]' __wrap_gsl_linalg_LU_decomp'* ]]
  mv "$scratch/moved" "$prefix"
}

# generate_configure SOURCE-DIRECTORY enters a copy of it.
generate_configure() {
  cp -r "$1" "$scratch"
  cd "$scratch/${1##*/}"
  aclocal -I "$prefix/share/aclocal"
  autoconf -Wall -Werror
}

use_autoconf() (
  unset PKG_CONFIG_PATH
  generate_configure "$sources/examples/linking"
  fails_with 'there is no graft.pc under' ./configure --with-graft="$scratch/linking"
  fails_with 'turned off' ./configure --without-graft
  ./configure --quiet --with-graft="$prefix"
  make -s
  ./solve | grep 'x = 1, 2'

  generate_configure "$sources/tests/packaging"
  export PKG_CONFIG_PATH=$prefix/lib/pkgconfig
  wanted=0.1 ./configure --quiet | grep '^with .*-lgraft_fortran'
  wanted=999 ./configure --quiet | grep -Fx without.
  wanted=999 fails_with 'finds no graft_fortran 999 or later' ./configure --with-graft
)

use_modulefile() (
  unset PKG_CONFIG_PATH
  eval "$(MODULEPATH=$prefix/share/modulefiles modulecmd bash load graft)"
  [[ $(command -v graft) == "$prefix/bin/graft" ]]
  [[ $(pkg-config --variable=prefix graft) == "$prefix" ]]
  [[ -f $ACLOCAL_PATH/graft.m4 && $MANPATH == "$prefix/share/man":* ]]
  build_with_cmake "$sources/examples/linking" "$scratch/with-module"
  "$scratch/with-module/solve" | grep 'x = 1, 2'
)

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
find_documents
port_the_example
refuse_a_wholly_static_program
bind_nothing_private
refuse_another_release
use_fortran
use_other_arithmetic
use_cmake
use_autoconf
use_modulefile
uninstall

make -s NVCC=
install_staged
use_installed_copy 'not built'
[[ $(ldd "$prefix/lib/libgraft.so") != *@(cuda|hdf5|mpi.so)* ]]
uninstall

make -s NVCC="$nvcc"
bin/graft info | grep '^CUDA: .* for sm_'
