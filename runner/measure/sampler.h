/* A step's launches, taken one at a time through its supervisor and sorted into metrics. */
#ifndef MEASURE_SAMPLER_H
#define MEASURE_SAMPLER_H

#include "measure/harvest.h"
#include "measure/surroundings.h"

/* After this many values, a round takes no more launches than it must. */
#define SAMPLE_LIMIT 200000

struct sampler {
	const struct step *step;
	struct shell *shell; /* its deadline applies, and its log gets a failing launch's output */
	struct measurement *measurement; /* gets the launches */
	int64_t epoch_ns;
	struct surroundings surroundings;
	struct supervisor supervisor;
	struct metric_set metrics;
	struct harvest harvest;
	struct launch_order order;    /* the caller sets cpus, watch and what follows it */
	bool takes_private_clock;     /* the command, as far as it has been probed */
	bool large;                   /* a launch has used over LARGE_PROGRAM_BYTES */
	char *lost_counts, *survivor; /* sentences or NULL */
	struct outcome failure;       /* why the last call gave -1 */
};

/* Set the first five fields and order.cpus, and zero the rest. Close it whatever this returns. */
int sampler_open(struct sampler *sampler, const char *command);

/* Goes on on other CPUs. */
void sampler_move(struct sampler *sampler, const cpu_set_t *cpus);

int sampler_warm_up(struct sampler *sampler, bool baseline);

enum taken {
	TAKEN_FAILED = -1,
	TAKEN_NOTHING, /* the cores stayed shared for as long as the order would wait */
	TAKEN_INVALID,
	TAKEN_VALID,
};

enum taken sampler_take(struct sampler *sampler, unsigned round, bool baseline);

/* Tries the command or its baseline in unmeasured runs. */
int sampler_probe_clock(struct sampler *sampler, bool baseline, enum clock_use *use);

bool sampler_is_full(const struct sampler *sampler);

void sampler_close(struct sampler *sampler);

#endif
