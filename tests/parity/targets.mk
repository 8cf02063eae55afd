.PHONY: parity

parity: $(BUILD)/lull ## compare lull with ctest and GoogleTest on 2,000 generated projects
	$(PYTHON) -B tests/parity/parity.py $< $(PARITY_FLAGS)
