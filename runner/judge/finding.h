/* What was measured for one step and what was concluded. Plain data, in base units: the judge
 * fills it in and every report reads it. A zeroed struct is empty. */
#ifndef JUDGE_FINDING_H
#define JUDGE_FINDING_H

#include "base/code.h"
#include "base/strlist.h"
#include "script/step.h"

#include <stdint.h>

/* One fresh process of a step, and the kernel's evidence about it. NAN means not known. */
struct launch {
	unsigned round; /* from 1 */
	unsigned cpus;  /* that it was confined to */
	bool baseline;
	bool several_tasks; /* threads or children ran, and `delay_s` is the main thread's alone */
	bool polled;        /* only in results of earlier releases */
	bool paced;         /* run in short turns, so that its threads had their CPUs together */
	bool crowded;       /* its tasks queued behind each other */
	double start_s;     /* since the run began */
	double wall_s, cpu_s;
	double main_cpu_s;       /* the main thread's part of that */
	double delay_s;          /* spent waiting for a CPU */
	double observer_delay_s; /* the same for the supervisor, which takes the end time */
	double throttled_s, steal_s;
	double foreign_s; /* others' use of its CPUs since the last launch; coarse, even negative */
	double voluntary_switches, involuntary_switches;
	double core_share;  /* the throughput that its cores gave, of their best: 1 when unshared */
	double own_cores;   /* the part of its time in which no sibling was using any of them */
	double cache_share; /* only in results of earlier releases */
	double asleep_s;    /* on the corrected clock: the time in which no task could run */
	/* On a clock that stopped while it waited for a CPU: */
	double private_s;  /* its length */
	double active_s;   /* the part of that in which some task ran */
	double together_s; /* the least that this part would have taken on an idle machine */
	double outside_s;  /* the part in which it waited for a disk or another program */
	double tracing_s;  /* the most that giving it that clock added */
};

/* A launch of which nothing is known but its wall and CPU time, and its switches: all 0. */
struct launch launch_unknown(void);

enum fate {
	FATE_KEPT,
	FATE_TRIMMED,
	FATE_INVALID,    /* broke a VALIDATE line, or its counters were multiplexed */
	FATE_LEFT_OUT,   /* its process shared a core, or lies in a second cluster */
	FATE_SUPERSEDED, /* not among the launches that the figures describe */
	FATE_COUNT,
};

struct sample {
	uint32_t launch; /* index into the step's launches */
	enum fate fate;
	bool disturbed;   /* interference of more than 2% is on record */
	double value;     /* as measured */
	double low, high; /* without the interference it would have been between these */
	double corrected; /* the best guess between them; NAN in results of earlier releases */
	double *checks;   /* owned: its value for each VALIDATE line; NULL without any */
};

/* A statistic and its interval. An end that too few samples leave open is infinite. */
struct estimate {
	double value, low, high;
};

/* One expectation, judged. */
struct finding {
	unsigned line;
	char *text, *left, *metric;   /* as in struct expectation */
	double bound_low, bound_high; /* infinite when open; ratios when `relative` */
	bool relative;
	char *against; /* this and the next two are as in struct expectation too */
	bool implied;
	enum presence presence;
	enum dimension dimension; /* of the metric */

	enum code code; /* PASS, FAIL, INCONCLUSIVE, UNSUPPORTED or UNRESOLVED */
	char *cause;    /* one sentence, for anything but PASS; else NULL */
	char *remedy;   /* one sentence, or NULL */
	struct strlist notes;

	bool measured;             /* false when there is no figure: the rest is then unset */
	struct estimate raw;       /* of the samples' values */
	struct estimate corrected; /* with interference taken out; a ratio when `relative` */
	bool rests_on_correction;  /* the raw figure alone would not have given this code */
	double baseline;           /* the baseline's raw statistic, when `relative` */
	struct estimate ratio;     /* to the baseline, when `relative` */

	struct sample *samples; /* in the order taken, the baseline's among them */
	size_t sample_count;
};

struct measurement {
	unsigned line;
	char *command;          /* or the snippet */
	char *baseline;         /* or NULL */
	bool compared;          /* it belongs to the run's comparison of two trees or results */
	char *label;            /* tells a step's repetitions apart, as "n=1000" does; or NULL */
	char *variable, *point; /* of a scan: "n" and "1000"; or NULL */
	struct strlist validations; /* the text of each VALIDATE line */
	struct strlist notes;
	unsigned rounds;
	size_t broken_records;
	struct launch *launches;
	size_t launch_count;
	struct finding *findings;
	size_t finding_count;
};

/* A finding about an expectation, with no figures yet. */
void finding_start(struct finding *finding, const struct expectation *expectation, enum code code);
void finding_clear(struct finding *finding);
void measurement_clear(struct measurement *measurement);

#endif
