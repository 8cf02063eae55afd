/* What the parts of the preloaded library share. It is built apart from lull, and embedded in it.
 *
 * The library stands in front of the C library's functions, and behind a test's own preloads. Each
 * wrapper passes its call straight on when the clock cannot be found. The library starts no thread,
 * keeps no descriptor, allocates nothing, and takes a signal only for pacing. */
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

/* Starts a wrapper whose prototype some glibc lacks, or has in another form. In C it is wrap_NAME.
 */
#define WRAP(type, name, ...)                                                                      \
	WRAPPER type wrap_##name(__VA_ARGS__) __asm__(#name);                                      \
	WRAPPER type wrap_##name(__VA_ARGS__)

/* Starts a wrapper that has glibc's version, as versioned_NAME in C. A sanitizer looks for some
 * functions by their version, and would pass over a wrapper with none. */
#define WRAP_VERSION(name, version, ...)                                                           \
	__asm__(".symver versioned_" #name ", " #name "@@" version);                               \
	WRAPPER int versioned_##name(__VA_ARGS__);                                                 \
	WRAPPER int versioned_##name(__VA_ARGS__)

#if defined(__x86_64__)
#define OLDEST_VERSION "GLIBC_2.2.5"
#define CONDITION_VERSION "GLIBC_2.3.2"
#define TIMER_VERSION "GLIBC_2.3.3"
#else
#define OLDEST_VERSION "GLIBC_2.17"
#define CONDITION_VERSION OLDEST_VERSION
#define TIMER_VERSION OLDEST_VERSION
#endif

/* All are looked up when the library starts. Later the loader's lock may be held by a thread that
 * waits for the caller. */
struct next {
	const char *name, *version;
	void *_Atomic function;
};

void *library_find(struct next *next);

#define NEXT_OF_TYPE(type, name, version)                                                          \
	({                                                                                         \
		static struct next next_ __attribute__((section("lull_next"), used,                \
							aligned(8))) = {name, version, NULL};      \
		void *function_ = atomic_load_explicit(&next_.function, memory_order_relaxed);     \
		(type)(function_ ? function_ : library_find(&next_));                              \
	})
/* The function that a wrapper stands in front of. */
#define NEXT(name) NEXT_VERSION(name, NULL)
#define NEXT_WRAPPED(name) NEXT_OF_TYPE(__typeof__(&wrap_##name), #name, NULL)
/* For one that glibc also has in an older form, which dlsym would find before 2.36. */
#define NEXT_VERSION(name, version) NEXT_OF_TYPE(__typeof__(&(name)), #name, version)

/* library.c */

extern struct clock_page *page; /* NULL until library_attach has found it */
extern char page_path[64];

bool library_attach(void);

/* Other libraries' constructors may call a wrapper before this one's has run. */
static inline bool attached(void)
{
	return page || library_attach();
}

/* Whether the clock can differ from the real one. If not, a wrapper only takes notes. */
static inline bool departs(void)
{
	return attached() && clock_departs(page);
}

/* The calling thread's slot, or NULL when it can have none. It must not hold the page's lock. */
struct clock_task *library_self(void);
/* In the child of a vfork, the slot of the thread that waits for it; else NULL. */
struct clock_task *library_vfork_parent(void);
/* Brings the clock up to date; see account_update. */
int64_t library_update(int64_t due_ns);

/* Keeps the CPU time that the calling thread spends between the two off the clock. */
int64_t library_cost_starts(void);
void library_cost_ends(int64_t start_ns);

/* tasks.c */

void tasks_enter_process(pid_t child);
/* The task, if any, sleeps until its new child has started a program. The keeper would see that,
 * but does not look while it knows of only one task. */
void tasks_note_spawn(struct clock_task *parent);
/* Says that the calling thread is about to exit, or its whole process. */
void tasks_end(bool whole_process);

/* readings.c */

/* False for clocks of CPU time and of devices. */
static inline bool is_corrected(clockid_t clock)
{
	const unsigned others = 1U << CLOCK_PROCESS_CPUTIME_ID | 1U << CLOCK_THREAD_CPUTIME_ID |
				1U << (CLOCK_TAI - 1);

	return (unsigned)clock <= CLOCK_TAI && !(others >> clock & 1) && attached();
}

/* The clock's CLOCK_MONOTONIC, without what a replay adds. Deadlines and timers are on this. */
int64_t reading_now_ns(void);
int64_t reading_real_ns(void);
/* One of the kernel's clocks less its CLOCK_MONOTONIC, now: somebody may have set it. */
int64_t reading_base_ns(clockid_t clock);
/* Tells an update that readings up to a little later may have used this offset. False if it is no
 * longer the clock's. */
bool reading_extend_lease(int64_t real_ns, int64_t offset_ns);
/* Reads any clock for the program, which calls from `caller`. */
int reading_take(clockid_t clock, struct timespec *time, const void *caller);
void readings_start(void);

/* events.c: recording and replaying. See clock/recording.h. */

/* Names the calling thread alike in every run: as a program's first, or as another's child. */
void events_start_program(const char *path);
uint32_t events_name_child(void);
void events_start_child(uint32_t name, bool is_fork);

/* The time to show to the program, for a reading now. */
int64_t events_read(int64_t now_ns, const void *caller);
/* The same without a reading, and the least that any later one is to show. */
int64_t events_shown_ns(int64_t now_ns);
void events_show(int64_t shown_ns);

/* A wait for a time. The first returns how long it is to last; `span` tells waits apart. */
struct wait_event {
	int64_t asked_ns, length_ns, least_ns, most_ns;
	bool takes_lock; /* when its time is up, so the test itself can make it late */
};
struct wait_event events_wait_begins(struct clock_task *self, int64_t asked_ns, bool is_span);
void events_wait_ran_out(struct clock_task *self, const struct wait_event *wait);

/* A timer is set to expire so soon, or with 0 stopped. A replay may change both times. */
void events_set_timer(uintptr_t id, int64_t *left_ns, int64_t *period_ns);

/* cpu_time.c */

void cpu_time_start_thread(void);
/* The calling thread has used so much CPU time while it was held. */
void cpu_time_excuse(int64_t run_ns);
/* Takes that time out of a reading, if it is of the thread's own CPU time or its process's. */
void cpu_time_correct(clockid_t id, struct timespec *time);

/* deadline.c */

/* A wait, which the kernel times on the real clock, again and again if need be:
 *
 *	struct deadline deadline = deadline_after(span);
 *	do
 *		result = wait(deadline_arm(&deadline));
 *	while (deadline_goes_on(&deadline, result == TIMED_OUT));
 */
struct deadline {
	int64_t at_ns;    /* on the clock; FAR_NS for none */
	int64_t shown_ns; /* the same as the program sees it */
	clockid_t clock;  /* that the kernel's time is on, or -1 for a span */
	int64_t timer_ns; /* an earlier time at which to wake, or FAR_NS */
	bool on_descriptors;
	bool is_slack;   /* the kernel lets this kind of wait overrun by up to 0.5% */
	bool is_polling; /* its time was up before it began */

	struct clock_task *self;
	struct wait_event event;
	int64_t began_ns, alarm_ns; /* real time */
	struct timespec armed;
	bool is_cut_short; /* this try is to end before the deadline */
	bool holds_ticks;
};

bool time_is_valid(const struct timespec *time);
/* Times far beyond FAR_NS are cut short. */
int64_t time_ns(const struct timespec *time);
/* NULL for no limit. */
struct deadline deadline_after(const struct timespec *span);
struct deadline deadline_at(clockid_t clock, const struct timespec *time);
/* What to give the kernel: a time or a span, as the deadline was made. NULL for no limit. */
struct timespec *deadline_arm(struct deadline *deadline);
/* Whether to wait again. It leaves errno alone. */
bool deadline_goes_on(struct deadline *deadline, bool timed_out);
struct timespec deadline_left(const struct deadline *deadline);

/* sleeps.c */

/* Waits for events on one descriptor, as poll does. */
int sleeps_poll_one(int fd, short events, const struct timespec *span);

/* signal_timers.c */

/* The kernel keeps an alarm across exec, and drops the other timers. */
void signal_timers_before_exec(void);
void signal_timers_after_exec(bool has_failed);

/* timerfds.c */

/* Moves this process's timerfds to where the clock now has them. Returns whether one had expired
 * too early, and gives the next deadline or FAR_NS. */
bool timerfds_settle(int64_t *next_ns);
bool timerfds_exist(void);
/* Reads from the descriptor if it is one of them, and returns whether it is. */
bool timerfds_read(int fd, void *bytes, size_t room, ssize_t *result);

/* files.c */

/* Corrects the times in a struct statx. */
void files_correct_statx(void *status);

/* pacing.c */

void pacing_start_thread(void);
void pacing_end_thread(void);
/* Leaves the team for a wait. Returns what pacing_go_on needs. */
bool pacing_pause(void);
void pacing_go_on(bool paused);
/* Only keeps ticks from a call that they would cut short. */
bool pacing_hold_ticks(void);
void pacing_release_ticks(bool held);

#define WITHOUT_TICKS(call)                                                                        \
	({                                                                                         \
		bool held_ = pacing_hold_ticks();                                                  \
		__auto_type result_ = (call);                                                      \
		pacing_release_ticks(held_);                                                       \
		result_;                                                                           \
	})

/* transfers.c */

/* Whether a signal can make this system call return with a part of its work done. */
bool call_is_transfer(long number);

/* inspect.c */

/* Names this program in the page if it has another way to read the time. */
void inspect_program(const char *path);

#endif
