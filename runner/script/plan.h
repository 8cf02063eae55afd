/* What a test runs. Plain data. */
#ifndef SCRIPT_PLAN_H
#define SCRIPT_PLAN_H

#include "base/strlist.h"
#include "script/step.h"

#include <limits.h>

#define CPUS_ALL UINT_MAX
#define SCRIPT_SIZE_LIMIT ((size_t)32 << 20)

/* A suite's substitution. */
struct substitution {
	char *pattern, *replacement;
	bool is_regex;   /* Python's syntax; else the pattern is literal */
	bool has_groups; /* the replacement is a template with \1 or \g<name> */
	bool is_path;    /* the replacement is a path, quoted for the shell where it needs that */
};

/* What a test's suite and the command line contribute. All borrowed. */
struct plan_context {
	const char *source;   /* absolute path of the test file: %s */
	const char *tmp_base; /* EXEC_FOLDER/Output/NAME, from which %t and %T come */
	const struct strlist *features;
	const struct strlist *required_features; /* lit's limit_to_features */
	const struct strlist *preamble;          /* commands that come before the RUN lines */
	const struct strlist *defaults;          /* "keyword=value", from [defaults] */
	const struct substitution *substitutions;
	size_t substitution_count;
	long recursion_limit; /* -1: one pass */
	bool python_config;   /* an EXPECT: without a step may belong to another tool */
	bool comparing; /* under `lull compare`, which gives each step a gate and a baseline */
};

/* A RUN line, which runs once, or a step. */
struct action {
	unsigned line;     /* 0 for a preamble command */
	char *command;     /* substituted; NULL for a step */
	struct step *step; /* NULL for a RUN line */
};

struct plan {
	char *unsupported; /* why the test does not run here, or NULL */
	struct action *actions;
	size_t action_count;
	bool expects_failure;
	long retries; /* ALLOW_RETRIES, or -1 when absent */
	bool timing_sensitive;
	unsigned cpus; /* CPUS:, which may be CPUS_ALL, or 0 when absent */
	struct strlist locks;
	unsigned lock_line; /* of the last LOCK:, or 0 */
};

void plan_clear_actions(struct plan *plan);
void plan_clear(struct plan *plan);

#endif
