# lull under Automake: autoreconf -i && ./configure && make check
AC_INIT([example], [1])
AM_INIT_AUTOMAKE([foreign -Wall])
AC_PROG_CC

PKG_CHECK_MODULES([LULL], [lull])
PKG_CHECK_VAR([LULL], [lull], [lull])
PKG_CHECK_VAR([LULL_DRIVER], [lull], [automake_driver])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
