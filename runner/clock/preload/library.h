/* What the parts of the preloaded library share. It is built apart from lull, and embedded in it.
 *
 * The library stands in front of the C library's functions. Each wrapper passes its call straight
 * on when the clock cannot be found. */
#ifndef CLOCK_PRELOAD_LIBRARY_H
#define CLOCK_PRELOAD_LIBRARY_H

#include "base/clock.h"
#include "clock/account.h"
#include "clock/constants.h"
#include "clock/page.h"
#include "kernel/syscall.h"

#include <errno.h>
#include <signal.h>
#include <stddef.h>
#include <sys/param.h>

#define WRAPPER __attribute__((visibility("default")))
#define PER_THREAD _Thread_local __attribute__((tls_model("initial-exec")))

/* The function that a wrapper stands in front of. */
#define NEXT(name) NEXT_VERSION(name, NULL)
/* For one that glibc also has in an older form, which dlsym would find before 2.36. */
#define NEXT_VERSION(name, version)                                                                \
	({                                                                                         \
		static void *_Atomic next_;                                                        \
		if (!next_)                                                                        \
			next_ = library_find(#name, version);                                      \
		(__typeof__(&(name)))atomic_load(&next_);                                          \
	})
void *library_find(const char *name, const char *version);

extern struct clock_page *_Atomic page; /* NULL until library_attach has found it */
extern char page_path[64];

bool library_attach(void);

/* Other libraries' constructors may call a wrapper before this one's has run. */
static inline bool attached(void)
{
	return page || library_attach();
}

/* The calling thread's slot, or NULL when there is no room. Needs the lock. */
struct clock_task *library_self(void);
/* Its slot if it has one already. */
struct clock_task *library_known_self(void);
/* Brings the clock up to date; see account_update. */
int64_t library_update(int64_t due_ns);

/* Keeps the CPU time that the calling thread spends between the two off the clock. */
int64_t library_cost_starts(void);
void library_cost_ends(int64_t start_ns);

/* tasks.c */

void tasks_enter_process(pid_t child);

/* readings.c */

/* False for clocks of CPU time and of devices. */
static inline bool is_corrected(clockid_t clock)
{
	const unsigned others = 1U << CLOCK_PROCESS_CPUTIME_ID | 1U << CLOCK_THREAD_CPUTIME_ID |
				1U << (CLOCK_TAI - 1);

	return (unsigned)clock <= CLOCK_TAI && !(others >> clock & 1) && attached();
}

/* The corrected CLOCK_MONOTONIC. */
int64_t reading_now_ns(void);
int64_t reading_real_ns(void);
void readings_start(void);

/* cpu_time.c */

void cpu_time_start_thread(void);
/* The calling thread has used so much CPU time while it was held. */
void cpu_time_excuse(int64_t run_ns);
/* Reads any clock, and takes that time out of the thread's own and its process's. */
int cpu_time_read(clockid_t id, struct timespec *time, int (*read)(clockid_t, struct timespec *));

/* deadline.c */

#define FAR_NS (INT64_MAX / 4)

/* A timed wait, which the kernel times on the real clock, again and again if need be:
 *
 *	struct deadline deadline = deadline_after(span);
 *	do
 *		result = wait(deadline_arm(&deadline));
 *	while (deadline_goes_on(&deadline, result == TIMED_OUT));
 */
struct deadline {
	int64_t at_ns;   /* on the corrected clock */
	clockid_t clock; /* that the kernel's time is on, or -1 for a span */
	int64_t alarm_ns, poll_slack_ns;
	struct timespec armed;
	bool is_polling, holds_ticks;
	bool is_outside; /* what it waits for may be another program, which load slows too */
};

bool time_is_valid(const struct timespec *time);
/* Times beyond FAR_NS become that. */
int64_t time_ns(const struct timespec *time);
struct deadline deadline_after(int64_t span_ns);
struct deadline deadline_at(clockid_t clock, const struct timespec *time);
/* What to give the kernel: a time or a span, as the deadline was made. */
struct timespec *deadline_arm(struct deadline *deadline);
/* Whether to wait again. It leaves errno alone. */
bool deadline_goes_on(struct deadline *deadline, bool timed_out);
struct timespec deadline_left(const struct deadline *deadline);

/* timers.c */

extern _Atomic int64_t timers_due_ns; /* this process's next timer, or FAR_NS */
void timers_fire(int64_t now_ns);
void timers_after_fork(void);
/* Leaves a pending alarm to the kernel, which keeps it across exec. */
void timers_before_exec(void);

/* pacing.c */

#define PACE_SIGNAL SIGURG /* ignored by default, so one that outlives an exec is harmless */

void pacing_start_thread(void);
void pacing_end_thread(void);
/* Keeps ticks from a call that they would interrupt. Returns what pacing_go_on needs. */
bool pacing_pause(void);
void pacing_go_on(bool paused);

/* inspect.c */

/* Names this program in the page if it has another way to read the time. */
void inspect_program(const char *path);

#endif
