ACLOCAL_AMFLAGS = -I .aux

PUBLIC_CPPFLAGS = -I$(srcdir)/include -D_GNU_SOURCE
AM_CPPFLAGS = $(PUBLIC_CPPFLAGS) -I$(srcdir)/lib $(OPENCL_CFLAGS) $(XXHASH_CFLAGS) $(JANSSON_CFLAGS) \
	-DCL_TARGET_OPENCL_VERSION=300 -DCL_USE_DEPRECATED_OPENCL_1_2_APIS
AM_CFLAGS = -std=c11 -pthread -Wall -Wextra
AM_CXXFLAGS = -std=c++17 -pthread -Wall -Wextra
STRICT_CFLAGS = $(AM_CFLAGS) -Wpedantic -Wconversion -Wsign-conversion -Wdouble-promotion -Wcast-qual -Wwrite-strings \
	-Wstrict-prototypes -Wmissing-prototypes -Wshadow -Wformat=2 -Wvla -Wundef $(WERROR)

include_HEADERS = include/clkiln.h include/clkiln.hpp
pkginclude_HEADERS = include/clkiln/analysis.h include/clkiln/api.h include/clkiln/arg-list.h include/clkiln/arg.h \
	include/clkiln/array.h include/clkiln/cache.h include/clkiln/camera.h include/clkiln/capture.h \
	include/clkiln/context.h include/clkiln/current.h include/clkiln/device.h include/clkiln/error.h \
	include/clkiln/filters.h include/clkiln/geometry.h include/clkiln/graph.h include/clkiln/host.h \
	include/clkiln/image.h include/clkiln/inspect.h include/clkiln/interop.h include/clkiln/kernel.h \
	include/clkiln/loader.h include/clkiln/manifest.h include/clkiln/mat.h include/clkiln/npy.h include/clkiln/op.h \
	include/clkiln/options.h include/clkiln/pointwise.h include/clkiln/precompile.h include/clkiln/program.h \
	include/clkiln/queue.h include/clkiln/skeleton.h include/clkiln/source.h include/clkiln/space.h \
	include/clkiln/statistics.h include/clkiln/stencil.h include/clkiln/tune.h include/clkiln/type.h

# Device headers are embedded. They are installed too, for editors and for other compilers.
device_headers = kernels/include/clkiln/mat.clh kernels/include/clkiln/math.clh
kernel_files = $(device_headers) kernels/differs.cl kernels/fill.cl $(nobase_dist_pkgdata_DATA)
pkginclude_HEADERS += $(device_headers)
# So are those that a user may copy, edit and name in CLKILN_KERNEL_PATH.
nobase_dist_pkgdata_DATA =
include kernels/skeletons/local.am
include kernels/ops/local.am

kernels/embedded.c: kernels/embed.sh $(kernel_files) Makefile
	$(AM_V_GEN)$(MKDIR_P) kernels && $(SHELL) $(srcdir)/kernels/embed.sh $(srcdir) $(kernel_files) >$@.tmp && mv $@.tmp $@

# A header that changes only when these values do, so that a new prefix rebuilds what holds it.
BUILT_SOURCES = configured.h
configured.h: configured.stamp
	@test -f $@ || cp configured.stamp $@
configured.stamp: Makefile
	$(AM_V_GEN)printf '#define KILN_%s "%s"\n' SYSTEM_PATH '$(systemcachedir)' HOST '$(host_triplet)' \
	    BIN_DIR '$(bindir)' LIB_DIR '$(libdir)' HELPER_DIR '$(pkglibexecdir)' LAYER_DIR '$(pkglibdir)' \
	    COMPILER '$(notdir $(firstword $(CC)))' >$@ && { cmp -s $@ configured.h || cp $@ configured.h; }

# The tests of internal parts link this archive.
noinst_LTLIBRARIES = lib/libkiln.la
lib_libkiln_la_CFLAGS = $(STRICT_CFLAGS) -fvisibility=hidden -fno-semantic-interposition
if HAVE_SHARED
# libtool would compile each file a second time, although a static library takes the first objects too.
lib_libkiln_la_LIBTOOLFLAGS = --tag=disable-static
endif
lib_libkiln_la_LIBADD = $(XXHASH_LIBS) $(JANSSON_LIBS)
# The layer takes the archive without the ICD loader, since the program that it is loaded into may bring another.
KILN_LIBS = lib/libkiln.la $(OPENCL_LIBS)
nodist_lib_libkiln_la_SOURCES = kernels/embedded.c
lib_libkiln_la_SOURCES =
include lib/base/local.am
include lib/source/local.am
include lib/cache/local.am
include lib/manifest/local.am
include lib/device/local.am
include lib/context/local.am
include lib/memory/local.am
include lib/program/local.am
include lib/kernel/local.am
include lib/worker/local.am
include lib/tune/local.am
include lib/codegen/local.am
include lib/skeleton/local.am
include lib/graph/local.am
include lib/ops/local.am
include lib/precompile/local.am
include lib/layer/local.am

