# Everything is built under $(BUILD). `make help` lists the targets.
VERSION := 0.1.0
BUILD ?= build
CFLAGS ?= -O2 -g
# The Python that sees the modules that `make setup` installs: the system's, but 3.11 on RHEL 8.
PYTHON ?= $(firstword $(if $(wildcard /usr/libexec/platform-python3.6),python3.11) \
	$(wildcard /usr/bin/python3) python3)
PREFIX ?= /usr/local
# For libFuzzer, and for the omp.h that clang-tidy reads.
CLANG ?= clang-19

# The shell asks pkg-config when a recipe runs, so that `make setup all` works in one call.
PACKAGES := libpcre2-8 libxml-2.0 jansson hwloc
INCLUDES = -Irunner $$(pkg-config --cflags $(PACKAGES))
# -z now: bound lazily, symbols would be looked up again within each measured launch.
LIBS = $$(pkg-config --libs $(PACKAGES)) $(LDLIBS) -pthread -ldl -lrt -lm -Wl,-z,now
LANGUAGE := -std=c11 -D_GNU_SOURCE -DLULL_VERSION='"$(VERSION)"'
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes $(if $(WERROR),-Werror)
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(INCLUDES) $(CPPFLAGS) $(CFLAGS)
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all

SOURCES := $(wildcard runner/*/*.c)
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)
MAIN := $(BUILD)/runner/cli/main.o
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c))
BENCH_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/bench/*.c))
FUZZERS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/fuzz/*.c))
SETUP := $(filter setup setup-dev,$(MAKECMDGOALS))

.PHONY: all help setup setup-dev run check check-unit check-cli sanitize lint format bench \
	bench-ctest bench-latency bench-suites gauntlet fuzz run-fuzzers install uninstall dist deb \
	check-packages check-slurm check-pmu check-page picture bench-history bench-compare coverage clean
.SECONDEXPANSION:
.SECONDARY:

all: $(BUILD)/lull ## build lull

help: ## list the targets
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1\t\2/p' $(filter-out %.d,$(MAKEFILE_LIST)) | expand -t 18

setup: ## install what building and testing need, with apt or dnf
	@config/install-packages.sh config/packages.txt

setup-dev: ## also install the linters, peers and emulators
	@config/install-packages.sh config/packages.txt config/packages-dev.txt
	@command -v npm >/dev/null || echo npm | config/install-packages.sh -

# An object depends on the files that its source embeds (base/embed.h).
embedded = $(shell sed -n 's/^EMBED([a-z_]*, "\(.*\)");/\1/p' $(1))
$(BUILD)/%.o: %.c $$(call embedded,$$*.c) | $(SETUP)
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(COMPILE) -MMD -MP -c $< -o $@

# lull carries the corrected clock's library, which tests load: it takes neither CFLAGS nor LDLIBS.
# Every program of a test maps it, so it is linked into as few segments as can be.
CLOCK_LIBRARY := $(BUILD)/lull-clock.so
CLOCK_SOURCES := $(wildcard runner/clock/preload/*.c) \
	$(patsubst %,runner/clock/%.c,account interval lock programs recording stamps timers) \
	runner/kernel/proc.c runner/kernel/syscall.c
LANGUAGE += -DCLOCK_LIBRARY='"$(CLOCK_LIBRARY)"'

$(CLOCK_LIBRARY): $(CLOCK_SOURCES) $(wildcard runner/kernel/*.h runner/clock/*.h runner/clock/*/*.h) | $(SETUP)
	@mkdir -p $(@D)
	@echo "LD $@"
	@$(CC) $(LANGUAGE) $(WARNINGS) -Irunner -O2 -U_FORTIFY_SOURCE -shared -fPIC -s \
		-fvisibility=hidden $(CLOCK_SOURCES) -pthread -ldl -Wl,-z,defs,-z,now,-Bsymbolic-functions \
		-Wl,-z,noseparate-code,-z,norelro -Wl,--version-script=runner/clock/preload/versions.map -o $@

$(BUILD)/runner/clock/corrected.o: $(CLOCK_LIBRARY)

$(BUILD)/liblull.a: $(filter-out $(MAIN),$(OBJECTS))
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/lull: $(MAIN) $(BUILD)/liblull.a
	@echo "LD $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@
	@$(PYTHON) -S config/package/add-launcher.py $@ || echo "no Python: $@ cannot be LLVM_EXTERNAL_LIT"

