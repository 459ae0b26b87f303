#!/usr/bin/env bash
# usage: exports.sh LIBRARY-DIRECTORY HEADER-DIRECTORY
# Holds the symbols of Graft's shared libraries against the headers, and prints what is amiss.
set -euo pipefail
export LC_ALL=C
libdir=$1
headers=$2
faults=0

fault() {
  echo "$*"
  faults=$((faults + 1))
}

libraries=("$libdir/libgraft.so")
absent=(-e /detail/) # headers whose functions need not be there
if [[ -e $libdir/libgraft_io.so ]]; then
  libraries+=("$libdir/libgraft_io.so")
else
  absent+=(-e /problem.h -e /matrix_market.h)
fi
if [[ -e $libdir/libgraft_mpi.so ]]; then
  libraries+=("$libdir/libgraft_mpi.so")
else
  absent+=(-e /mpi.h)
fi
release=$(realpath "$libdir/libgraft.so")
release=${release##*.so.}

# A declaration starts in the first column. It is a plugin that defines graft_plugin.
functions_in() {
  grep -hE '^[a-z].*\(' "$@" | grep -vE '^(typedef|static) ' | grep -v graft_plugin |
    sed -E 's/^[^(]*[ *](\w+)\(.*/\1/' | sort -u
}

# Prints "NODE NAME" for each symbol that the library defines, with C++ names demangled.
symbols_of() {
  nm --dynamic --defined-only --with-symbol-versions "$1" |
    awk '$2 != "A" { print (split($3, part, /@+/) == 2 ? part[2] : "unversioned"), part[1] }' |
    c++filt | sort -u
}

# "int graft::tune::Search::rule<T>(size_t) const" gives "Search::rule".
bare_name() {
  sed -E 's/\(.*//; s/\[abi:\w+\]//; s/<.*//; s/.* //; s/^graft::(tune::)?//' <<<"$1"
}

# One header must define every class around a C++ name, and have the name itself.
is_declared() {
  local name scopes scope files pattern
  if [[ $1 != *graft::* ]]; then
    grep -qxF "$1" <<<"$declared"
    return
  fi
  name=$(bare_name "$1")
  read -ra scopes <<<"${name//::/ }"
  case $1 in
    *'('*) pattern="(^|\W)${scopes[-1]}\(" ;;
    *' for '*) pattern="^class ${scopes[-1]} [:{]" ;; # its vtable or type information
    *) pattern="static .* ${scopes[-1]} =" ;;
  esac
  mapfile -t files < <(grep -rlE -- "$pattern" "$headers")
  for scope in "${scopes[@]:0:${#scopes[@]}-1}"; do
    ((${#files[@]})) || break
    mapfile -t files < <(grep -lE "(class|struct) $scope [:{]" "${files[@]}")
  done
  ((${#files[@]}))
}

# A private name may equal that of a public member, so only namespace scope is searched.
is_declared_in_namespace() {
  local name
  name=$(bare_name "$1")
  if [[ $name == *::* ]]; then
    is_declared "$1"
  else
    grep -rqE "^\w.*[ *&]$name\(.*;" "$headers"
  fi
}

mapfile -t c_headers < <(find "$headers" -name '*.h' | grep -vF "${absent[@]}")
declared=$(functions_in "${c_headers[@]}")
legacy_names=$(functions_in "$headers/legacy.h")
public=

for library in "${libraries[@]}"; do
  base=${library##*/}
  dynamic=$(readelf --dynamic --wide "$library")
  [[ $dynamic == *"soname: [$base."[0-9]* ]] || fault "$base has no versioned soname"
  [[ $base == libgraft.so || $(readelf --version-info "$library") == *"GRAFT_PRIVATE_$release "* ]] ||
    fault "$base would load with another release of libgraft"
  if called=$(readelf --relocs --wide "$library" | grep -owF "$legacy_names"); then
    fault "$base refers to $called, which a program may define"
  fi

  while read -r node name; do
    case $base:$node in
      libgraft.so:GRAFT_[0-9]* | libgraft_io.so:GRAFT_IO_[0-9]* | libgraft_mpi.so:GRAFT_MPI_[0-9]*)
        is_declared "$name" || fault "$base exports $name, which no header declares"
        public+=$name$'\n'
        ;;
      libgraft.so:GRAFT_PRIVATE_"$release")
        ! is_declared_in_namespace "$name" || fault "$name is private, but a header declares it"
        ;;
      *) fault "$base exports $name as $node" ;;
    esac
  done < <(symbols_of "$library")
done

for name in $declared; do
  grep -qxF "$name" <<<"$public" || fault "$name is declared, but not exported"
done

echo "$(wc -l <<<"$declared") C functions, $faults faults"
((faults == 0))
