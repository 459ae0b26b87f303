# GRAFT_LIBRARY(option, PREFIX, modules, candidate libraries, includes, body, [companion library])
# ----------------------------------------------------------------------------------------------
# Adds --with-OPTION[=DIR] and looks for a library with which the test program links. It tries
# PREFIX_CFLAGS and PREFIX_LIBS if they are given, then pkg-config's modules (those under DIR, if
# there is one), then each candidate. Sets have_OPTION, PREFIX_CFLAGS and PREFIX_LIBS.
# A library that was asked for by name and is not found is an error.
AC_DEFUN([GRAFT_LIBRARY], [
AC_ARG_WITH([$1], [AS_HELP_STRING([--with-$1@<:@=DIR@:>@], [use the $2 installed under DIR])],
  [], [with_$1=auto])
AC_ARG_VAR([$2_CFLAGS], [compiler flags for $2, in place of the search])
AC_ARG_VAR([$2_LIBS], [linker flags for $2, in place of the search])
AC_MSG_CHECKING([for $2])
graft_try_$1 () {
  $2_CFLAGS=`graft_as_system_headers $[1]`
  $2_LIBS=`graft_with_rpath $[2]`
  graft_save_CPPFLAGS=$CPPFLAGS graft_save_LIBS=$LIBS
  CPPFLAGS="$$2_CFLAGS $CPPFLAGS" LIBS="$$2_LIBS $LIBS"
  AC_LINK_IFELSE([AC_LANG_PROGRAM([[$5]], [[$6]])], [have_$1=yes])
  CPPFLAGS=$graft_save_CPPFLAGS LIBS=$graft_save_LIBS
  test $have_$1 = yes
}
have_$1=no
if test "$with_$1" = no; then
  :
elif test -n "$$2_CFLAGS$$2_LIBS"; then
  graft_try_$1 "$$2_CFLAGS" "$$2_LIBS"
else
  graft_locate "$with_$1"
  for graft_module in $3; do
    graft_pkg_config --exists $graft_module &&
      graft_try_$1 "`graft_pkg_config --cflags $graft_module`" \
        "$7 `graft_pkg_config --libs $graft_module`" && break
  done
  test $have_$1 = yes || for graft_libs in $4; do
    graft_is_located $graft_libs &&
      graft_try_$1 "$graft_include" "$graft_libdirs $7 $graft_libs" && break
  done
fi
if test $have_$1 = yes; then
  AC_MSG_RESULT([yes $$2_LIBS])
else
  $2_CFLAGS= $2_LIBS=
  AC_MSG_RESULT([no])
  AS_CASE([$with_$1], [auto|no], [],
    [AC_MSG_ERROR([--with-$1=$with_$1 was given, but $2 does not link; see config.log])])
fi
AC_SUBST([have_$1])
])

# GRAFT_SHELL_FUNCTIONS
# ---------------------
AC_DEFUN([GRAFT_SHELL_FUNCTIONS], [
# Sets the flags and the pkg-config path for a --with value.
graft_locate () {
  graft_include= graft_libdirs= graft_pkg_path=
  case $[1] in auto|yes) return ;; esac
  test -d "$[1]" || AC_MSG_ERROR([$[1] is not a directory])
  graft_root=`cd "$[1]" && pwd`
  graft_include=-I$graft_root/include
  graft_pkg_path=$graft_root/share/pkgconfig
  for graft_dir in lib lib64 lib/intel64 lib/`$CC -print-multiarch 2>/dev/null`; do
    test "$graft_dir" != lib/ && test -d "$graft_root/$graft_dir" || continue
    graft_libdirs="$graft_libdirs -L$graft_root/$graft_dir"
    graft_pkg_path=$graft_root/$graft_dir/pkgconfig:$graft_pkg_path
  done
}

# Under a given DIR, -lNAME must be there, or the linker would quietly take the system's.
graft_is_located () {
  test -n "$graft_pkg_path" && test -n "$[1]" || return 0
  for graft_dir in $graft_libdirs; do
    ls "${graft_dir#-L}/lib${1#-l}".* >/dev/null 2>&1 && return 0
  done
  return 1
}

graft_pkg_config () {
  if test -n "$graft_pkg_path"; then
    PKG_CONFIG_PATH= PKG_CONFIG_LIBDIR=$graft_pkg_path $PKG_CONFIG "$[@]"
  else
    $PKG_CONFIG "$[@]"
  fi 2>&AS_MESSAGE_LOG_FD
}

# Other projects' headers raise no warnings here. Moving /usr/include would break #include_next.
graft_as_system_headers () {
  for graft_flag; do
    case $graft_flag in
      -I/usr/include) ;;
      -I*) printf '%s ' "-isystem ${graft_flag#-I}" ;;
      *) printf '%s ' "$graft_flag" ;;
    esac
  done
}

# So that programs run without LD_LIBRARY_PATH.
graft_with_rpath () {
  for graft_flag; do
    case $graft_flag in
      -L/*) printf '%s ' "$graft_flag -Wl,-rpath,${graft_flag#-L}" ;;
      *) printf '%s ' "$graft_flag" ;;
    esac
  done
}

# graft_report HAVE NAME PURPOSE DEBIAN-PACKAGE CONDA-PACKAGE
graft_report () {
  if test "$[1]" = yes; then
    printf '  %-11s yes  %s\n' "$[2]" "$[3]"
  else
    printf '  %-11s NO   %s; in %s (Debian, Ubuntu) or %s (conda-forge)\n' \
      "$[2]" "$[3]" "$[4]" "$[5]"
  fi
}
])
