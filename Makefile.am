ACLOCAL_AMFLAGS = -I .aux

PUBLIC_CPPFLAGS = -I$(srcdir)/include -D_GNU_SOURCE
AM_CPPFLAGS = $(PUBLIC_CPPFLAGS) -I$(srcdir)/lib $(OPENCL_CFLAGS) $(XXHASH_CFLAGS) \
	-DCL_TARGET_OPENCL_VERSION=300 -DCL_USE_DEPRECATED_OPENCL_1_2_APIS
AM_CFLAGS = -std=c11 -pthread -Wall -Wextra
AM_CXXFLAGS = -std=c++17 -pthread -Wall -Wextra
STRICT_CFLAGS = $(AM_CFLAGS) -Wpedantic -Wconversion -Wsign-conversion -Wdouble-promotion -Wcast-qual -Wwrite-strings \
	-Wstrict-prototypes -Wmissing-prototypes -Wshadow -Wformat=2 -Wvla -Wundef $(WERROR)

include_HEADERS = include/clkiln.h include/clkiln.hpp
pkginclude_HEADERS = \
	include/clkiln/analysis.h include/clkiln/api.h include/clkiln/arg-list.h include/clkiln/arg.h \
	include/clkiln/cache.h include/clkiln/context.h include/clkiln/current.h include/clkiln/device.h \
	include/clkiln/error.h include/clkiln/filters.h include/clkiln/geometry.h include/clkiln/host.h \
	include/clkiln/image.h include/clkiln/interop.h include/clkiln/kernel.h include/clkiln/mat.h \
	include/clkiln/op.h include/clkiln/options.h include/clkiln/pointwise.h include/clkiln/precompile.h \
	include/clkiln/program.h include/clkiln/queue.h include/clkiln/skeleton.h include/clkiln/source.h \
	include/clkiln/space.h include/clkiln/statistics.h include/clkiln/stencil.h include/clkiln/tune.h \
	include/clkiln/type.h

# Device headers are embedded. They are installed too, for editors and for other compilers.
device_headers = kernels/include/clkiln/mat.clh kernels/include/clkiln/math.clh
kernel_files = $(device_headers) kernels/differs.cl kernels/fill.cl $(nobase_dist_pkgdata_DATA)
pkginclude_HEADERS += $(device_headers)
# So are those that a user may copy, edit and name in CLKILN_KERNEL_PATH.
nobase_dist_pkgdata_DATA = \
	kernels/skeletons/blocks.clh kernels/skeletons/combiners.clh kernels/skeletons/common.clh \
	kernels/skeletons/formula.clh kernels/skeletons/histogram.cl kernels/skeletons/interpolate.clh \
	kernels/skeletons/last-group.clh kernels/skeletons/map.cl kernels/skeletons/rank.clh \
	kernels/skeletons/reduce.cl kernels/skeletons/resample.cl kernels/skeletons/scan.cl \
	kernels/skeletons/source.clh kernels/skeletons/stencil.cl kernels/skeletons/tile.clh \
	kernels/skeletons/traverse-cpu.clh kernels/skeletons/traverse-gpu.clh kernels/skeletons/traverse.clh \
	kernels/skeletons/weights.clh kernels/skeletons/window.clh kernels/skeletons/words.clh \
	kernels/ops/arithmetic.clh kernels/ops/colour.clh kernels/ops/cumulative.cl kernels/ops/filters.clh \
	kernels/ops/label.cl kernels/ops/levels.clh kernels/ops/mark.cl kernels/ops/matching.clh kernels/ops/median.cl \
	kernels/ops/median.clh kernels/ops/reach.clh kernels/ops/resize.cl kernels/ops/slide.cl \
	kernels/ops/transpose.cl kernels/ops/types.clh

kernels/embedded.c: kernels/embed.sh $(kernel_files) Makefile
	$(AM_V_GEN)$(MKDIR_P) kernels && $(SHELL) $(srcdir)/kernels/embed.sh $(srcdir) $(kernel_files) >$@.tmp && mv $@.tmp $@

# A header that changes only when these values do, so that a new prefix rebuilds what holds it.
BUILT_SOURCES = configured.h
configured.h: configured.stamp
	@test -f $@ || cp configured.stamp $@
configured.stamp: Makefile
	$(AM_V_GEN)printf '#define KILN_%s "%s"\n' SYSTEM_PATH '$(systemcachedir)' HOST '$(host_triplet)' \
	    COMPILER '$(notdir $(firstword $(CC)))' >$@ && { cmp -s $@ configured.h || cp $@ configured.h; }

