/* What /proc tells about one thread. The corrected clock uses it too, so it keeps to the rules of
 * kernel/syscall.h. */
#ifndef KERNEL_PROC_H
#define KERNEL_PROC_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct task_times {
	int64_t run_ns, delay_ns; /* on a CPU, and waiting for one */
};

struct task_stat {
	char name[64];
	char state; /* R for running or waiting to run, S for asleep, and so on */
	bool exiting;
	pid_t parent;
	int64_t cpu_ticks; /* with the children that it has reaped */
	int cpu;           /* that it last ran on */
};

/* The kernel's record of a thread, which may be a zombie; false when there is none. It lacks a
 * wait that is still going on, and up to a tick of the time of a thread that is running. */
bool task_read_times(pid_t thread, struct task_times *times);

/* Both give false when it is gone. A process's is of all its threads, which costs more. */
bool task_read_stat(pid_t thread, struct task_stat *stat);
bool process_read_stat(pid_t process, struct task_stat *stat);
/* The same, from the text of the file. */
bool task_parse_stat(const char *text, struct task_stat *stat);

/* Its state, or 0 when it is gone. */
char task_state(pid_t thread);

#endif
