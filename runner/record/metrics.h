/* A test's figures by name: what JSON calls `metrics`, and what the other reports call them too. */
#ifndef RECORD_METRICS_H
#define RECORD_METRICS_H

#include "record/result.h"

struct metric {
	/* The EXPECT's left side, then "[LABEL]" if its step has one, "#2" if repeated, and for a
	 * ratio "/baseline" or the other metric's name. */
	char *key;
	const struct measurement *measurement;
	const struct finding *finding;
	struct estimate figure;
	bool is_ratio;
	double bound_low, bound_high; /* infinite when open, and for the figure beside a ratio */
};

struct metrics {
	struct metric *items;
	size_t count;
};

/* Those that were measured, in file order. They borrow from the result. */
struct metrics metrics_of(const struct result *result);
void metrics_clear(struct metrics *metrics);

/* The metric's dimension, which for a ratio is a count. */
enum dimension metric_dimension(const struct metric *metric);

/* How far `value` is inside its nearer bound, as a fraction of that bound. It is negative outside,
 * infinitely so past a bound of 0, and otherwise NAN when no bound is finite and other than 0. */
double headroom(double value, double bound_low, double bound_high);

#endif
