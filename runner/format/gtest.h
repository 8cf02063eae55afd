/* What the formats that start GoogleTest programs share. */
#ifndef FORMAT_GTEST_H
#define FORMAT_GTEST_H

#include "format/gtest_text.h"
#include "run/batch.h"
#include "run/context.h"
#include "suite/format.h"

enum program_kind {
	PROGRAM_NONE, /* not an executable ELF file */
	PROGRAM_OTHER,
	PROGRAM_GTEST,
};

/* By reading the file: nothing is started. */
enum program_kind gtest_recognise(const char *file);

/* One program of a suite. The catalog keeps it. */
struct gtest_program {
	char *file, *path; /* absolute, and within the suite */
	struct strlist argv;
	char *folder;           /* its working directory */
	bool takes_environment; /* all of lull's own, since its folder has no config */
	bool runs_disabled;     /* by GTEST_ALSO_RUN_DISABLED_TESTS */
	struct strlist names;   /* of its cases */
	struct gtest_member *members;
};

/* A test's `detail`: a case, or a shard. */
struct gtest_member {
	const struct gtest_program *program;
	size_t index;
	size_t shard_count; /* 0: the whole program, unsharded */
	bool shuffles;
	const struct gtest_member *first_of_suite;
	/* The cases that its filter selects, itself included, and its place among them. */
	size_t lookalikes, lookalike_index;
};

/* In gtest_find.c: the format's `find`. */
int gtest_find(const struct site *site, struct error *err);

/* In gtest_shard.c: adds the tests that lit makes of a program. */
int gtest_add_shards(const struct site *site, struct gtest_program *program, struct error *err);

/* The `prepare` of both kinds. */
int gtest_prepare(const struct context *context, struct setup *setup, struct error *err);

/* Adds lull's own variables if the program takes them, and removes those that would shard it. */
void gtest_complete_environment(struct strlist *env, bool takes_environment);

/* Has a program in this environment write its report to a new file. Returns the file's path, or
 * NULL with an error. */
char *gtest_request_report(struct strlist *env, struct error *err);

/* Reads and removes that file, and frees the path. False when it holds no report. */
bool gtest_collect_report(char *file, struct gtest_report *report);

/* Whether the case is one that its program would run. */
static inline bool gtest_is_enabled(const struct gtest_program *program, const char *name)
{
	return program->runs_disabled || !gtest_is_disabled(name);
}

/* child_attempt, and the report that the program writes. False when it left none. */
bool gtest_try(struct context *context, const struct strlist *argv, struct gtest_report *report,
	       struct outcome *out);

/* How a batch starts its program. All borrowed. */
struct gtest_batch {
	const struct strlist *argv; /* without a filter */
	const char *folder;
	bool takes_environment;
	const char *(*name_of)(const struct test *test);
	/* For CTest's tests, each of which stands for a process of its own; else NULL. */
	enum code (*judge_as_ctest)(const struct test *test, const char *output, enum code code);
};

/* In gtest_batch.c: a format's `run_batch`. The cases after a crash go on in a new process. */
void gtest_run_batch(const struct batch *batch, const struct gtest_batch *how);

#endif