$(BUILD)/tests/unit/%: $(BUILD)/tests/unit/%.o $(BUILD)/liblull.a
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) $$(pkg-config --libs cmocka) -o $@

$(BUILD)/tests/bench/%: tests/bench/%.c runner/include/lull.h | $(SETUP)
	@mkdir -p $(@D)
	@$(COMPILE) -Irunner/include -pthread $(if $(findstring openmp,$*),-fopenmp) $< -o $@

$(BUILD)/tests/fuzz/%: $(BUILD)/tests/fuzz/%.o $(BUILD)/liblull.a
	@$(CC) $(CFLAGS) -fsanitize=fuzzer $^ $(LIBS) -o $@

run: $(BUILD)/lull ## run the suites; reports go to build/results.{xml,json,html}
	+$(BUILD)/lull --output-dir $(BUILD)/suites --junit $(BUILD)/results.xml \
		-o $(BUILD)/results.json --html $(BUILD)/results.html $(wildcard suites/*/)

check: check-unit check-cli ## run lull's own tests

check-unit: $(UNIT_TESTS)
	@for test in $^; do $$test >$$test.log 2>&1 || { cat $$test.log; exit 1; }; \
		echo "$$test: $$(tail -n 1 $$test.log)"; done

check-cli: $(BUILD)/lull
	LULL=$(abspath $<) $(PYTHON) -B -m pytest -q -p no:cacheprovider tests/cli \
		$$($(PYTHON) -c 'import xdist; print("-n 4")' 2>/dev/null) $(PYTEST_FLAGS)

AXE := $(BUILD)/page/node_modules/axe-core/axe.min.js
$(AXE): tests/page/package.json tests/page/package-lock.json | $(SETUP)
	@mkdir -p $(BUILD)/page && cp $^ $(BUILD)/page
	npm ci --prefix $(BUILD)/page --ignore-scripts --no-audit --no-fund
	@touch $@

check-page: $(BUILD)/lull $(AXE) ## use the HTML report in Chromium, and check it with axe-core
	LULL=$(abspath $<) AXE=$(abspath $(AXE)) $(PYTHON) -B -m pytest -q -p no:cacheprovider \
		tests/page $(PYTEST_FLAGS)

picture: $(BUILD)/lull ## take the README's picture of the HTML report anew
	$(PYTHON) -B tests/page/picture.py $< docs/report.png

check-packages: ## install from the tarball, the .deb and a clone, and run a suite with each
	tests/system/packages.sh

check-slurm: $(BUILD)/lull ## run shards on a one-node Slurm of its own
	tests/system/slurm.sh $<

check-pmu: ## run the counter tests on QEMU's emulated AArch64 PMU
	tests/pmu/emulate.sh $(BUILD)/pmu

coverage: ## run the tests, and list the share of lines that ran in each folder
	find $(BUILD)/coverage -name '*.gcda' -delete 2>/dev/null || true
	$(MAKE) BUILD=$(BUILD)/coverage CFLAGS='-O1 -g --coverage' check
	@$(PYTHON) -B tests/line_coverage.py $(BUILD)/coverage

sanitize: ## run the tests under ASan and UBSan
	$(MAKE) BUILD=$(BUILD)/sanitize CFLAGS='$(SANITIZE)' check

C_FILES = $(shell find runner tests suites config -name '*.[ch]')
PYTHON_FILES = $(shell find runner tests suites config -name '*.py')
TIDIED = $(patsubst %.c,$(BUILD)/tidy/%.ok,$(filter %.c,$(C_FILES)))

lint: $$(TIDIED) ## clang-tidy, clang-format, the layers, pyflakes, mypy and shellcheck
	@clang-format --dry-run -Werror $(C_FILES)
	@tests/layers.sh docs/architecture.md runner
	@pyflakes3 $(PYTHON_FILES)
	@$(PYTHON) -m mypy --strict --ignore-missing-imports --cache-dir $(BUILD)/mypy \
		$(filter-out tests/cli/% tests/page/test_%,$(PYTHON_FILES))
	@shellcheck .ci/run $$(find config runner tests -name '*.sh' -o -name '*.bash')

# Only where it is needed: the other headers of that folder clash with clang-tidy's own.
OMP_HEADER = $$(grep -q '<omp.h>' $< && echo "-idirafter $$($(CLANG) -print-resource-dir)/include")

# The analyzer is slow, so a file is checked again only after it or a header of it has changed.
$(BUILD)/tidy/%.ok: %.c .clang-tidy
	@mkdir -p $(@D)
	@echo "TIDY $<"
	@$(CC) $(LANGUAGE) $(INCLUDES) -Irunner/include -MM -MP -MT $@ -MF $@.d $<
	@clang-tidy --quiet $< -- $(LANGUAGE) $(INCLUDES) -Irunner/include -fno-caret-diagnostics \
		$(OMP_HEADER)
	@touch $@

format: ## lay the C sources out as `make lint` wants them
	@clang-format -i $(C_FILES)

bench: $(BUILD)/lull $(BENCH_PROGRAMS) ## lull's overhead beside lit, CTest, hyperfine and others
	$(PYTHON) -B tests/bench/own_cost.py --build $(BUILD) $(BENCH_FLAGS); missed=$$?; \
		$(PYTHON) -B tests/bench/overhead.py --build $(BUILD) $(BENCH_FLAGS) || missed=1; \
		$(if $(BENCH_FLAGS),,$(MAKE) --no-print-directory bench-skip || missed=1;) \
		$(if $(BENCH_FLAGS),,$(PYTHON) -B tests/bench/googletest.py speed --build $(BUILD) &&) \
		exit $$missed

bench-ctest: $(BUILD)/lull $(BENCH_PROGRAMS) ## lull --ctest --deflake beside ctest, under load
	$(PYTHON) -B tests/bench/googletest.py deflake --build $(BUILD) $(BENCH_FLAGS)

bench-latency: $(BUILD)/lull ## how near snippets come to known latencies, idle and loaded
	$(PYTHON) -B tests/bench/latency.py --build $(BUILD) $(BENCH_FLAGS)

bench-history: $(BUILD)/lull ## how well the history finds steps, and how fast it is read
	$(PYTHON) -B tests/bench/history.py --build $(BUILD) $(BENCH_FLAGS)

bench-suites: $(BUILD)/lull $(BENCH_PROGRAMS) ## run the suites and their broken twins 20 times
	$(PYTHON) -B tests/bench/suites.py --build $(BUILD) $(BENCH_FLAGS)

SIZE ?= quick
gauntlet: $(BUILD)/lull $(BENCH_PROGRAMS) ## verdict quality under load; SIZE=quick or full
	$(PYTHON) -B tests/bench/gauntlet.py --build $(BUILD) --size $(SIZE) $(BENCH_FLAGS); \
		missed=$$?; $(MAKE) --no-print-directory gauntlet-self BENCH_FLAGS= || missed=1; \
		$(MAKE) --no-print-directory bench-compare BENCH_FLAGS= && exit $$missed

bench-compare: $(BUILD)/lull $(BENCH_PROGRAMS) ## lull compare beside hyperfine and compare.py
	$(PYTHON) -B tests/bench/gate.py --build $(BUILD) --size $(SIZE) $(BENCH_FLAGS)

FUZZ_SECONDS ?= 300
fuzz: ## fuzz each parser for FUZZ_SECONDS
	$(MAKE) BUILD=$(BUILD)/fuzz CC=$(CLANG) CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link' \
		run-fuzzers

run-fuzzers: $(FUZZERS:=.run)

$(BUILD)/tests/fuzz/%.run: $(BUILD)/tests/fuzz/%
	@mkdir -p $<.corpus
	@$< -max_total_time=$(FUZZ_SECONDS) -timeout=20 -artifact_prefix=$<- $<.corpus \
		$(wildcard tests/fuzz/seeds/$*) >$<.log 2>&1 || { tail -n 60 $<.log; exit 1; }
	@echo "$*: $$(tail -n 1 $<.log)"

install: $(BUILD)/lull ## install under PREFIX (/usr/local), staged in DESTDIR if it is set
uninstall: ## remove what install put there
install uninstall:
	@config/package/install.sh $@ "$(DESTDIR)$(PREFIX:~/%=$(HOME)/%)" $(BUILD)/lull $(VERSION)

dist: ## pack the sources as build/lull-VERSION.tar.gz
	@config/package/dist.sh $(BUILD) $(VERSION)

deb: $(BUILD)/lull ## build a Debian package in build/
	@config/package/deb.sh $(BUILD) $(VERSION)

include config/portable/targets.mk $(wildcard tests/*/targets.mk)

clean: ## remove what was built
	rm -rf $(BUILD)

-include $(OBJECTS:.o=.d) $(UNIT_TESTS:=.d) $(FUZZERS:=.d) $(TIDIED:=.d)