# nodelete: drivers leave threads running, so neither they nor the library can be unloaded.
lib_LTLIBRARIES = libclkiln.la
libclkiln_la_SOURCES =
libclkiln_la_LIBADD = $(KILN_LIBS)
libclkiln_la_LDFLAGS = -version-info 1:0:0 -pthread -Wl,--version-script=clkiln.map -Wl,-z,nodelete
EXTRA_libclkiln_la_DEPENDENCIES = clkiln.map

# The version script exports each function that a header declares with CLKILN_API.
clkiln.map: $(pkginclude_HEADERS)
	$(AM_V_GEN)$(AWK) 'BEGIN { print "CLKILN_0.2 {\nglobal:" } /^CLKILN_API/ { wanted = 1 } \
	    wanted && match($$0, /clkiln_[a-z0-9_]*\(/) { print "    " substr($$0, RSTART, RLENGTH - 1) ";"; wanted = 0 } \
	    END { print "local:\n    *;\n};" }' $^ >$@.tmp && mv $@.tmp $@

include lib/helper/local.am
include lib/cli/local.am

dist_man_MANS = docs/clkiln.1
completiondir = $(datadir)/bash-completion/completions

# For other projects' builds.
aclocaldir = $(datadir)/aclocal
cmakedir = $(libdir)/cmake/clkiln
dist_aclocal_DATA = lib/install/clkiln.m4
dist_pkgdata_DATA = lib/install/clkiln.mk
pkgconfig_DATA = clkiln.pc
cmake_DATA = clkiln-config.cmake clkiln-config-version.cmake

# Outside /usr, programs are told where the library is, so that they run with no LD_LIBRARY_PATH or ldconfig.
comma = ,
run_path = $(if $(filter /usr,$(prefix)),,-Wl$(comma)-rpath$(comma)$${libdir})

$(pkgconfig_DATA) $(cmake_DATA): %: lib/install/%.in Makefile
	$(AM_V_GEN)sed $(foreach name,prefix exec_prefix bindir libdir includedir datadir PACKAGE_VERSION run_path OPENCL_LIBS XXHASH_LIBS JANSSON_LIBS LIBS,\
	    -e 's|[@]$(name)@|$($(name))|g') $< >$@

install-data-local:
	$(INSTALL) -d -m 755 '$(DESTDIR)$(systemcachedir)' '$(DESTDIR)$(completiondir)'
	$(INSTALL_DATA) $(srcdir)/lib/install/clkiln.bash '$(DESTDIR)$(completiondir)/clkiln'
uninstall-local:
	rm -f '$(DESTDIR)$(completiondir)/clkiln'

# Writes what comes from the primitives' rows and from the program's help. Those files are kept in the tree, so that
# neither a cross build nor a tarball needs Python or has to run a program. Tests check that they are up to date.
generate: $(BUILT_SOURCES)
	$(MAKE) $(AM_MAKEFLAGS) lib/ops/generator/describe$(EXEEXT)
	$(PYTHON) -B $(srcdir)/lib/ops/generator/generate.py lib/ops/generator/describe $(srcdir)
	$(MAKE) $(AM_MAKEFLAGS) all
	$(PYTHON) -B $(srcdir)/docs/generate.py ./clkiln $(srcdir)/docs
.PHONY: generate

CLEANFILES = clkiln.map configured.h configured.stamp kernels/embedded.c $(pkgconfig_DATA) $(cmake_DATA)
EXTRA_DIST = bootstrap .clang-format .clang-format-ignore .clang-tidy docs kernels/embed.sh $(kernel_files) lib/ops/generator/generate.py \
	lib/layer/layer.map lib/layer/shim.map \
	lib/install/clkiln.bash lib/install/clkiln.pc.in lib/install/clkiln-config.cmake.in lib/install/clkiln-config-version.cmake.in

include examples/local.am
include tests/local.am
