/* The values that one process reported on its stdout. No I/O.
 *
 * A flaw in a metric that the step uses is a fault, and one in any other is only noted. */
#ifndef SAMPLES_READINGS_H
#define SAMPLES_READINGS_H

#include "base/strlist.h"
#include "judge/finding.h"
#include "judge/series.h"
#include "script/step.h"

#include <stdint.h>

/* From one process. Past them, metrics that the step does not use are left out. */
enum {
	READING_LIMIT = 200000,
	METRIC_NAME_LIMIT = 50000,
};

struct reading {
	uint32_t name;   /* index into `names` */
	uint32_t record; /* readings of one match, row or region share it; it never falls */
	struct quantity quantity; /* NAN when the machine spoilt it, as by multiplexing */
	struct region evidence;
};

/* A zeroed struct is empty. */
struct readings {
	struct strlist names;
	struct reading *items;
	size_t count;
	size_t broken;      /* records or values that were left out */
	char *first_broken; /* what was wrong with the first, or NULL */
};

#endif
