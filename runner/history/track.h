/* One test's runs on one kind of machine, and what they show. Pure. */
#ifndef HISTORY_TRACK_H
#define HISTORY_TRACK_H

#include "history/change_points.h"
#include "record/result.h"

enum {
	TRACK_WINDOW = 50 /* the latest runs, which tell how a test behaves today */
};

struct past_run {
	double time_unix_s, elapsed_s;
	const char *revision; /* borrowed; or NULL */
	const char *excuse;   /* borrowed: the proof, if it was excused; or NULL */
	float foreign_cpus;   /* other programs' load, or NAN */
	unsigned reruns;      /* further attempts and rounds */
	enum code code;
};

/* One of a test's metrics in one run. */
struct trend_point {
	double value, bound_low, bound_high;
	double own;   /* beside a ratio: the command's own figure; or NAN */
	uint32_t run; /* an index into the track's runs */
	enum code code;
};

struct trend {
	char *key, *left;
	enum dimension dimension, own_dimension;
	bool is_ratio;
	struct trend_point *points; /* oldest first; at least one */
	size_t count;
};

struct track {
	char *machine, *name;
	struct past_run *runs; /* oldest first; at least one */
	size_t count;
	struct trend *trends;
	size_t trend_count;
};

/* Puts runs and points that came in any order into time order, and keeps each run once. */
void track_settle(struct track *track);
void track_clear(struct track *track);

/* The first run of the window. */
size_t track_window(const struct track *track);

/* Within the window, it passed with a retry that proved nothing, failed once between two passes, or
 * changed sides three times. */
bool track_is_flaky(const struct track *track);
/* In a fifth of the window's runs or more, and at least twice. */
bool track_is_often_inconclusive(const struct track *track);

/* How many of the window's runs were excused. Sets *last to the latest of them, or NULL. */
size_t track_excuses(const struct track *track, const struct past_run **last);

/* The first run of its present streak of failures, which inconclusive runs do not break; `count` if
 * it is not failing. */
size_t track_failing_since(const struct track *track);

/* Over all its runs. */
struct track_cost {
	size_t reruns, lost_verdicts;
};

struct track_cost track_cost(const struct track *track);

/* Only such a figure moves a trend. */
bool point_is_conclusive(const struct trend_point *point);

/* The moves to a new level among the conclusive points. Each `at` is an index into all points. */
struct change_points trend_changes(const struct trend *trend);

#endif
