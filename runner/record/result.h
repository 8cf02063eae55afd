/* The records that every report reads. Plain data that owns its strings; zeroed is empty. */
#ifndef RECORD_RESULT_H
#define RECORD_RESULT_H

#include "base/buf.h"
#include "base/error.h"
#include "judge/finding.h"

/* An earlier try at a test, which failed and was excused or retried. */
struct attempt {
	char *reason, *output;
};

/* One run of a test in the experiment that asks whether the clock alone decides its failure. */
struct trial {
	char *arm;    /* how it ran, in words: "real clock", "delay shown", "delay taken out" */
	char *reason; /* why it failed; NULL when it passed */
	double elapsed_s;
	double delay_s; /* that it was shown, or that was taken out; NAN is unknown */
};

/* The parts of a test's time, which do not overlap. */
struct time_use {
	unsigned attempts; /* 0 when nothing was observed */
	/* Of the first attempt. NAN is unknown. */
	double running_s;  /* on a CPU */
	double delayed_s;  /* waiting for one */
	double sleeping_s; /* the rest of its real time: asleep, or blocked */
	double skipped_s;  /* sleeps that --skip-sleeps left out, which took no real time */
	/* All later attempts. */
	double repeating_s;
};

/* A time for which a test held reserved CPUs. */
struct span {
	double start_s, end_s; /* since the run began */
	char *cpus;            /* "2-3,6" */
};

/* A time for which a test could not go on. */
struct wait {
	double start_s, end_s; /* since the run began */
	char *awaited;         /* "a lock" */
};

/* Who used the run's CPUs over a period. Each use is a mean, in CPUs; NAN is unknown. */
struct cpu_use {
	unsigned cpus; /* 0 when nothing was observed */
	double span_s;
	double foreign_cpus, own_cpus, stolen_cpus, throttled_cpus;
	struct strlist busiest; /* other programs, as far as they can be seen: "cc1plus x3" */
};

/* The same over one part of a run. */
struct load_period {
	double start_s, end_s; /* since the run began */
	double foreign_cpus, own_cpus;
};

/* How the repetitions of one test ended, in a stress run. */
struct tally {
	unsigned runs; /* 0 outside a stress run */
	unsigned failed, inconclusive, flaky;
};

/* A metric that one of lit's Python formats gave. */
struct own_metric {
	char *name;
	char *json; /* its value, as JSON text */
};

/* One of lit's micro results, or a case of a GoogleTest shard. */
struct part {
	char *name;
	enum code code;
	char *output;
	double elapsed_s;
	bool is_case;
	struct own_metric *own_metrics;
	size_t own_metric_count;
};

struct result {
	char *suite, *path; /* the test's name is "SUITE :: PATH" */
	char *file;         /* absolute; NULL for `lull measure` */
	enum code code;
	char *reason;            /* one line on why, for anything but PASS; else NULL */
	char *output;            /* the script's log, which may hold any bytes but NUL; or NULL */
	struct strlist warnings; /* shown whatever the code */
	bool timing;             /* it has a step or is timing-sensitive */
	double start_s, elapsed_s;
	unsigned worker; /* from 0 */
	unsigned host;   /* index into the run's hosts */
	struct tally tally;
	struct attempt *attempts;
	size_t attempt_count;
	struct trial *trials; /* in order, from the failure that began the experiment */
	size_t trial_count;
	struct time_use time;
	struct span *spans;
	size_t span_count;
	struct wait *waits;
	size_t wait_count;
	struct cpu_use load; /* while it ran, unless it simply passed */
	struct measurement *measurements;
	size_t measurement_count;
	struct own_metric *stored_metrics; /* JSON's `metrics`, in a result that was read */
	size_t stored_metric_count;
	char *own_code, *own_label; /* a format's own code, which `code` stands for; or NULL */
	struct own_metric *own_metrics;
	size_t own_metric_count;
	struct part *parts;
	size_t part_count;
};

/* A machine that tests ran on. */
struct host {
	char *fingerprint; /* the same for machines whose timings can be compared */
	char *name, *architecture, *cpu_model, *kernel;
	unsigned cpus, memory_gib;
	struct cpu_use load;         /* during the run */
	struct load_period *periods; /* in order */
	size_t period_count;
	struct strlist warnings; /* those of `lull doctor`, after a run with timing tests */
};

/* What `lull compare` or `lull diff` set side by side. Zeroed in any other run. */
struct comparison {
	char *old_name, *new_name; /* of the commits, trees or files */
	bool stored;               /* from two results, and so not interleaved */
	struct strlist gone_tests; /* the names of those that only the old side has */
};

