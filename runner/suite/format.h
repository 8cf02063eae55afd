/* A kind of test: how such tests are found, and how one is run. The formats are in format/. */
#ifndef SUITE_FORMAT_H
#define SUITE_FORMAT_H

#include "suite/suite.h"

struct batch;   /* run/batch.h */
struct context; /* run/context.h */

/* Where to look for tests: in a folder, without its subfolders, or in a file that was named. */
struct site {
	struct catalog *catalog;
	const struct settings *settings;
	const char *path;            /* of the folder or the file, within the suite */
	const struct strlist *files; /* the names of a folder's files; NULL for a file */
};

/* What a test asks for before it runs. It owns all, and starts with only `plan.retries` set. */
struct setup {
	struct plan plan;
	char *folder;   /* its working directory */
	char *script;   /* the file that the plan's lines are in, or NULL */
	char *tmp_base; /* for %t, or NULL; with it, both folders are created */
	bool dry_runs;  /* `run` is called even under --no-execute */
};

struct format {
	const char *name; /* in lull.ini and in the bridge's replies */

	bool knows_groups; /* `find` gives its tests their parallelism groups */

	/* In the main process: adds tests to the catalog, each with the format that runs it. */
	int (*find)(const struct site *site, struct error *err);

	/* In a worker. An error makes the test UNRESOLVED. */
	int (*prepare)(const struct context *context, struct setup *setup, struct error *err);
	/* One attempt: an attempt_function of run/attempts.h, without an argument. */
	void (*run)(struct context *context, void *unused);
	/* Only for a format that gives its tests a `batch_key`. */
	void (*run_batch)(const struct batch *batch);
	/* Or NULL. Tests with the same answer may share state, and are best kept in one batch. */
	const void *(*suite_of)(const struct test *test);
};

#endif
