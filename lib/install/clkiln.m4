# CLKILN_CHECK([MINIMUM-VERSION])
#
# Finds clkiln, and sets CLKILN_CFLAGS, CLKILN_LIBS and CLKILN (the program). A line @CLKILN_RULES@ in Makefile.am then
# brings in clkiln.mk, which embeds and precompiles kernels and says how.

#serial 1

AC_DEFUN([CLKILN_CHECK], [
PKG_CHECK_MODULES([CLKILN], [clkiln m4_ifval([$1], [>= $1])])
PKG_CHECK_VAR([CLKILN], [clkiln], [clkiln])
CLKILN_RULES=`$PKG_CONFIG --variable=rules clkiln`
AS_IF([test ! -f "$CLKILN_RULES"], [AC_MSG_ERROR([clkiln is installed without its clkiln.mk])])
AC_SUBST_FILE([CLKILN_RULES])
])
