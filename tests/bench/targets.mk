BUG_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/bench/bugs/*.c))
SELF_TIMED := $(BUILD)/tests/bench/self_timed $(BUILD)/tests/bench/self_timed_openmp

$(BUG_PROGRAMS): tests/bench/bugs/bug.h
$(SELF_TIMED): tests/bench/self_timed.h
$(BUG_PROGRAMS) $(SELF_TIMED): tests/bench/self_notes.h tests/bench/workload.h

.PHONY: gauntlet-self bench-skip

gauntlet-self: $(BUILD)/lull $(BENCH_PROGRAMS) $(BUG_PROGRAMS) ## red or green for tests that judge themselves
	$(PYTHON) -B tests/bench/self_judging.py --build $(BUILD) --size $(SIZE) $(BENCH_FLAGS)

bench-skip: $(BUILD)/lull ## how much faster --skip-sleeps makes the suites named in BENCH_FLAGS
	$(PYTHON) -B tests/bench/skip_sleeps.py --build $(BUILD) $(BENCH_FLAGS)
