/* A step's launches, taken one at a time through its supervisor and sorted into metrics. */
#ifndef MEASURE_SAMPLER_H
#define MEASURE_SAMPLER_H

#include "judge/sequence.h"
#include "measure/collector.h"
#include "measure/stage.h"

struct sampler {
	const struct step *step;
	struct shell *shell; /* its deadline applies, and its log gets a failing launch's output */
	struct measurement *measurement; /* gets the launches */
	int64_t epoch_ns;
	struct stage *stage;
	struct supervisor supervisor;
	struct metric_set metrics;
	struct collector collector;
	struct launch_order order; /* what all launches share; the caller sets its cpus */
	struct traits traits[2];   /* of the command, and of its baseline */
	size_t launches,
		invalid_launches; /* one of the command and one of its baseline count as one */
	double core_wait_s;
	const char *command;
	struct strlist env;           /* the shell's, and what tells the program what to measure */
	char *filter;                 /* see measure/suspects.h; or NULL */
	char *lost_counts, *survivor; /* sentences or NULL */
	struct outcome failure;       /* why the last call gave -1 */
};

/* Set the first five fields and order.cpus, and zero the rest. Close it whatever this returns. */
int sampler_open(struct sampler *sampler, const char *command);

/* Has the launches that follow leave out what they can of the metrics that are `left_out`. */
int sampler_narrow(struct sampler *sampler);

/* Has the launches that follow run on other CPUs. */
void sampler_move(struct sampler *sampler, const cpu_set_t *cpus);

/* Makes a warm-up or a launch, of the command and of its baseline. One that fails in any mode but
 * the plain one is not counted, and the traits then refuse that mode. */
int sampler_take(struct sampler *sampler, const struct step_action *action);

/* Runs a command once, unmeasured, however it ends. */
int sampler_try(struct sampler *sampler, const struct launch_order *order,
		struct launch_report *report);

/* Whether a run succeeded, and came to no harm from the corrected clock. */
bool sampler_ran_cleanly(const struct launch_report *report);

void sampler_close(struct sampler *sampler);

#endif
