/* The outcomes of a test: lit's codes, and INCONCLUSIVE. */
#ifndef BASE_CODE_H
#define BASE_CODE_H

#include <stdbool.h>

/* In the order of the summary. Those from CODE_UNRESOLVED on fail a run. */
enum code {
	CODE_SKIPPED,  /* selected, but the run ended first; a zeroed result has this */
	CODE_EXCLUDED, /* not selected */
	CODE_UNSUPPORTED,
	CODE_PASS,
	CODE_FLAKYPASS,
	CODE_XFAIL,
	CODE_INCONCLUSIVE,
	CODE_UNRESOLVED,
	CODE_TIMEOUT,
	CODE_FAIL,
	CODE_XPASS,
	CODE_COUNT,
};

const char *code_name(enum code code);
bool code_is_failure(enum code code);

/* Of two expectations' codes, the one that wins: the first of SKIPPED, TIMEOUT, UNRESOLVED, FAIL,
 * UNSUPPORTED, INCONCLUSIVE, FLAKYPASS and PASS. */
enum code code_combine(enum code a, enum code b);

#endif
