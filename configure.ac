AC_PREREQ([2.69])
AC_INIT([clkiln], [0.2.0])
AC_CONFIG_SRCDIR([include/clkiln.h])
AC_CONFIG_AUX_DIR([.aux])
AC_CONFIG_MACRO_DIRS([.aux])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar dist-xz no-dist-gzip -Wall -Werror -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_CXX
AM_PROG_AR
AC_SYS_LARGEFILE
LT_INIT
AM_CONDITIONAL([HAVE_SHARED], [test "$enable_shared" = yes])
m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([pkg-config is missing (Debian: pkg-config)])])
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR

dnl All that is missing is named at once, so that one install is enough.
missing=
AC_DEFUN([KILN_NEED], [PKG_CHECK_MODULES([$1], [$2], [], [missing="$missing $3"])])
KILN_NEED([OPENCL], [OpenCL], [ocl-icd-opencl-dev])
KILN_NEED([XXHASH], [libxxhash >= 0.8.0], [libxxhash-dev])
KILN_NEED([JANSSON], [jansson >= 2.13], [libjansson-dev])
KILN_NEED([PNG], [libpng >= 1.6.32], [libpng-dev])
KILN_NEED([JPEG], [libjpeg], [libjpeg-dev])
KILN_NEED([EXIF], [libexif], [libexif-dev])
AC_CHECK_HEADER([uthash.h], [], [missing="$missing uthash-dev"])
user_cppflags=$CPPFLAGS
CPPFLAGS="$CPPFLAGS $OPENCL_CFLAGS -DCL_TARGET_OPENCL_VERSION=300"
AC_CHECK_TYPE([cl_device_pci_bus_info_khr], [], [missing="$missing opencl-c-headers"], [[#include <CL/cl_ext.h>]])
CPPFLAGS=$user_cppflags
AS_IF([test -n "$missing"], [AC_MSG_ERROR([packages are missing or too old; on Debian they are:$missing])])
AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([exp], [m])

AC_ARG_WITH([vkfft], [AS_HELP_STRING([--without-vkfft], [leave out the FFT primitives])], [], [with_vkfft=check])
have_vkfft=no
AS_IF([test "$with_vkfft" != no], [
    AC_MSG_CHECKING([for VkFFT])
    CPPFLAGS="$CPPFLAGS $OPENCL_CFLAGS -DCL_TARGET_OPENCL_VERSION=120 -DVKFFT_BACKEND=3"
    AC_PREPROC_IFELSE([AC_LANG_SOURCE([[#include <vkFFT.h>]])], [have_vkfft=yes])
    AC_MSG_RESULT([$have_vkfft])
    AS_IF([test $have_vkfft = yes],
        [AC_CHECK_MEMBERS([VkFFTConfiguration.fixMaxRaderPrimeFFT], [], [], [[#include <vkFFT.h>]])])
    CPPFLAGS=$user_cppflags])
AS_IF([test "$with_vkfft:$have_vkfft" = yes:no], [AC_MSG_ERROR([VkFFT 1.2 or 1.3 is missing (Debian: libvkfft-dev)])])
AS_IF([test $have_vkfft = yes], [AC_DEFINE([HAVE_VKFFT], [1])])
AM_CONDITIONAL([HAVE_VKFFT], [test $have_vkfft = yes])

PKG_CHECK_MODULES([CHECK], [check >= 0.15], [have_check=yes], [have_check=no])
AS_IF([test $have_check = no], [AC_MSG_WARN([make check needs Check (Debian: check)])])
AM_CONDITIONAL([HAVE_CHECK], [test $have_check = yes])

AC_ARG_VAR([PYTHON], [Python 3 with NumPy and Pillow, for the tests])
AC_PATH_PROGS_FEATURE_CHECK([PYTHON], [python3],
    [$ac_path_PYTHON -c 'import numpy, PIL' 2>/dev/null && ac_cv_path_PYTHON=$ac_path_PYTHON ac_path_PYTHON_found=:],
    [AC_MSG_WARN([make check needs NumPy and Pillow (Debian: python3-numpy python3-pil)])])
PYTHON=${ac_cv_path_PYTHON:-python3}

dnl Debian's libopencv-imgproc-dev has no pkg-config file, and is all that the tests and benchmarks need.
AC_ARG_WITH([opencv], [AS_HELP_STRING([--without-opencv], [leave OpenCV out of the tests and benchmarks])], [], [with_opencv=check])
AC_ARG_VAR([OPENCV_CFLAGS], [compiler flags for OpenCV])
AC_ARG_VAR([OPENCV_LIBS], [linker flags for OpenCV's core and imgproc modules])
have_opencv=no
AS_IF([test "$with_opencv" != no], [
    : "${OPENCV_CFLAGS:=$($PKG_CONFIG --cflags opencv4 2>/dev/null || echo -isystem /usr/include/opencv4)}"
    : "${OPENCV_LIBS:=-lopencv_imgproc -lopencv_core}"
    AC_MSG_CHECKING([for OpenCV])
    AC_LANG_PUSH([C++])
    user_libs=$LIBS
    CPPFLAGS="$CPPFLAGS $OPENCV_CFLAGS" LIBS="$OPENCV_LIBS $LIBS"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <opencv2/core/ocl.hpp>]], [[return cv::ocl::haveOpenCL();]])],
                   [have_opencv=yes])
    CPPFLAGS=$user_cppflags LIBS=$user_libs
    AC_LANG_POP([C++])
    AC_MSG_RESULT([$have_opencv])])
AS_IF([test "$with_opencv:$have_opencv" = yes:no], [AC_MSG_ERROR([OpenCV is missing (Debian: libopencv-dev)])])
AM_CONDITIONAL([HAVE_OPENCV], [test $have_opencv = yes])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make warnings in the library and the program errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

AC_ARG_WITH([system-cache], [AS_HELP_STRING([--with-system-cache=DIR],
            [the read-only cache that every user's programs look in @<:@LOCALSTATEDIR/cache/clkiln@:>@])],
            [], [with_system_cache='${localstatedir}/cache/clkiln'])
AC_SUBST([systemcachedir], [$with_system_cache])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
