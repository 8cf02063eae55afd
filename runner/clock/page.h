/* The corrected clock's state, shared by all processes of one run of a test. Plain data.
 *
 * The clock is CLOCK_MONOTONIC less an offset. It lives in a file in memory that starts with the
 * preloaded library, so that one path names both. */
#ifndef CLOCK_PAGE_H
#define CLOCK_PAGE_H

#include "kernel/proc.h"
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <time.h>

#define CLOCK_VARIABLE "LULL_CLOCK"
#define PACE_SIGNAL SIGURG /* ignored by default, so one that outlives an exec is harmless */
#define FAR_NS (INT64_MAX / 4)

enum {
	CLOCK_PAGE_AT = 1 << 20, /* in the file */
	CLOCK_TASK_LIMIT = 1024,
	CLOCK_TIMER_LIMIT = 512,
	CLOCK_SOCKET_LIMIT = 1024,
	CLOCK_POINT_LIMIT = 1 << 14,
	CLOCK_EVENT_LIMIT = 1 << 16,
	CLOCK_PROGRAM_LIMIT = 64,
	CLOCK_NAME_BYTES = 60,
	CLOCK_HASHES = 512,
};

enum clock_kind {
	KIND_CORRECTED, /* it never shows less than an idle machine would */
	KIND_REAL,      /* it takes no delay out */
	KIND_REPLAYED,  /* corrected, and then shown the delay of a recording */
};

struct clock_settings {
	enum clock_kind kind;
	bool records;     /* what a real clock showed is kept, to be replayed */
	bool extends;     /* the test's delay is added to its timeout */
	bool skips;       /* it jumps to the next deadline when the test only waits */
	bool paced;       /* threads are kept in step: see preload/pacing.c */
	bool generous;    /* GENEROUS_PART of the tasks' work is left out */
	bool inspects;    /* programs are searched for other ways to read the time */
	bool has_servers; /* adopted tasks, which may run on other CPUs */
	unsigned cpus;
};

/* Since the clock was started. The first three estimate the time on an idle machine. */
struct clock_totals {
	int64_t elapsed_ns; /* the most that it can be, which the corrected clock shows */
	int64_t likely_ns;  /* if all the tasks' work was needed, and shared the CPUs evenly */
	int64_t least_ns;   /* if the tasks only spun while any of them waited */
	int64_t skipped_ns; /* a part of each */
	int64_t delay_ns;   /* real time that is not in `elapsed_ns` */
	int64_t waited_ns;  /* each task's measured delay, summed */
	int64_t busy_ns;    /* each task's CPU time, and its sleeps that put the clock forward */
	int64_t doubt_ns;   /* between the most and the least, because tasks overlapped */
	int64_t outside_ns; /* idle, and not for a timer: waiting for a disk or another process */
	int64_t idle_ns;    /* counted, in which no task wanted a CPU */
	int64_t crowded_ns; /* counted, in which more tasks wanted a CPU than there are */
	int64_t queued_ns;  /* by which the tasks' times together exceed the real time */
	unsigned tasks;
	unsigned processes;
	bool was_read;    /* some program asked for the time, or waited until a time of day */
	bool has_waited;  /* some program waited for a time, or set a timer */
	bool spoilt;      /* there were too many tasks or timers */
	bool interrupted; /* pacing made a call fail, or the program wants its signal */
};

/* What a sleeping task waits for. */
enum awaited {
	AWAITS_UNKNOWN,
	AWAITS_TASK,      /* another task of the test, with no time limit */
	AWAITS_DEADLINE,  /* that, or a time on this clock */
	AWAITS_REAL_TIME, /* that, or a time that the library was not told of */
	AWAITS_OUTSIDE,   /* a disk, or something that another program can end */
};

enum pace_state {
	PACE_FREE,  /* no tick is on its way */
	PACE_TIMED, /* running until its next tick */
	PACE_HELD,  /* waiting for the others */
	PACE_DEAF,  /* it has not answered a tick, and is not waited for */
};

/* One thing that the real clock did to a thread: see clock/recording.h. */
struct clock_event {
	uint32_t stream, index; /* the index-th of its kind in that thread */
	int64_t value_ns;
	union {
		struct {
			uint32_t steps, step_ns; /* so many readings before it, this far apart */
		};
		int64_t expiry_ns; /* of a timer in a recording; 0 once it is cancelled */
	};
	enum event_kind {
		EVENT_OTHER,
		EVENT_TIMER,
		EVENT_PERIODIC_TIMER,
	} kind;
};

