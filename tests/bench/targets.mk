BUG_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/bench/bugs/*.c))
SELF_TIMED := $(BUILD)/tests/bench/self_timed $(BUILD)/tests/bench/self_timed_openmp

$(BUG_PROGRAMS): tests/bench/bugs/bug.h
$(SELF_TIMED): tests/bench/self_timed.h
$(BUG_PROGRAMS) $(SELF_TIMED): tests/bench/self_notes.h tests/bench/workload.h

.PHONY: gauntlet-self

gauntlet-self: $(BUILD)/lull $(BENCH_PROGRAMS) $(BUG_PROGRAMS) ## red or green for tests that judge themselves
	$(PYTHON) -B tests/bench/self_judging.py --build $(BUILD) --size $(SIZE) $(BENCH_FLAGS)
