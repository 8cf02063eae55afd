/* The process that starts and times a step's launches, and does nothing else.
 *
 * It is a fresh copy of lull rather than a fork: a child's max-rss starts from its parent's size,
 * and its exec has to tear that down on the clock. The worker sends it orders, and reads the
 * launches' output. */
#ifndef SUPERVISOR_SUPERVISOR_H
#define SUPERVISOR_SUPERVISOR_H

#include "shell/shell.h"
#include "supervisor/order.h"
#include "supervisor/output_pipe.h"

/* Of one launch's stdout. Past it only the start and the end are kept. */
#define OUTPUT_LIMIT ((size_t)16 << 20)

enum stream {
	STREAM_OUTPUT,
	STREAM_ERROR,
};

/* The worker's end. */
struct supervisor {
	pid_t pid;
	int socket;
	struct output_pipe streams[2]; /* of the last launch */
	struct shell shell; /* borrows the test's log and its background commands' pipes */
	bool has_launched;
	size_t most_in_background; /* bytes that those have written during one launch */
};

/* Each of these gives ENDING_EXIT when the supervisor did as told, whatever became of the command;
 * otherwise a timeout, an interruption, or ENDING_ERROR with err set. Call supervisor_stop even
 * after a failed start. */
enum ending supervisor_start(struct supervisor *supervisor, const struct shell *shell,
			     const char *command, const struct shell *baseline_shell,
			     const char *baseline, struct error *err);
enum ending supervisor_launch(struct supervisor *supervisor, const struct launch_order *order,
			      int64_t deadline_ns, struct launch_report *report, struct error *err);

/* The start and the end of a stream of the last launch, as lines for a log. */
void supervisor_excerpt(const struct supervisor *supervisor, enum stream stream, struct buf *out);

void supervisor_stop(struct supervisor *supervisor);

#endif
