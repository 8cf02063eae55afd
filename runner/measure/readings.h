/* The values that one process reported on its stdout. No I/O. */
#ifndef MEASURE_READINGS_H
#define MEASURE_READINGS_H

#include "base/strlist.h"
#include "script/step.h"

#include <stdint.h>

enum {
	READING_LIMIT = 200000,   /* from one process */
	METRIC_NAME_LIMIT = 1000, /* different names from one process */
};

/* What lull.h saw during a region, over all the threads that it watches. */
struct region_evidence {
	unsigned threads; /* 0: the reading has no evidence of its own */
	double cpu_s, delay_s;
	double voluntary_switches, involuntary_switches;
};

struct reading {
	uint32_t name;   /* index into `names` */
	uint32_t record; /* readings of one match, row or region share it; it never falls */
	struct quantity quantity;
	struct region_evidence evidence;
};

/* A zeroed struct is empty. */
struct readings {
	struct strlist names;
	struct reading *items;
	size_t count;
	size_t broken;      /* records dropped whole */
	char *first_broken; /* what was wrong with the first, or NULL */
};

/* Reads one process's whole output into `out`, which it overwrites. Fails, leaving it empty, for a
 * bad source, for output that is not of the source's kind, or past a limit. */
int readings_parse(struct readings *out, const struct source *source, const char *text,
		   size_t length, struct error *err);

void readings_clear(struct readings *readings);

#endif
