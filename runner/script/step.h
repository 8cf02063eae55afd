/* A measured step (MEASURE: or SNIPPET:) and the settings that belong to it. Plain data. */
#ifndef SCRIPT_STEP_H
#define SCRIPT_STEP_H

#include "base/error.h"
#include "base/strlist.h"
#include "base/units.h"
#include "script/expectation.h"

#include <math.h>
#include <stdbool.h>

enum {
	VALIDATION_LIMIT = 8,   /* VALIDATE lines in one step */
	EXPECTATION_LIMIT = 64, /* EXPECT lines in one step */
	REPEAT_LIMIT = 100000,
	DEFAULT_REPEAT_MIN = 10,
	DEFAULT_REPEAT_MAX = 100,
};

enum trim_side {
	TRIM_WORST,
	TRIM_BOTH,
	TRIM_HIGH,
	TRIM_LOW,
};

struct trim {
	enum trim_side side;
	double percent; /* 0 for `none`; below 100 */
};

enum source_kind {
	SOURCE_LINES, /* lull-sample: lines and lull.h; the default */
	SOURCE_PATTERN,
	SOURCE_GOOGLE_BENCHMARK,
	SOURCE_BRANCH_STACKS,
};

struct sample_source {
	enum source_kind kind;
	char *argument;       /* the pattern without its slashes, or FROM-TO */
	struct quantity unit; /* of a pattern's numbers */
};

/* A comparison of all that a step bounds or reports with its baseline. */
struct gate {
	bool on;
	double slowdown; /* the most that passes, as a fraction; infinite to show the change only */
};

/* Commands, substituted, that are not timed. */
struct fixtures {
	struct strlist prepare, cleanup; /* around each launch */
	struct strlist services, ready;  /* servers, and what succeeds once they are up */
};

struct step {
	unsigned line;
	char *command;  /* MEASURE's, substituted; NULL for a snippet */
	char *snippet;  /* SNIPPET lines joined by newlines, from `line` on; else NULL */
	char *baseline; /* substituted, or NULL */
	char *written;  /* the command or snippet before substitution, or NULL */
	char *label, *variable, *point; /* as in struct measurement */
	bool more_points;               /* the next step is another point of the same scan */
	struct expectation *expectations, *validations;
	struct expectation *growths; /* the EXPECT lines about the whole scan */
	size_t expectation_count, validation_count, growth_count;
	struct fixtures fixtures;
	unsigned repeat_min, repeat_max, warmup;
	struct trim trim;
	struct sample_source source;
	struct gate gate;
	unsigned cpus;   /* of one point of a scan, in place of the test's; or 0 */
	unsigned family; /* the steps that share one chance of a false FAIL; 0 counts as 1 */
};

/* An empty step with the default settings. */
void step_init(struct step *step);

/* Applies one setting. `keyword` is expect, validate, baseline, repeat, warmup, trim, samples,
 * prepare, cleanup, service or ready, in any letter case. An error starts with the keyword; the
 * caller adds the file and line. Whether a bound suits its metric's dimension shows only when the
 * metric is measured. */
int step_set(struct step *step, const char *keyword, const char *value, unsigned line,
	     struct error *err);

/* Refuses a finished step that cannot be judged, such as one with no expectation. */
int step_check(const struct step *step, struct error *err);

void step_clear(struct step *step);

#endif
