# Rules for an Automake project that ships kernels. In Makefile.am, set
#
#   clkiln_kernels          .cl files, from $(srcdir), to embed in clkiln-kernels.c and clkiln-kernels.h
#   clkiln_embed_flags      -I and the like for `clkiln embed`
#   clkiln_manifest         a manifest, from $(srcdir), to precompile at `make install`; optional
#   clkiln_precompile_flags such as --binary-path FOLDER or --all-devices; default: --system
#
# then list clkiln-kernels.c in BUILT_SOURCES and in a nodist_..._SOURCES.

clkiln-kernels.c: $(clkiln_kernels) Makefile
	$(AM_V_GEN)set x; for file in $(clkiln_kernels); do \
	    if test -f "$$file"; then set "$$@" "$$file"; else set "$$@" "$(srcdir)/$$file"; fi; \
	done; shift; \
	$(CLKILN) embed $(clkiln_embed_flags) --output $@ --header clkiln-kernels.h --depfile clkiln-kernels.d "$$@"

clkiln-kernels.h: clkiln-kernels.c

-include clkiln-kernels.d

# Status 3 says that this machine has no device, as on a build server. The program then compiles at first use.
install-data-am: clkiln-precompile
clkiln-precompile:
	@test -z '$(clkiln_manifest)' || { \
	    set x $(clkiln_precompile_flags); shift; test $$# != 0 || set -- --system; \
	    DESTDIR='$(DESTDIR)' $(CLKILN) precompile "$$@" '$(srcdir)/$(clkiln_manifest)' || test $$? = 3; }

clean-am: clkiln-clean
clkiln-clean:
	rm -f clkiln-kernels.c clkiln-kernels.h clkiln-kernels.d

.PHONY: clkiln-precompile clkiln-clean
