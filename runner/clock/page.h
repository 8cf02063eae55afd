/* The corrected clock's state, shared by all processes of one run of a test. Plain data.
 *
 * The clock is CLOCK_MONOTONIC less an offset. It lives in a file in memory that starts with the
 * preloaded library, so that one path names both. */
#ifndef CLOCK_PAGE_H
#define CLOCK_PAGE_H

#include "kernel/proc.h"
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <time.h>

#define CLOCK_VARIABLE "LULL_CLOCK"

enum {
	CLOCK_PAGE_AT = 1 << 20, /* in the file */
	CLOCK_TASK_LIMIT = 1024,
	CLOCK_PROGRAM_LIMIT = 64,
	CLOCK_NAME_BYTES = 60,
	CLOCK_CONDITIONS = 512,
};

/* Where the evidence leaves a stretch of time in doubt, a clock counts the most or the least that
 * it can have been on an idle machine. */
struct clock_settings {
	bool generous;    /* the least */
	bool paced;       /* threads are kept in step: see preload/pacing.c */
	bool inspects;    /* programs are searched for other ways to read the time */
	bool has_servers; /* adopted tasks, which may run on other CPUs */
	unsigned cpus;
	double core_speed; /* the least speed of a shared core, from 0 to 1; for a generous clock */
};

/* Since the clock was started. */
struct clock_totals {
	int64_t elapsed_ns; /* on this clock */
	int64_t delay_ns;   /* taken out */
	int64_t doubt_ns;   /* between the most and the least, because tasks overlapped */
	int64_t outside_ns; /* idle, and not for a timer: waiting for a disk or another process */
	int64_t idle_ns;    /* counted, in which no task wanted a CPU */
	int64_t queued_ns;  /* by which the tasks' times together exceed the real time */
	unsigned tasks;
	unsigned processes;
	bool was_read;    /* some program asked for the time, or waited until a time of day */
	bool spoilt;      /* there were too many tasks or timers */
	bool interrupted; /* pacing made a call fail, or took a signal that the program wanted */
};

enum pace_state {
	PACE_FREE,  /* no tick is on its way */
	PACE_TIMED, /* running until its next tick */
	PACE_HELD,  /* waiting for the others */
	PACE_DEAF,  /* it has not answered a tick, and is not waited for */
};

struct clock_task {
	pid_t process, thread;     /* 0: the slot is free */
	struct task_times counted; /* the part of the kernel's record that the clock has used */
	struct task_times latest;  /* that record, as an update has just read it */
	bool gone;                 /* that update found none */
	int64_t excused_ns;        /* spent on keeping the clock, which counts as waiting */
	long sleeps;               /* its voluntary switches, when it last looked itself */
	_Atomic int64_t alarm_ns;  /* in a timed wait: when the kernel will end that; else 0 */

	_Atomic enum pace_state pace;
	bool steady;            /* when held: it has not slept since it was last let go */
	struct task_times held; /* when held: its record on arriving */
	int64_t held_ns;
	_Atomic int64_t present_ns; /* when held: the last moment at which it was on a CPU */
	_Atomic int cpu;            /* when held: its own, or -1 when it can have none */
	_Atomic uint32_t turn;      /* when held: the one that it waits to see the end of */
};

enum bypass {
	BYPASS_NONE,
	BYPASS_BUSY,     /* the entry is being written */
	BYPASS_UNLOADED, /* started, and the library has not come up in it */
	BYPASS_GO,
	BYPASS_COUNTER, /* its code reads the processor's counter */
};

/* A program that does not keep to this clock, or has yet to show that it does. */
struct clock_program {
	_Atomic enum bypass state;
	char name[CLOCK_NAME_BYTES];
};

struct clock_page {
	_Atomic int64_t offset_ns;
	_Atomic int64_t latest_ns; /* no reading is earlier */
	_Alignas(64) struct clock_settings settings;
	int64_t bases_ns[CLOCK_TAI + 1]; /* each clock less CLOCK_MONOTONIC */

	_Alignas(64) _Atomic uint32_t lock; /* guards what follows, but for atomic fields */
	int64_t updated_ns, updated_to_ns;  /* the real and the corrected time of the last update */
	int64_t started_ns;
	int64_t asked_ns; /* when the holder began to wait for the lock; 0 if it did not */
	struct clock_totals totals;
	_Atomic uint32_t turn; /* counts the times that held tasks were let go */
	_Atomic uint32_t bell; /* they sleep on it */
	int64_t turn_start_ns, turn_ns;
	bool in_step;        /* they all had a CPU at the last */
	unsigned task_count; /* no slot from here on is in use */
	struct clock_task tasks[CLOCK_TASK_LIMIT];
	struct clock_program programs[CLOCK_PROGRAM_LIMIT];
	_Atomic int64_t signalled_ns[CLOCK_CONDITIONS]; /* condition variables, by address */
};

#endif
