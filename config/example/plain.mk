# lull under plain make: make -f plain.mk check
LULL ?= lull
CPPFLAGS += $(shell pkg-config --cflags lull)

nap: nap.c

# The + lets lull take its jobs from `make -j`.
.PHONY: check
check: nap
	+$(LULL) -sv --path . --junit results.xml timing
