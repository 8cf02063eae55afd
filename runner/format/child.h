/* Runs one program, with no shell between, and reads its output as it comes. */
#ifndef FORMAT_CHILD_H
#define FORMAT_CHILD_H

#include "format/feed.h"
#include "run/context.h"

/* All borrowed. */
struct child {
	const struct strlist *wrapper; /* goes before `argv`; or NULL */
	const struct strlist *argv, *env;
	const char *folder;
	int64_t deadline_ns; /* or NO_DEADLINE; `listen` may move it */
	int timeout_signal;  /* sent at the deadline, `grace_ns` before it is killed; or 0 */
	int64_t grace_ns;
	bool may_be_script; /* sh runs it if the kernel cannot, as execvp has it */
	bool awaits_output; /* it is over only when no process holds its output open */
	pid_t group;        /* as in struct spawn */
	bool own_session;
	struct shell *shell; /* whose clock it runs on, and whose deadline is its own; or NULL */
	int *pipes;          /* gets the open read ends of its stdout and stderr; or NULL */
	struct feed *feed;   /* its input, or NULL for none */
	bool overflowed;     /* set by `listen`, or past FEED_LIMIT: it is then killed */
	bool shows_errors;   /* its stderr is lull's own, and not part of the output */
	/* Its output goes to each of these three that is not NULL, in this order. */
	struct capture *ends;
	struct buf *whole; /* until it is longer than CHILD_OUTPUT_LIMIT */
	void (*listen)(struct child *child, const char *bytes, size_t length);
	void (*listen_to_errors)(struct child *child, const char *bytes,
				 size_t length); /* or NULL */
	void *listener;
};

/* A program in a test's shell: with its folder, environment, wrapper, clock and deadline. */
struct child child_in_shell(struct shell *shell, const struct strlist *argv);

/* A program that cannot start is ENDING_ERROR. When it is cut short, its process group is killed;
 * whatever else it leaves running is the caller's to kill. */
void child_run(struct child *child, struct outcome *out);

enum {
	CHILD_OUTPUT_LIMIT = 256 << 20
};

/* Runs a program for what it prints, while tests are being found. */
int child_ask(const struct strlist *argv, const struct strlist *env, const char *folder,
	      struct buf *answer, struct error *err);

/* child_run, with the command and the ends of its output added to its shell's log. */
void child_run_logged(struct child *child, struct outcome *out);

/* The same for a plain program in a test's shell, as an attempt at the test. */
void child_attempt(struct context *context, const struct strlist *argv, struct outcome *out);

static inline bool child_succeeded(const struct outcome *outcome)
{
	return outcome->ending == ENDING_EXIT && !outcome->status;
}

/* Concludes the attempt by an outcome that is no success. */
void child_conclude(struct context *context, const struct outcome *outcome);

/* Adds the line by which a user can run the program. */
void child_describe(struct buf *log, const struct strlist *argv);

#endif
