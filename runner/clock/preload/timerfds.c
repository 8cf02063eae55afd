/* timerfds. They stay the kernel's, and so behave as ever across fork, exec and dup. One that this
 * process has set is moved, whenever the process is about to look, to where the clock has it by
 * then. Once anybody else has changed it, it is left to run in real time. */
#include "clock/preload/library.h"

#include "base/mem.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/timerfd.h>

/* Guarded by the timers' lock. */
static struct timerfd {
	int fd;
	clockid_t clock;
	int64_t due_ns, period_ns; /* the first expiry that has not been read */
	int64_t offset_ns;         /* the clock's, when the kernel's timer was last set */
} timers[256];
static _Atomic size_t timer_count;

bool timerfds_exist(void)
{
	return timer_count;
}

static struct timerfd *find(int fd)
{
	for (size_t i = 0; i < timer_count; i++)
		if (timers[i].fd == fd)
			return &timers[i];
	return NULL;
}

static void forget(struct timerfd *timer)
{
	*timer = timers[--timer_count];
}

static bool is_readable(int fd, int64_t within_ns)
{
	struct timespec span = timespec_of(within_ns);
	struct pollfd readable = {fd, POLLIN, 0};

	return KERNEL(ppoll, &readable, 1, &span) > 0;
}

/* The kernel counts the expiries that lie in the past, a moment after it is asked to. */
static void arm(struct timerfd *timer, int64_t now_ns)
{
	timer->offset_ns = page->offset_ns;
	int64_t real_ns = timer->due_ns + timer->offset_ns;

	if (timer->due_ns <= now_ns)
		real_ns = MIN(real_ns, reading_real_ns());
	struct itimerspec setting = {timespec_of(timer->period_ns),
				     timespec_of(MAX(real_ns + reading_base_ns(timer->clock), 1))};

	KERNEL(timerfd_settime, timer->fd, TFD_TIMER_ABSTIME, &setting);
	if (timer->due_ns <= now_ns)
		is_readable(timer->fd, CLOCK_TICK_NS);
}

/* Whether the kernel's timer is still the one that was set. It also takes note of expiries that
 * were read in a way that no wrapper saw. A process that shares it may have moved it already. */
static bool agrees(struct timerfd *timer, bool *readable)
{
	int64_t before_ns = reading_real_ns() - CLOCK_WAKE_NS;
	int64_t low_ns = MIN(timer->offset_ns, page->offset_ns);
	int64_t high_ns = MAX(timer->offset_ns, page->offset_ns);
	struct itimerspec left = {0};

	if (KERNEL(timerfd_gettime, timer->fd, &left) < 0 ||
	    time_ns(&left.it_interval) != timer->period_ns)
		return false;
	int64_t left_ns = time_ns(&left.it_value);

	*readable = is_readable(timer->fd, 0);
	int64_t after_ns = reading_real_ns() + CLOCK_WAKE_NS, due_ns = timer->due_ns;

	/* It may be about to become readable. */
	if (!*readable && !left_ns && before_ns < due_ns + high_ns && after_ns > due_ns + low_ns)
		*readable = is_readable(timer->fd, CLOCK_WAKE_NS);
	if (*readable)
		return after_ns >= due_ns + low_ns;
	int64_t passed_ns = before_ns + CLOCK_WAKE_NS + left_ns - timer->offset_ns - due_ns;

	if (timer->period_ns && passed_ns > 0)
		timer->due_ns +=
			(passed_ns + timer->period_ns / 2) / timer->period_ns * timer->period_ns;
	return left_ns && after_ns + left_ns >= timer->due_ns + low_ns &&
	       before_ns + left_ns <= timer->due_ns + high_ns;
}

bool timerfds_settle(int64_t *next_ns)
{
	bool was_early = false;

	*next_ns = FAR_NS;
	if (!timer_count)
		return false;
	int64_t now_ns = reading_now_ns();
	struct lock lock = lock_timers(page);

	for (struct timerfd *timer = timers + timer_count; timer-- > timers;) {
		bool readable = false;

		if (!agrees(timer, &readable)) {
			forget(timer);
			continue;
		}
		bool is_due = timer->due_ns <= now_ns;

		was_early |= readable && !is_due;
		if (is_due ? !readable : readable || timer->offset_ns != page->offset_ns)
			arm(timer, now_ns);
		if (!is_due)
			*next_ns = MIN(*next_ns, timer->due_ns);
	}
	lock_release(lock);
	return was_early;
}