# The tests of internal parts link this archive.
noinst_LTLIBRARIES = lib/libkiln.la
lib_libkiln_la_CFLAGS = $(STRICT_CFLAGS) -fvisibility=hidden -fno-semantic-interposition
lib_libkiln_la_LIBADD = $(OPENCL_LIBS) $(XXHASH_LIBS)
nodist_lib_libkiln_la_SOURCES = kernels/embedded.c
lib_libkiln_la_SOURCES = \
	lib/base/api.c lib/base/api.h lib/base/buffer.c lib/base/buffer.h lib/base/embedded.h lib/base/error.c \
	lib/base/error.h lib/base/file.c lib/base/file.h lib/base/hash.c lib/base/hash.h lib/base/scalar.c \
	lib/base/scalar.h lib/base/table.h lib/base/type.c lib/base/wire.c lib/base/wire.h \
	lib/source/builder.c lib/source/bundle.c lib/source/file.c lib/source/file.h lib/source/flatten.c \
	lib/source/input.c lib/source/input.h lib/source/log.c lib/source/macros.c lib/source/macros.h \
	lib/source/options.c lib/source/options.h lib/source/scan.c lib/source/search.c lib/source/search.h \
	lib/source/source.c lib/source/source.h lib/source/unit.c lib/source/unit.h \
	lib/cache/cache.c lib/cache/cache.h lib/cache/entry.c lib/cache/entry.h lib/cache/folder.c lib/cache/folder.h \
	lib/cache/settings.c lib/cache/upkeep.c lib/cache/upkeep.h \
	lib/device/amd.c lib/device/device.c lib/device/device.h lib/device/driver.c lib/device/driver.h \
	lib/device/list.c lib/device/nvidia.c lib/device/oclgrind.c lib/device/opencl.c lib/device/opencl.h \
	lib/device/pocl-archive.c lib/device/pocl-archive.h lib/device/pocl.c lib/device/properties.c \
	lib/device/select.c \
	lib/context/adopt.c lib/context/benchmark.c lib/context/context.c lib/context/context.h lib/context/current.c \
	lib/context/event.c lib/context/event.h lib/context/queue.c lib/context/queue.h lib/context/trace.c \
	lib/context/trace.h lib/context/work.c lib/context/work.h \
	lib/memory/copy.c lib/memory/foreign.c lib/memory/image.c lib/memory/image.h lib/memory/layout.c \
	lib/memory/layout.h lib/memory/map.c lib/memory/mat.c lib/memory/mat.h lib/memory/overlap.c \
	lib/memory/pinned.c lib/memory/pinned.h lib/memory/scratch.c lib/memory/scratch.h lib/memory/staging.c \
	lib/memory/staging.h lib/memory/storage.c lib/memory/storage.h lib/memory/transfer.c lib/memory/transfer.h \
	lib/program/build.c lib/program/build.h lib/program/compiler.c lib/program/compiler.h \
	lib/program/entry-point.c lib/program/entry-point.h lib/program/explain.c lib/program/given.c \
	lib/program/memo.c lib/program/memo.h lib/program/program.c lib/program/program.h lib/program/query.c \
	lib/program/ready.c lib/program/ready.h lib/program/record.c lib/program/record.h lib/program/request.c \
	lib/program/resolve.c lib/program/signature.c lib/program/signature.h \
	lib/kernel/bind.c lib/kernel/bind.h lib/kernel/fill.c lib/kernel/grid.c lib/kernel/grid.h lib/kernel/kept.c \
	lib/kernel/kernel.c lib/kernel/kernel.h lib/kernel/launch.c lib/kernel/mismatch.c lib/kernel/precompile.c \
	lib/tune/expression.c lib/tune/expression.h lib/tune/guide.c lib/tune/guide.h lib/tune/rig.c lib/tune/search.c \
	lib/tune/space.c lib/tune/space.h lib/tune/specimen.c lib/tune/specimen.h lib/tune/sweep.c lib/tune/winners.c \
	lib/ops/analysis.h lib/ops/arithmetic.c lib/ops/blobs.c lib/ops/code.c lib/ops/colour.c lib/ops/conversion.c \
	lib/ops/derivatives.c lib/ops/fft-script.h lib/ops/fft.c lib/ops/formula.c lib/ops/formula.h \
	lib/ops/function.c lib/ops/geometry.c lib/ops/histogram.c lib/ops/histograms.c lib/ops/integral.c \
	lib/ops/job.c lib/ops/job.h lib/ops/lookup.c lib/ops/map.c lib/ops/matching.c lib/ops/morphology.c \
	lib/ops/neighbourhood.c lib/ops/neighbourhood.h lib/ops/operands.c lib/ops/operands.h lib/ops/pass.c \
	lib/ops/pass.h lib/ops/recipe.c lib/ops/reduce.c lib/ops/resample.c lib/ops/resize.c lib/ops/run.c \
	lib/ops/run.h lib/ops/scan.c lib/ops/sliding.c lib/ops/smoothing.c lib/ops/source.c lib/ops/source.h \
	lib/ops/statistics.c lib/ops/stencil.c lib/ops/stencil.h lib/ops/table.c lib/ops/table.h lib/ops/threshold.c \
	lib/ops/totals.c lib/ops/workshop.c lib/ops/workshop.h

