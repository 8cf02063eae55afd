/* A command that lull runs for another test runner. Each attempt's output is held back, so that
 * only the one that decides is passed on. */
#ifndef FORMAT_RELAY_H
#define FORMAT_RELAY_H

#include "exec/shell.h"
#include "suite/format.h"

enum {
	RELAY_LIMIT =
		1 << 30 /* bytes of an attempt's output, and of the input that is remembered */
};

struct relayed_attempt {
	int streams[2]; /* files in memory, for stdout and stderr */
	struct outcome outcome;
};

/* A test's `detail`, in memory that its worker shares. */
struct relay {
	const struct strlist *argv;
	const struct plan *plan; /* its cpus and timing_sensitive count */
	bool one_stream;         /* stdout and stderr lead to one place, so their order is kept */
	struct relayed_attempt attempts[2];
	struct relayed_attempt *last, *last_failed; /* or NULL */
};

extern const struct format relay_format;

/* NULL with an error. */
struct relay *relay_new(const struct strlist *argv, const struct plan *plan, struct error *err);

/* Writes an attempt's output to this process's stdout and stderr. */
int relay_pass_on(const struct relayed_attempt *attempt, struct error *err);

void relay_free(struct relay *relay);

#endif
