bin_PROGRAMS = amplify
amplify_SOURCES = amplify.c
amplify_CFLAGS = $(CLKILN_CFLAGS)
amplify_LDADD = $(CLKILN_LIBS)
EXTRA_DIST = kernels

nodist_amplify_SOURCES = clkiln-kernels.c
BUILT_SOURCES = clkiln-kernels.c
clkiln_kernels = kernels/amplify.cl
clkiln_manifest = kernels/manifest.json
@CLKILN_RULES@
