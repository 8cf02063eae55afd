/* A command that lull runs for another test runner. Its first run's output is passed on as it
 * comes, and so is that of the last trial of an experiment that is about to excuse it. */
#ifndef FORMAT_RELAY_H
#define FORMAT_RELAY_H

#include "shell/shell.h"
#include "suite/format.h"

enum {
	STATUS_SKIPPED = 77, /* as Automake and Meson have it */
};

/* A test's `detail`, in memory that its worker shares. */
struct relay {
	const struct strlist *argv;
	const struct plan *plan; /* its cpus and timing_sensitive count */
	int skip_code;           /* another status by which the command skips itself, or 0 */
	bool one_stream;         /* stdout and stderr lead to one place, so their order is kept */
	struct outcome first;    /* ENDING_ERROR until it has run */
};

extern const struct format relay_format;

/* NULL with an error. */
struct relay *relay_new(const struct strlist *argv, const struct plan *plan, struct error *err);
void relay_free(struct relay *relay);

#endif