/* The wait that a task is in, if that goes through the library. */
struct clock_wait {
	_Atomic int64_t alarm_ns; /* when the kernel will end this try; 0 outside a wait */
	_Atomic int64_t due_ns;   /* on the clock: its deadline, or an earlier timer's */
	_Atomic uint32_t count;   /* of this task's waits so far */
	_Atomic bool is_inside;   /* nothing outside the test can end it, or nothing did */
	bool knows_timers;        /* `due_ns` allows for the process's timerfds */
	struct clock_event event; /* while it may still be recorded */
};

/* A moment at which a task's record was whole: no wait for a CPU was going on. */
struct clock_mark {
	int64_t real_ns, clock_ns;
	struct task_times times;
	int64_t busy_ns; /* of the totals */
};

struct clock_task {
	pid_t process, thread;  /* 0: the slot is free */
	bool has_library;       /* or it is one of lull's builtins */
	_Atomic bool is_ending; /* it has said that it exits */

	/* What an update has just read. */
	struct task_times latest;
	bool gone;
	bool runnable, asleep; /* neither: it was not looked at */
	bool is_exact;         /* the run time of another process lacks up to a tick */
	bool steady;           /* it has not slept since the last update */

	struct task_times counted; /* the part of its record that the clock has used */
	int64_t excused_ns;        /* spent on keeping the clock, which counts as waiting */
	_Atomic bool awaits_lock;  /* the page's */
	long sleeps;               /* its voluntary switches, when it last looked itself */
	int64_t lag_ns;            /* in a team: the work by which it is behind the clock */
	struct clock_mark mark;
	_Atomic enum awaited awaited; /* when it was last seen asleep */
	_Atomic bool saw_outside;     /* since its mark */
	struct clock_wait wait;

	_Atomic enum pace_state pace;
	struct task_times held; /* when held: its record on arriving */
	int64_t held_ns;
	_Atomic int64_t present_ns; /* when held: the last moment at which it was on a CPU */
	_Atomic int cpu;            /* when held: its own, or -1 when it can have none */
	_Atomic uint32_t turn;      /* when held: the one that it waits to see the end of */
};

/* A POSIX timer, or with `is_alarm` the one of setitimer. */
struct clock_timer {
	pid_t process, thread; /* the thread is 0 when any may take the signal */
	bool is_alarm;
	bool in_kernel; /* the kernel fires it, in real time, and the clock catches up */
	timer_t id;
	clockid_t clock;
	int signal; /* 0 for none; negated while its process calls exec */
	union sigval value;
	int overrun;
	int64_t due_ns, period_ns; /* 0 for never, and for once */
	int64_t offset_ns;         /* in the kernel: the clock's when it was set */
};

/* A socket of the test's that listens, or has connected or tried to. Ports are 0 for a local
 * socket, whose peer is in the test. */
struct clock_socket {
	uint64_t inode;
	uint16_t port, peer_port;
	bool listens;
};

/* What the clock showed at a real time. */
struct clock_point {
	int64_t real_ns, shown_ns;
};

enum bypass {
	BYPASS_NONE,
	BYPASS_BUSY,     /* the entry is being written */
	BYPASS_UNLOADED, /* started, and the library has not come up in it */
	BYPASS_GO,
	BYPASS_COUNTER, /* its code can read the processor's counter */
	BYPASS_SEEMING, /* it never asked for the time, but worked less when it was stopped */
};

/* A program that does not keep to this clock, or has yet to show that it does. */
struct clock_program {
	_Atomic enum bypass state;
	char name[CLOCK_NAME_BYTES];
};

/* Bits for the kinds of time that stay real. */
enum uncovered {
	UNCOVERED_IO_URING = 1,
	UNCOVERED_THREAD_TIMER = 2,
};

struct clock_page {
	/* The keeper uses these two between one run and the next. */
	_Atomic bool has_ended; /* lull has left, and the offset stays as it is */
	_Atomic uint32_t keeper_bell;

