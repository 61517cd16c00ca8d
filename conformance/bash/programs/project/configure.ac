AC_INIT([greet], [1.0])
AC_CONFIG_HEADERS([config.h])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([foreign])
AC_PROG_CC
LT_INIT
AC_CHECK_HEADERS([fcntl.h sys/socket.h no/such/header.h])
AC_CHECK_FUNCS([strdup memmove no_such_function])
AC_CHECK_SIZEOF([long])
AC_C_BIGENDIAN
AC_SEARCH_LIBS([cos], [m])
AC_DEFINE_UNQUOTED([GREETING], ["hello from $PACKAGE_NAME"], [What to say.])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
