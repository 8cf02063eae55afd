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

struct proc_path {
	char text[64];
};

/* One of a thread's files, such as "/fd/", with a number after it unless that is -1. */
struct proc_path proc_path(pid_t thread, const char *name, int number);
/* Reads the start of a file as text. False when it is absent or empty. */
bool proc_read(const char *path, char *text, size_t size);
/* What follows a label in such text, or NULL. */
const char *proc_after(const char *text, const char *label);
/* Takes a number, after any blanks, from the front of such text. "0x" overrides the base. */
uint64_t proc_take_number(const char **text, unsigned base);
/* Visits the numbers that name a folder's entries. */
void proc_list(const char *folder, void (*visit)(int number, void *context), void *context);
/* From the oldest to the newest. */
void process_list_threads(pid_t process, void (*visit)(int thread, void *context), void *context);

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

struct system_call {
	long number; /* -1 outside any, as in a page fault, or where lull may not look */
	uint64_t arguments[6];
};

/* False for a thread that can run, or has gone. */
bool task_read_call(pid_t thread, struct system_call *call);

/* Masks, with signal 1 in the lowest bit. A thread that has ended blocks all. */
struct task_signals {
	uint64_t pending, blocked; /* the first for it or for its process */
};

struct task_signals task_read_signals(pid_t thread);

#endif
