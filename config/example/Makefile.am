check_PROGRAMS = nap
nap_CPPFLAGS = $(LULL_CFLAGS)

TESTS = timing/nap.test timing/memory.test
TEST_LOG_DRIVER = $(LULL_DRIVER)
TEST_LOG_COMPILER = $(LULL)
AM_TEST_LOG_FLAGS = --path . --output-dir lull-output

EXTRA_DIST = timing/lull.ini $(TESTS)

clean-local:
	rm -rf lull-output
