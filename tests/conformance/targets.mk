.PHONY: conformance

conformance: $(BUILD)/lull $(BUILD)/tests/bench/workload ## other projects' tests on the real clock and on lull's
	$(PYTHON) -B tests/conformance/conformance.py --build $(BUILD) --output $(BUILD)/conformance \
		$(BENCH_FLAGS)
