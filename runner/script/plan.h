/* A test file's text, turned into what to run. No I/O, but %{s:real} resolves links. */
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
	struct strlist warnings;
};

/* An error starts with "SOURCE:LINE: " and makes the test UNRESOLVED. Clear the plan either way.
 * An unsupported plan has no actions. */
int plan_parse(struct plan *plan, const char *text, size_t length,
	       const struct plan_context *context, struct error *err);

/* Applies a setting of the whole test: `keyword` is cpus, lock or timing-sensitive, in any letter
 * case. An error starts with the keyword. */
int plan_set(struct plan *plan, const char *keyword, const char *value, struct error *err);

int cpus_parse(const char *value, unsigned *cpus, struct error *err);

/* Checks one entry of [defaults], so that a mistake is reported at its place in lull.ini. */
int plan_check_default(const char *keyword, const char *value, struct error *err);

/* Adds each feature that REQUIRES, UNSUPPORTED and XFAIL name, once, a {{regex}} as it is
 * written. What is malformed is passed over. */
void plan_used_features(const char *text, size_t length, struct strlist *out);

void plan_clear(struct plan *plan);

#endif
