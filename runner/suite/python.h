/* The bridge to lit's Python configs: one python3 process, started when first needed, that keeps
 * the config objects. bridge.py is the other end, and describes the replies. */
#ifndef SUITE_PYTHON_H
#define SUITE_PYTHON_H

#include "base/buf.h"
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
	char *interpreter, *store; /* once finished: for workers that run tests in Python */
};

/* Each returns a reply for the caller to release, or NULL with an error. */

/* Runs a suite's config file or, given its parent's reply, a local one. */
json_t *python_load(struct python *python, const char *file, const json_t *parent,
		    struct error *err);
/* Calls a config's parallelism_group function. */
json_t *python_group(struct python *python, const json_t *config, const struct test *test,
		     struct error *err);
/* Has a config's own format find the tests of a folder or a file within the suite. */
json_t *python_find(struct python *python, const json_t *config, const struct suite *suite,
		    const char *path, bool is_file, struct error *err);
/* What the configs set for the whole run. */
json_t *python_finish(struct python *python, struct error *err);

/* The bytes that a string in a reply stands for; empty for anything else. The caller frees them. */
char *python_text(const json_t *string);
/* The other way: adds the text of such a string, or makes a list of them. */
void python_widen(struct buf *wide, const char *bytes, size_t length);
json_t *python_strings(const struct strlist *list);
/* Appends the list of strings under `key`. */
void python_list(const json_t *reply, const char *key, struct strlist *out);

/* Adds the command that starts the bridge, given the descriptor of its socket. */
void python_command(struct strlist *argv, const char *interpreter, int socket);

/* The two halves of a request. Sending releases it. */
void python_send(struct python *python, json_t *request);
json_t *python_receive(struct python *python, struct error *err);

/* Call after the tests have run: configs may have left files to be removed at exit. */
void python_stop(struct python *python);

#endif
