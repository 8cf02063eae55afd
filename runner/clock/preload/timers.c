/* Timers that run beside the program: POSIX timers, timerfd, setitimer and alarm.
 *
 * Their deadlines are kept here, and the kernel's timer is set only when one is due, to expire at
 * once. A thread that starts with the first timer waits for that, unless a reading comes first. */
#include "clock/preload/library.h"

#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/timerfd.h>
#include <unistd.h>

#define NEXT_TIMER(name) NEXT_VERSION(name, "GLIBC_2.3.3")

enum {
	TIMER_LIMIT = 256
};

enum timer_kind {
	TIMER_NONE,
	TIMER_POSIX,
	TIMER_DESCRIPTOR,
	TIMER_ALARM,
};

struct timer {
	enum timer_kind kind;
	intptr_t id;
	clockid_t clock;
	int signal;
	int64_t due_ns, period_ns; /* 0 for never, and for once */
	int64_t untaken;           /* the expiries last given to the kernel */
};

/* Guarded by the page's lock. */
static struct timer timers[TIMER_LIMIT];
static size_t timer_count;
static _Atomic pid_t keeper_process;
static _Atomic uint32_t changes;

_Atomic int64_t timers_due_ns = FAR_NS;

static struct timer *find(enum timer_kind kind, intptr_t id)
{
	for (size_t i = 0; i < timer_count; i++)
		if (timers[i].kind == kind && timers[i].id == id)
			return &timers[i];
	return NULL;
}

/* Forgets any timer of that name, and with a clock that is corrected keeps a new one. */
static void renew(enum timer_kind kind, intptr_t id, clockid_t clock, int signal)
{
	uint64_t mask = account_lock(page);
	struct timer *timer = find(kind, id);

	if (timer)
		*timer = timers[--timer_count];
	if (is_corrected(clock) && timer_count == TIMER_LIMIT)
		page->totals.spoilt = true;
	else if (is_corrected(clock))
		timers[timer_count++] = (struct timer){kind, id, clock, .signal = signal};
	account_unlock(page, mask);
}

static bool is_untaken(const struct timer *timer)
{
	struct pollfd readable = {(int)timer->id, POLLIN, 0};
	uint64_t pending = 0;
	uintptr_t action[4] = {0};

	if (timer->kind == TIMER_DESCRIPTOR)
		return KERNEL(ppoll, &readable, 1, &(struct timespec){0}) > 0;
	KERNEL(rt_sigpending, &pending, sizeof(pending));
	KERNEL(rt_sigaction, timer->signal, NULL, action, sizeof(pending));
	return timer->signal &&
	       (pending >> (timer->signal - 1) & 1 || action[0] == (uintptr_t)SIG_IGN);
}

/* To have the kernel count several expiries, its timer gets that many long periods in the past.
 * Returns whether the timer still exists. */
static bool expire(const struct timer *timer, int64_t expiries)
{
	int64_t real_ns = kernel_clock_ns(timer->clock);
	int64_t period_ns = expiries > 1 ? real_ns / expiries : 0;
	struct itimerspec past = {timespec_of(period_ns),
				  timespec_of(real_ns - (expiries - 1) * period_ns - 1)};

	if (timer->kind == TIMER_DESCRIPTOR)
		return KERNEL(timerfd_settime, timer->id, TFD_TIMER_ABSTIME, &past) == 0;
	if (timer->kind == TIMER_POSIX) /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
		return NEXT_TIMER(timer_settime)((timer_t)timer->id, TIMER_ABSTIME, &past, NULL) ==
		       0;
	return KERNEL(kill, KERNEL(getpid), SIGALRM) == 0;
}

static void find_next_due(void)
{
	int64_t due_ns = FAR_NS;

	for (size_t i = 0; i < timer_count; i++)
		if (timers[i].due_ns)
			due_ns = MIN(due_ns, timers[i].due_ns);
	timers_due_ns = due_ns;
}

void timers_fire(int64_t now_ns)
{
	int before = errno;
	uint64_t mask = account_lock(page);

	for (struct timer *timer = timers; timer < timers + timer_count; timer++) {
		if (!timer->due_ns || timer->due_ns > now_ns)
			continue;
		int64_t expiries =
			timer->period_ns ? 1 + (now_ns - timer->due_ns) / timer->period_ns : 1;

		timer->untaken =
			expiries + (timer->untaken && is_untaken(timer) ? timer->untaken : 0);
		timer->due_ns = expire(timer, timer->untaken) && timer->period_ns
					? timer->due_ns + expiries * timer->period_ns
					: 0;
	}
	find_next_due();
	account_unlock(page, mask);
	errno = before;
}