# VkFFT is 1.6 MB of C that only writes kernels, so it is not worth optimising.
if HAVE_VKFFT
noinst_LTLIBRARIES += lib/libfft.la
lib_libfft_la_SOURCES = lib/ops/fft-script.c
lib_libfft_la_CFLAGS = $(STRICT_CFLAGS) -fvisibility=hidden
lib_libkiln_la_LIBADD += lib/libfft.la
fft_object = lib/ops/libfft_la-fft-script.lo
$(fft_object): override CFLAGS += -O0 -g0
endif

# nodelete: drivers leave threads running, so neither they nor the library can be unloaded.
lib_LTLIBRARIES = libclkiln.la
libclkiln_la_SOURCES =
libclkiln_la_LIBADD = lib/libkiln.la
libclkiln_la_LDFLAGS = -version-info 0:0:0 -pthread -Wl,--version-script=$(srcdir)/lib/install/clkiln.map -Wl,-z,nodelete
EXTRA_libclkiln_la_DEPENDENCIES = lib/install/clkiln.map

CLI_CPPFLAGS = $(PUBLIC_CPPFLAGS) -I$(srcdir)/lib $(JANSSON_CFLAGS) $(XXHASH_CFLAGS) $(PNG_CFLAGS) $(JPEG_CFLAGS)
noinst_LTLIBRARIES += lib/libcli.la
lib_libcli_la_CPPFLAGS = $(CLI_CPPFLAGS)
lib_libcli_la_CFLAGS = $(STRICT_CFLAGS) -static
lib_libcli_la_LIBADD = $(JANSSON_LIBS) $(PNG_LIBS) $(JPEG_LIBS) $(XXHASH_LIBS) -lm
lib_libcli_la_SOURCES = \
	lib/cli/arguments.c lib/cli/arguments.h lib/cli/array.c lib/cli/array.h lib/cli/build.c lib/cli/cache.c \
	lib/cli/cli.c lib/cli/cli.h lib/cli/devices.c lib/cli/doctor.c lib/cli/embed.c lib/cli/files.c lib/cli/files.h \
	lib/cli/flags.c lib/cli/flags.h lib/cli/formula.c lib/cli/formula.h lib/cli/invocation.c lib/cli/invocation.h \
	lib/cli/jpeg.c lib/cli/manifest-primitives.c lib/cli/manifest-reader.c lib/cli/manifest-reader.h \
	lib/cli/manifest.c lib/cli/manifest.h lib/cli/npy.c lib/cli/op.c lib/cli/png.c lib/cli/precompile-worker.c \
	lib/cli/precompile-worker.h lib/cli/precompile.c lib/cli/primitive.c lib/cli/primitive.h lib/cli/progress.c \
	lib/cli/progress.h lib/cli/results.c lib/cli/results.h lib/cli/run.c lib/cli/skeletons.c lib/cli/stencils.c \
	lib/cli/sweep-chart.c lib/cli/sweep-drive.c lib/cli/sweep-report.c lib/cli/sweep-worker.c lib/cli/sweep.c \
	lib/cli/sweep.h lib/cli/tune.c lib/cli/workers.c lib/cli/workers.h

bin_PROGRAMS = clkiln
clkiln_SOURCES = lib/cli/main.c
clkiln_CPPFLAGS = $(CLI_CPPFLAGS)
clkiln_CFLAGS = $(STRICT_CFLAGS)
clkiln_LDADD = lib/libcli.la libclkiln.la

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
	$(AM_V_GEN)sed $(foreach name,prefix exec_prefix bindir libdir includedir datadir PACKAGE_VERSION run_path OPENCL_LIBS XXHASH_LIBS LIBS,\
	    -e 's|[@]$(name)@|$($(name))|g') $< >$@

install-data-local:
	$(INSTALL) -d -m 755 '$(DESTDIR)$(systemcachedir)' '$(DESTDIR)$(completiondir)'
	$(INSTALL_DATA) $(srcdir)/lib/install/clkiln.bash '$(DESTDIR)$(completiondir)/clkiln'
uninstall-local:
	rm -f '$(DESTDIR)$(completiondir)/clkiln'

# The man page and the primitives' reference come from the program's help. They are kept in the tree, so that neither a
# cross build nor a tarball needs to run it.
update-docs: clkiln
	$(PYTHON) -B $(srcdir)/docs/generate.py ./clkiln $(srcdir)/docs
.PHONY: update-docs

CLEANFILES = configured.h configured.stamp kernels/embedded.c $(pkgconfig_DATA) $(cmake_DATA)
EXTRA_DIST = bootstrap .clang-format .clang-tidy docs kernels/embed.sh $(kernel_files) lib/install/clkiln.map \
	lib/install/clkiln.bash lib/install/clkiln.pc.in lib/install/clkiln-config.cmake.in lib/install/clkiln-config-version.cmake.in

include examples/local.am
include tests/local.am
