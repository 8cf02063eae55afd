/* Runs a program under ptrace with the vDSO hidden, so that it has to ask the kernel for the time
 * and can be given another answer. */
#ifndef SUPERVISOR_TRACE_H
#define SUPERVISOR_TRACE_H

#include "exec/program.h"
#include "kernel/task.h"
#include "supervisor/child.h"

#include <sys/resource.h>

/* A thread's latest system call. */
struct traced_call {
	pid_t thread;
	long number;
	uint64_t arguments[4];
	unsigned reads_in_a_row; /* of the time of day; 0 when this call is none */
	bool sets_timer;
};

/* Set the two functions and zero the rest. They are called while the thread is stopped. */
struct tracer {
	void (*enter)(struct tracer *tracer, const struct traced_call *call);
	void (*leave)(struct tracer *tracer, const struct traced_call *call);
	bool released; /* set it to let the program run on untraced */

	pid_t child;
	unsigned calls, stops;
	bool several_tasks;
	int status;          /* as from waitpid */
	struct rusage usage; /* of the child, at its latest stop or its end */
	/* This process's own times when it last began to wait, while `times_itself` is set. */
	bool times_itself;
	struct task_times own_times;
};

/* Returns when the program has ended; false if it could not be traced. A program that makes so many
 * calls that tracing would take long is released. */
bool trace_run(struct tracer *tracer, const struct child_streams *streams,
	       const struct program *program);

/* Whether programs can be traced here. An error gives the cause and the remedy. */
int trace_check(struct error *err);

/* A struct timespec in the thread's memory. */
int64_t trace_read_time(pid_t thread, uint64_t address);
void trace_write_time(pid_t thread, uint64_t address, int64_t ns);

/* Changes the second argument of the call that the thread is entering or leaving. */
bool trace_set_flags(pid_t thread, uint64_t flags);

/* Of a call that has read the time: which clock, and what the thread is about to be told. */
clockid_t trace_clock(const struct traced_call *call);
int64_t trace_answer(const struct traced_call *call);
void trace_set_answer(const struct traced_call *call, int64_t ns);

#endif
