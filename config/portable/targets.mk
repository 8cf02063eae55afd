# For systems other than the one that builds. Both toolchains are conda-forge's GCC 8 and glibc 2.28.
.PHONY: portable wheel check-portable check-old-system
PORTABLE := $(abspath $(BUILD))/portable
OLD_SYSTEM := $(abspath $(BUILD))/old-system
# CC_LAUNCHER may be ccache.
PORTABLE_CC = $(CC_LAUNCHER) $(PORTABLE)/toolchain/bin/gcc

# As it comes, this compiler writes its own folder into each program's search path.
$(PORTABLE)/toolchain.ok: config/portable/toolchain.sh | $(SETUP)
	@$< $(PORTABLE)/toolchain
	@sed -i 's/%{!static:-rpath [^}]*}//' $(PORTABLE)/toolchain/lib/gcc/*/*/specs
	@touch $@

$(PORTABLE)/libraries/licenses.txt: config/portable/libraries.sh $(PORTABLE)/toolchain.ok
	@CC='$(strip $(PORTABLE_CC))' $< $(@D)

# At a fixed address, so that libpfm4's tables need no relocating at each start.
portable: $(PORTABLE)/libraries/licenses.txt ## build/portable/lull: one file that needs only glibc 2.28
	@PKG_CONFIG_PATH= PKG_CONFIG_LIBDIR=$(<D)/lib/pkgconfig $(MAKE) --no-print-directory \
		BUILD=$(BUILD)/portable CC='$(strip $(PORTABLE_CC))' \
		CPPFLAGS='-DLULL_PORTABLE -DLULL_LICENSES_FILE=\"$<\"' \
		LDLIBS='-lpfm -no-pie -s -Wl,--gc-sections' all

wheel: portable ## pack that for pip, as build/lull-VERSION-*.whl
	@PYTHON='$(PYTHON)' config/package/wheel.sh $(PORTABLE)/lull $(VERSION) $(BUILD)

check-portable: wheel ## run the portable lull and the wheel outside the checkout, on glibc 2.28
	tests/system/portable.sh $(PORTABLE) $(BUILD)/lull-$(VERSION)-*.whl

# The oldest versions that conda-forge has of what lull supports. papi brings libpfm4.
$(OLD_SYSTEM)/toolchain.ok: config/portable/toolchain.sh
	@$< $(OLD_SYSTEM)/toolchain gxx=8.5 make=4.2.1 pkg-config libhwloc=2.0.3 jansson=2.7 \
		libxml2=2.9.9 pcre2=10.31 papi cmocka python=3.8 pytest pytest-xdist junitparser
	@touch $@

check-old-system: $(OLD_SYSTEM)/toolchain.ok ## make check with the oldest tools and libraries
	CC_LAUNCHER='$(CC_LAUNCHER)' tests/system/old-system.sh $(BUILD)/old-system