static void *keep_timers(void *unused)
{
	KERNEL(prctl, PR_SET_TIMERSLACK, 1);
	for (;;) {
		uint32_t seen = changes;
		struct deadline deadline = {.at_ns = timers_due_ns, .clock = -1};

		while (deadline_goes_on(&deadline, KERNEL(futex, &changes, FUTEX_WAIT_PRIVATE, seen,
							  deadline_arm(&deadline)) == -ETIMEDOUT))
			;
		reading_now_ns();
	}
	return unused;
}

/* The keeper takes none of the program's signals. */
static void start_keeper(void)
{
	pid_t process = (pid_t)KERNEL(getpid);
	sigset_t all, before;
	pthread_t keeper;

	if (atomic_exchange(&keeper_process, process) == process)
		return;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	if (pthread_create(&keeper, NULL, keep_timers, NULL) != 0)
		page->totals.spoilt = true;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/* Gives the old setting and takes the new one; either may be NULL. Returns false for a timer that
 * is not kept here. */
static bool exchange(enum timer_kind kind, intptr_t id, bool absolute, const struct itimerspec *new,
		     struct itimerspec *old)
{
	if (!attached() ||
	    (new && !(time_is_valid(&new->it_value) && time_is_valid(&new->it_interval))))
		return false;
	int64_t value_ns = new ? time_ns(&new->it_value) : 0;
	int64_t period_ns = new ? time_ns(&new->it_interval) : 0;
	uint64_t mask = account_lock(page);
	bool kept = find(kind, id);

	account_unlock(page, mask);
	if (kept && value_ns)
		start_keeper();
	int64_t now_ns = reading_now_ns();

	mask = account_lock(page);
	struct timer *timer = find(kind, id);

	if (timer && old)
		*old = (struct itimerspec){
			timespec_of(timer->period_ns),
			timespec_of(timer->due_ns ? MAX(timer->due_ns - now_ns, 1) : 0)};
	if (timer && new) {
		int64_t origin_ns = absolute ? -page->bases_ns[timer->clock] : now_ns;

		timer->due_ns = value_ns ? MAX(origin_ns + value_ns, 1) : 0;
		timer->period_ns = period_ns;
		timer->untaken = 0;
		page->totals.was_read = true;
		find_next_due();
		changes++;
	}
	account_unlock(page, mask);
	if (timer && new)
		KERNEL(futex, &changes, FUTEX_WAKE_PRIVATE, 1);
	return timer;
}

static const struct itimerspec never;

WRAPPER int timer_create(clockid_t clock, struct sigevent *event, timer_t *timer)
{
	int result = NEXT_TIMER(timer_create)(clock, event, timer);
	bool signals =
		event && event->sigev_notify != SIGEV_NONE && event->sigev_notify != SIGEV_THREAD;

	if (result == 0 && attached())
		renew(TIMER_POSIX, (intptr_t)*timer, clock,
		      signals ? event->sigev_signo
		      : event ? 0
			      : SIGALRM);
	return result;
}

WRAPPER int timer_delete(timer_t timer)
{
	if (attached())
		renew(TIMER_POSIX, (intptr_t)timer, -1, 0);
	return NEXT_TIMER(timer_delete)(timer);
}

/* Setting a timer also withdraws its earlier expiries, so the kernel's is stopped first. */
WRAPPER int timer_settime(timer_t timer, int flags, const struct itimerspec *new,
			  struct itimerspec *old)
{
	if (new &&exchange(TIMER_POSIX, (intptr_t)timer, false, NULL, NULL) &&
	    NEXT_TIMER(timer_settime)(timer, 0, &never, NULL) == 0 &&
	    exchange(TIMER_POSIX, (intptr_t)timer, flags & TIMER_ABSTIME, new, old))
		return 0;
	return NEXT_TIMER(timer_settime)(timer, flags, new, old);
}

WRAPPER int timer_gettime(timer_t timer, struct itimerspec *setting)
{
	return exchange(TIMER_POSIX, (intptr_t)timer, false, NULL, setting)
		       ? 0
		       : NEXT_TIMER(timer_gettime)(timer, setting);
}

WRAPPER int timerfd_create(int clock, int flags)
{
	int fd = NEXT(timerfd_create)(clock, flags);

	if (fd >= 0 && attached())
		renew(TIMER_DESCRIPTOR, fd, clock, 0);
	return fd;
}

WRAPPER int timerfd_settime(int fd, int flags, const struct itimerspec *new, struct itimerspec *old)
{
	if (new &&exchange(TIMER_DESCRIPTOR, fd, false, NULL, NULL) &&
	    KERNEL(timerfd_settime, fd, 0, &never) == 0 &&
	    exchange(TIMER_DESCRIPTOR, fd, flags & TFD_TIMER_ABSTIME, new, old))
		return 0;
	return NEXT(timerfd_settime)(fd, flags, new, old);
}

WRAPPER int timerfd_gettime(int fd, struct itimerspec *setting)
{
	int result = NEXT(timerfd_gettime)(fd, setting);

	if (result == 0)
		exchange(TIMER_DESCRIPTOR, fd, false, NULL, setting);
	return result;
}

static struct timeval rounded_up(struct timespec time)
{
	struct timespec up = timespec_of(time_ns(&time) + NS_PER_US - 1);

	return (struct timeval){up.tv_sec, up.tv_nsec / NS_PER_US};
}

static bool exchange_alarm(const struct itimerval *new, struct itimerval *old)
{
	struct itimerspec setting, before;

	if (!attached())
		return false;
	if (!exchange(TIMER_ALARM, 0, false, NULL, NULL)) {
		/* One that was set before exec is the kernel's until it is set again. */
		if (!new)
			return false;
		KERNEL(setitimer, ITIMER_REAL, &(struct itimerval){0}, old);
		renew(TIMER_ALARM, 0, CLOCK_MONOTONIC, SIGALRM);
		old = NULL;
	}
	if (new) {
		TIMEVAL_TO_TIMESPEC(&new->it_interval, &setting.it_interval);
		TIMEVAL_TO_TIMESPEC(&new->it_value, &setting.it_value);
	}
	if (!exchange(TIMER_ALARM, 0, false, new ? &setting : NULL, &before))
		return false;
	if (old)
		*old = (struct itimerval){rounded_up(before.it_interval),
					  rounded_up(before.it_value)};
	return true;
}

WRAPPER int setitimer(__itimer_which_t which, const struct itimerval *new, struct itimerval *old)
{
	return which == ITIMER_REAL && exchange_alarm(new, old) ? 0
								: NEXT(setitimer)(which, new, old);
}

WRAPPER int getitimer(__itimer_which_t which, struct itimerval *setting)
{
	return which == ITIMER_REAL && exchange_alarm(NULL, setting)
		       ? 0
		       : NEXT(getitimer)(which, setting);
}

WRAPPER unsigned alarm(unsigned seconds)
{
	struct itimerval old = {0};

	setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_sec = seconds}, &old);
	int64_t left_ns = timeval_ns(old.it_value);

	return left_ns ? (unsigned)MAX((left_ns + NS_PER_S / 2) / NS_PER_S, 1) : 0;
}

WRAPPER useconds_t ualarm(useconds_t us, useconds_t period_us)
{
	struct itimerval old = {0};

	setitimer(ITIMER_REAL, &(struct itimerval){{0, period_us}, {0, us}}, &old);
	return (useconds_t)(timeval_ns(old.it_value) / NS_PER_US);
}

/* A descriptor's timer stays the parent's to fire. */
void timers_after_fork(void)
{
	size_t kept = 0;

	for (size_t i = 0; i < timer_count; i++)
		if (timers[i].kind == TIMER_DESCRIPTOR)
			timers[kept++] = (struct timer){TIMER_DESCRIPTOR, timers[i].id,
							.clock = timers[i].clock};
	timer_count = kept;
	timers_due_ns = FAR_NS;
}

void timers_before_exec(void)
{
	struct itimerval left;

	if (keeper_process == KERNEL(getpid) && exchange_alarm(&(struct itimerval){0}, &left))
		KERNEL(setitimer, ITIMER_REAL, &left);
}
