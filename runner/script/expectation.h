/* What an EXPECT or VALIDATE line says, and the figures and gates that are derived from one. */
#ifndef SCRIPT_EXPECTATION_H
#define SCRIPT_EXPECTATION_H

#include "base/error.h"
#include "base/units.h"

#include <math.h>
#include <stdbool.h>

/* The metric that valgrind counts, in launches of its own. */
#define SIMULATED_METRIC "sim-instructions"

enum {
	EXPECTATION_LENGTH_LIMIT = 4096
};

enum statistic {
	STAT_MEAN, /* after trimming; also a bare metric */
	STAT_MEDIAN,
	STAT_MIN,
	STAT_MAX,
	STAT_STDDEV,
	STAT_PERCENTILE,
	STAT_MIN_VARIANCE,
};

enum relation {
	RELATION_LESS,
	RELATION_AT_MOST,
	RELATION_GREATER,
	RELATION_AT_LEAST,
	RELATION_EQUAL,
};

/* Of a step or a metric, in a comparison. */
enum presence {
	PRESENCE_USUAL,
	PRESENCE_NEW,  /* the baseline lacks it */
	PRESENCE_GONE, /* only the baseline has it */
};

/* An EXPECT line, or a VALIDATE line (which has no statistic and no baseline). */
struct expectation {
	unsigned line;
	char *text;   /* all of it, as written */
	char *left;   /* the left side, as written */
	char *metric; /* without its quotes, which allow any text */
	enum statistic statistic;
	double percentile; /* above 0, at most 100 */
	enum relation relation;
	/* The values that satisfy it, tolerance included, in base units; an open side is infinite.
	 * With `relative` they are ratios to the baseline. */
	double low, high;
	enum dimension dimension;
	bool relative;
	char *against; /* the metric that the ratios are to, instead of the baseline; or NULL */
	char *growth;  /* the variable in whose exponent the bounds are; or NULL */
	bool wildcard; /* `metric` is a pattern */
	bool implied;  /* no line states it: it is the gate, or a figure without bounds */
	enum presence presence;
};

/* An expectation without bounds is only estimated. */
static inline bool expectation_has_bounds(const struct expectation *expectation)
{
	return isfinite(expectation->low) || isfinite(expectation->high);
}

/* Fills everything but `line`. After an error there is nothing to clear. */
int expectation_parse(struct expectation *out, const char *text, struct error *err);

/* Reads text that is nothing but a number of at least 0 and a percent sign. */
int percentage_parse(const char *text, double *percent, struct error *err);

/* What follows `growth(` in a line's left side, or NULL. */
const char *expectation_growth_arguments(const char *left);

/* An expectation without bounds, of the metric's mean. */
struct expectation expectation_figure(const char *metric, unsigned line);

/* The same, of what a line is about: its left side, or the first argument of growth(). */
struct expectation expectation_figure_of(const struct expectation *line);

/* Bounds a figure's ratio to the baseline, unless the slowdown is infinite. */
void expectation_gate(struct expectation *figure, double slowdown, bool higher_is_better);

/* A copy that is about the named metric: the same, or one that its wildcard matches. */
struct expectation expectation_about(const struct expectation *line, const char *metric);

void expectation_clear(struct expectation *expectation);

#endif
