/* The value of FOR: a variable, and the points at which a step is repeated. */
#ifndef SCRIPT_SCAN_H
#define SCRIPT_SCAN_H

#include "base/strlist.h"
#include "script/step.h"

enum {
	POINT_LIMIT = 1000
};

/* A zeroed struct is no scan, which has one point without a name. */
struct scan {
	char *variable;
	struct strlist points;
};

/* Reads "n = 1 2 8..10". Clear the scan either way. */
int scan_parse(struct scan *scan, const char *text, struct error *err);

static inline size_t scan_size(const struct scan *scan)
{
	return scan->variable ? scan->points.count : 1;
}

bool scan_is_used_in(const struct scan *scan, const char *text);

/* A copy of the text with a point in place of %{VARIABLE}. */
char *scan_fill(const struct scan *scan, size_t point, const char *text);

/* Gives a step its variable, point and label. */
void scan_place(const struct scan *scan, size_t point, struct step *step);

/* Refuses a growth() that the scan cannot give. */
int scan_check_growth(const struct scan *scan, const struct step *step, struct error *err);

void scan_clear(struct scan *scan);

#endif
