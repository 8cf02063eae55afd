/* The text of an EXPECT or VALIDATE line: `left op value`. */
#ifndef SCRIPT_EXPECTATION_H
#define SCRIPT_EXPECTATION_H

#include "script/step.h"

enum {
	EXPECTATION_LENGTH_LIMIT = 4096
};

/* Fills everything but `line`. After an error there is nothing to clear. */
int expectation_parse(struct expectation *out, const char *text, struct error *err);

/* Reads text that is nothing but a number of at least 0 and a percent sign. */
int percentage_parse(const char *text, double *percent, struct error *err);

void expectation_clear(struct expectation *expectation);

#endif