	_Alignas(64) _Atomic int64_t offset_ns;
	_Atomic int64_t latest_ns; /* no reading is earlier */
	_Atomic int64_t lease_ns;  /* the offset holds up to this real time; 0 while it changes */
	_Alignas(64) struct clock_settings settings;
	int64_t bases_ns[CLOCK_TAI + 1]; /* each clock less CLOCK_MONOTONIC */
	int64_t started_ns;
	_Atomic bool has_socket_timeouts;
	_Atomic bool has_polled; /* some call has looked at descriptors, and not waited for ever */
	_Atomic bool
		calls_outside; /* the test has tried to reach an address that cannot be its own */
	_Atomic unsigned uncovered;
	_Atomic int64_t timers_due_ns; /* the next of `timers`, or FAR_NS */

	_Alignas(64) _Atomic uint32_t lock; /* guards what follows, but for atomic fields */
	_Atomic uint32_t stopped_holder;    /* the lock's word, once its holder was seen stopped */
	int64_t updated_ns;                 /* the real time of the last update */
	_Atomic int64_t rests_until_ns; /* the real time before which a reading needs no other */
	int64_t corrected_ns;           /* the corrected time then */
	int64_t stale_ns;    /* what a run time that is not up to date may yet add to that */
	int64_t credited_ns; /* the delay that has been added to the test's timeout */
	struct clock_totals totals;
	_Atomic bool keeper_dozes;

	_Atomic uint32_t turn; /* counts the times that held tasks were let go */
	_Atomic uint32_t bell; /* they sleep on it */
	int64_t turn_start_ns, turn_ns;
	int64_t most_lag_ns;
	bool in_step; /* they all had a CPU at the last */

	_Atomic int64_t first_event_ns;     /* on the clock; 0 before any */
	struct clock_totals before;         /* the totals then */
	_Atomic int64_t overslept_ns;       /* by which the recorded waits outlasted their time */
	int64_t credit_ns;                  /* what a replay may add to one thread's readings */
	_Atomic int64_t cut_ns;             /* the most that it has cut from one thread's waits */
	_Atomic int64_t shown_ns, shift_ns; /* a replay's latest reading, and its lead */

	_Atomic uint32_t timer_lock; /* guards `timers`; it may be taken after `lock` */
	unsigned timer_count, point_count, task_count; /* no slot from there on is in use */
	_Atomic unsigned socket_count, event_count, own_stamp_count;

	struct clock_program programs[CLOCK_PROGRAM_LIMIT];
	_Atomic uint16_t starts[CLOCK_HASHES]; /* of programs, by name */
	struct clock_task tasks[CLOCK_TASK_LIMIT];
	struct clock_timer timers[CLOCK_TIMER_LIMIT];
	struct clock_socket sockets[CLOCK_SOCKET_LIMIT]; /* a ring */
	_Atomic int64_t signalled_ns[CLOCK_HASHES];      /* condition variables, by address */
	_Atomic int64_t own_stamps_ns[CLOCK_HASHES];     /* file times that the test set; a ring */
	struct clock_point points[CLOCK_POINT_LIMIT];
	struct clock_event events[CLOCK_EVENT_LIMIT];
};

#define FOR_EACH_TASK(page, task)                                                                  \
	for (struct clock_task * (task) = (page)->tasks;                                           \
	     (task) < (page)->tasks + (page)->task_count; (task)++)                                \
		if ((task)->thread)

/* The slot that a task has, or NULL. */
static inline struct clock_task *page_find_task(struct clock_page *page, pid_t thread)
{
	FOR_EACH_TASK (page, task)
		if (task->thread == thread)
			return task;
	return NULL;
}

/* Returns the larger of the two. */
static inline int64_t raise_to(_Atomic int64_t *shared_ns, int64_t least_ns)
{
	int64_t old_ns = *shared_ns;

	while (old_ns < least_ns && !atomic_compare_exchange_weak(shared_ns, &old_ns, least_ns))
		;
	return old_ns < least_ns ? least_ns : old_ns;
}

/* Whether the offset follows the test's delay. */
static inline bool clock_corrects(const struct clock_page *page)
{
	return page->settings.kind != KIND_REAL && !page->has_ended;
}

/* Whether the clock can differ from the real one. */
static inline bool clock_departs(const struct clock_page *page)
{
	return page->settings.kind != KIND_REAL || page->settings.skips;
}

#endif
