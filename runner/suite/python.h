/* The bridge to lit's Python configs: one python3 process, started when first needed, that keeps
 * the config objects. bridge.py is the other end, and describes the replies. */
#ifndef SUITE_PYTHON_H
#define SUITE_PYTHON_H

#include "base/error.h"
#include "suite/options.h"
#include "suite/suite.h"

#include <jansson.h>
#include <stdio.h>
#include <sys/types.h>

/* Zero it and set `options`. */
struct python {
	const struct suite_options *options;
	pid_t pid; /* 0 until it is started */
	FILE *socket;
};

/* Each returns a reply for the caller to release, or NULL with an error. */

/* Runs a suite's config file or, given its parent's reply, a local one. */
json_t *python_load(struct python *python, const char *file, const json_t *parent,
		    struct error *err);
/* Calls a config's parallelism_group function. */
json_t *python_group(struct python *python, const json_t *config, const struct test *test,
		     struct error *err);
/* What the configs set for the whole run. */
json_t *python_finish(struct python *python, struct error *err);

/* The bytes that a string in a reply stands for; empty for anything else. The caller frees them. */
char *python_text(const json_t *string);
/* Appends the list of strings under `key`. */
void python_list(const json_t *reply, const char *key, struct strlist *out);

/* Call after the tests have run: configs may have left files to be removed at exit. */
void python_stop(struct python *python);

#endif