/* Returns false while it has not expired. */
static bool take_expiries(int fd, uint64_t *expiries, bool *is_known)
{
	int64_t next_ns;

	timerfds_settle(&next_ns);
	int64_t now_ns = reading_now_ns();
	struct lock lock = lock_timers(page);
	struct timerfd *timer = find(fd);
	bool is_due = timer && timer->due_ns <= now_ns;

	if (is_due && timer->period_ns) {
		*expiries = 1 + (now_ns - timer->due_ns) / timer->period_ns;
		timer->due_ns += (int64_t)*expiries * timer->period_ns;
		arm(timer, now_ns);
	}
	/* One that expires once is read from the kernel. */
	*is_known = timer && (!is_due || timer->period_ns);
	lock_release(lock);
	return is_due;
}

/* Which signal interrupted a wait is not known, so all the program's handlers have to agree. The
 * kernel's struct starts with the handler and its flags. */
static bool handlers_restart(void)
{
	for (int number = 1; number < NSIG; number++) {
		uintptr_t action[4] = {0};

		KERNEL(rt_sigaction, number, NULL, action, sizeof(uint64_t));
		if (action[0] > (uintptr_t)SIG_IGN && !(action[1] & SA_RESTART))
			return false;
	}
	return true;
}

bool timerfds_read(int fd, void *bytes, size_t room, ssize_t *result)
{
	uint64_t expiries = 0;
	bool is_known = room >= sizeof(expiries) && find(fd);
	int before = errno;

	while (is_known && !take_expiries(fd, &expiries, &is_known) && is_known) {
		if (KERNEL(fcntl, fd, F_GETFL) & O_NONBLOCK) {
			errno = EAGAIN;
			*result = -1;
			return true;
		}
		if (sleeps_poll_one(fd, POLLIN, NULL) < 0 && !handlers_restart()) {
			*result = -1;
			return true;
		}
	}
	errno = before;
	for (size_t i = 0; is_known && i < sizeof(expiries); i++)
		((char *)bytes)[i] = ((const char *)&expiries)[i];
	*result = sizeof(expiries);
	return is_known;
}

static clockid_t clock_of(int fd)
{
	char text[256];

	proc_read(proc_path((pid_t)KERNEL(gettid), "/fdinfo/", fd).text, text, sizeof(text));
	const char *at = proc_after(text, "clockid:");

	return at ? (clockid_t)proc_take_number(&at, 10) : -1;
}

/* Other threads may be waiting for it, and a clock that skips must not pass its deadline. */
static void tell_waiters(int64_t due_ns)
{
	pid_t process = (pid_t)KERNEL(getpid);

	FOR_EACH_TASK (page, task)
		if (task->process == process && task->wait.alarm_ns && task->wait.knows_timers)
			task->wait.due_ns = MIN(task->wait.due_ns, due_ns);
}

WRAPPER int timerfd_settime(int fd, int flags, const struct itimerspec *new, struct itimerspec *old)
{
	int64_t start_ns = attached() ? library_cost_starts() : -1, next_ns;
	bool is_valid = new &&time_is_valid(&new->it_value) && time_is_valid(&new->it_interval);
	clockid_t clock = is_valid ? clock_of(fd) : -1;

	if (!is_corrected(clock))
		return NEXT(timerfd_settime)(fd, flags, new, old);
	if (old)
		timerfds_settle(&next_ns);
	library_cost_ends(start_ns);
	int64_t now_ns = reading_now_ns(), left_ns = time_ns(&new->it_value);
	struct timerfd timer = {fd, clock, .period_ns = time_ns(&new->it_interval)};

	if (left_ns && flags & TFD_TIMER_ABSTIME)
		left_ns = left_ns - page->bases_ns[clock] - events_shown_ns(now_ns) ?: -1;
	if (left_ns >= 0)
		events_set_timer((uintptr_t)fd, &left_ns, &timer.period_ns);
	if (!clock_departs(page))
		return NEXT(timerfd_settime)(fd, flags, new, old);
	/* The kernel checks the flags, and gives the old setting. */
	struct itimerspec stopped = {.it_interval = new->it_interval};
	struct lock lock = lock_timers(page);
	int result = NEXT(timerfd_settime)(fd, flags, &stopped, old);

	if (result == 0 && find(fd))
		forget(find(fd));
	if (result == 0 && left_ns) {
		timer.due_ns = MIN(now_ns + left_ns, FAR_NS);
		arm(&timer, now_ns);
		if (timer_count < COUNT_OF(timers))
			timers[timer_count++] = timer;
		tell_waiters(timer.due_ns);
	}
	lock_release(lock);
	return result;
}

WRAPPER int timerfd_gettime(int fd, struct itimerspec *setting)
{
	int64_t next_ns;

	timerfds_settle(&next_ns);
	return NEXT(timerfd_gettime)(fd, setting);
}