/* One run, or several merged. */
struct run_record {
	struct result *results;
	size_t count;
	double started_unix_s, elapsed_s;
	unsigned jobs;
	unsigned shard, shard_count; /* shard is from 1; both 0 without sharding */
	char *selection_id;          /* the same for all shards of one set of tests; or NULL */
	char *cut_short;             /* why the run ended early, or NULL */
	char *revision;              /* of the code under test, or NULL */
	struct host *hosts;          /* the reports describe one that has no fingerprint yet */
	size_t host_count;
	struct comparison comparison;
};

enum undecided {
	UNDECIDED_BY_ESTIMATE,
	UNDECIDED_PASSES, /* --inconclusive=pass */
	UNDECIDED_FAILS,  /* --inconclusive=fail */
};

/* What the user says of INCONCLUSIVE and FLAKYPASS. A zeroed struct has the defaults. */
struct strictness {
	enum undecided inconclusive;
	bool flaky_fails;
};

/* A result as CI sees it. */
enum standing {
	STANDING_SKIPPED,
	STANDING_PASSED,
	STANDING_FAILED,
};

/* The one place that decides between red and green. An INCONCLUSIVE result passes by default only
 * if it has undecided findings, the best estimate of each is inside its bounds, and no attempt at
 * the test has failed. */
enum standing result_standing(const struct result *result, struct strictness strictness);
/* Why it stands so, as a sentence; NULL where its code says that. */
const char *result_standing_reason(const struct result *result, struct strictness strictness);
bool result_fails(const struct result *result, struct strictness strictness);
/* True when a result fails or the run was cut short. */
bool run_record_fails(const struct run_record *run, struct strictness strictness);
/* False for SKIPPED and EXCLUDED. */
bool result_ran(const struct result *result);
/* A SKIPPED test that had started when the run ended. */
bool result_was_stopped(const struct result *result);
/* Whether a finding accounts for its code, as none does when a command failed. */
bool result_was_judged(const struct result *result);

/* It failed, and an experiment showed that the clock alone decided that. */
bool result_is_excused(const struct result *result);
/* How often it was started. */
size_t result_attempts(const struct result *result);

/* The name of its code, or of its format's own. */
const char *result_code_name(const struct result *result);
/* "SUITE :: PATH", which the caller frees. */
char *result_name(const struct result *result);
/* The run's results in order of suite and path. The caller frees the array. */
const struct result **run_record_sorted(const struct run_record *run);
int result_compare(const struct result *a, const struct result *b);

/* By code, and of two INCONCLUSIVE results the one that fails. */
bool result_is_worse(const struct result *result, const struct result *other);

/* Counts one more repetition of a stress run in `into`, which starts zeroed but for its names and
 * keeps the worst repetition's outcome and the summed time. Empties `next`. */
void result_fold(struct result *into, struct result *next);

/* A measured finding's figure with interference taken out, where that is known: in the metric's
 * base unit, or a ratio when the finding is relative. */
struct estimate finding_figure(const struct finding *finding);
/* The same as it was measured. */
struct estimate finding_raw_figure(const struct finding *finding);
/* Whether the two differ enough to tell apart in a report. */
bool finding_is_corrected(const struct finding *finding);
/* The command's own figure, in the metric's base unit even when the finding is relative. It then
 * loses as much of its raw figure as the kept samples do of theirs. */
struct estimate finding_own_figure(const struct measurement *measurement,
				   const struct finding *finding);
/* What a relative finding's ratio divides that by. */
double finding_divisor(const struct measurement *measurement, const struct finding *finding);
/* Whether it has a figure, and that is inside its bounds. */
bool finding_estimate_holds(const struct finding *finding);
/* Whether its line sets a bound; a figure that is only reported has none. */
bool finding_has_bounds(const struct finding *finding);
/* True of a rate, and of a count with only a lower bound. */
bool finding_higher_is_better(const struct finding *finding);
/* The best guess at what a sample would have been without interference. */
double sample_corrected(const struct sample *sample);

/* A result as bytes, to pass it from a worker to the main process. Decoding
 * overwrites *result, and leaves it empty on an error. */
void result_encode(const struct result *result, struct buf *out);
int result_decode(struct result *result, const char *bytes, size_t length, struct error *err);

void result_clear(struct result *result);
void run_record_clear(struct run_record *run);

#endif
