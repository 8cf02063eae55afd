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

/* One without bounds, of the metric's mean. */
struct expectation expectation_figure(const char *metric, unsigned line);

/* The same of what a line is about: its left side, or the first argument of growth(). */
struct expectation expectation_figure_of(const struct expectation *line);

/* Bounds a figure's ratio to the baseline, unless the slowdown is infinite. */
void expectation_gate(struct expectation *figure, double slowdown, bool higher_is_better);

/* A copy that is about the named metric: the same, or one that its wildcard matches. */
struct expectation expectation_about(const struct expectation *line, const char *metric);

/* Whether `name` fits a pattern in which * stands for any text. Between < and >, where it may be
 * part of a C++ type, it does so only when it stands alone. */
bool wildcard_matches(const char *pattern, const char *name);

void expectation_clear(struct expectation *expectation);

#endif
