/* POSIX timers, setitimer and alarm. See clock/timers.h. */
#include "clock/preload/library.h"

#include "clock/timers.h"

#include <stdlib.h>
#include <unistd.h>

#define NEXT_TIMER(name) NEXT_VERSION(name, TIMER_VERSION)
/* They got a second version on moving from librt to libc. */
#define WRAP_TIMER(name, ...)                                                                      \
	WRAPPER int versioned_old_##name(__VA_ARGS__) __attribute__((alias("versioned_" #name)));  \
	__asm__(".symver versioned_old_" #name ", " #name "@" TIMER_VERSION);                      \
	WRAP_VERSION(name, "GLIBC_2.34", __VA_ARGS__)
#define ALARM ((struct clock_timer){.is_alarm = true, .clock = CLOCK_MONOTONIC, .signal = SIGALRM})

/* The first three need the timers' lock. */

static struct clock_timer *find(struct clock_timer name)
{
	pid_t process = (pid_t)KERNEL(getpid);

	for (struct clock_timer *timer = page->timers; timer < page->timers + page->timer_count;
	     timer++)
		if (timer->process == process && timer->is_alarm == name.is_alarm &&
		    timer->id == name.id)
			return timer;
	return NULL;
}

static struct clock_timer *add(struct clock_timer timer)
{
	if (page->timer_count == CLOCK_TIMER_LIMIT) {
		page->totals.spoilt = true;
		return NULL;
	}
	timer.process = (pid_t)KERNEL(getpid);
	page->timers[page->timer_count] = timer;
	return &page->timers[page->timer_count++];
}

static void forget(struct clock_timer *timer)
{
	if (timer)
		*timer = page->timers[--page->timer_count];
	timers_find_next(page);
}

/* Gives a copy of a timer, which for an alarm is made if need be. False if it is not kept here. */
static bool look_up(struct clock_timer *name)
{
	struct lock lock = lock_timers(page);
	const struct clock_timer *timer = find(*name);

	timer = timer || !name->is_alarm ? timer : add(*name);
	if (timer)
		*name = *timer;
	lock_release(lock);
	return timer;
}

static struct itimerspec setting_of(int64_t left_ns, int64_t period_ns)
{
	return (struct itimerspec){timespec_of(period_ns), timespec_of(left_ns)};
}

static struct itimerspec left_of(const struct clock_timer *timer, int64_t now_ns)
{
	return setting_of(timer->due_ns ? MAX(timer->due_ns - now_ns, 1) : 0, timer->period_ns);
}

/* Returns the setting that it had. */
static struct itimerspec store(struct clock_timer name, int64_t left_ns, int64_t period_ns)
{
	int64_t now_ns = reading_now_ns();
	struct lock lock = lock_timers(page);
	struct clock_timer *timer = find(name);
	struct itimerspec old = {0};

	if (timer) {
		old = left_of(timer, now_ns);
		timer->due_ns = left_ns ? MAX(MIN(now_ns + left_ns, FAR_NS - 1), 1) : 0;
		timer->period_ns = period_ns;
		timer->overrun = 0;
		timer->in_kernel = name.in_kernel;
		timer->offset_ns = page->offset_ns;
		timers_find_next(page);
	}
	lock_release(lock);
	if (left_ns < 0)
		library_update(FAR_NS);
	if (left_ns && clock_departs(page))
		account_wake_keeper(page);
	return old;
}

/* Without lull nobody would fire it, and on the real clock nobody has to. */
static bool is_for_kernel(const struct clock_timer *timer)
{
	return timer->in_kernel || page->has_ended || !clock_departs(page);
}

WRAP_TIMER(timer_create, clockid_t clock, struct sigevent *event, timer_t *id)
{
	int result = NEXT_TIMER(timer_create)(clock, event, id);
	int notify = event ? event->sigev_notify : SIGEV_SIGNAL;

	if (result < 0 || !is_corrected(clock))
		return result;
	/* Only the C library knows what its own thread expects with the signal. */
	struct clock_timer timer = {.id = *id, .clock = clock, .in_kernel = notify == SIGEV_THREAD};
	struct lock lock = lock_timers(page);

	timer.signal = !event ? SIGALRM : notify == SIGEV_NONE ? 0 : event->sigev_signo;
	timer.value = event ? event->sigev_value : (union sigval){.sival_ptr = *id};
	timer.thread = notify == SIGEV_THREAD_ID ? event->_sigev_un._tid : 0;
	page->uncovered |= timer.in_kernel ? UNCOVERED_THREAD_TIMER : 0;
	forget(find(timer));
	add(timer);
	lock_release(lock);
	return 0;
}

WRAP_TIMER(timer_delete, timer_t id)
{
	if (attached()) {
		struct lock lock = lock_timers(page);

		forget(find((struct clock_timer){.id = id}));
		lock_release(lock);
		events_set_timer((uintptr_t)id, &(int64_t){0}, &(int64_t){0});
	}
	return NEXT_TIMER(timer_delete)(id);
}

WRAP_TIMER(timer_settime, timer_t id, int flags, const struct itimerspec *new,
	   struct itimerspec *old)
{
	struct clock_timer timer = {.id = id};

	if (!new || !time_is_valid(&new->it_value) || !time_is_valid(&new->it_interval) ||
	    !look_up(&timer))
		return NEXT_TIMER(timer_settime)(id, flags, new, old);
	int64_t left_ns = time_ns(&new->it_value), period_ns = time_ns(&new->it_interval);
	bool was_in_kernel = timer.in_kernel;

	if (left_ns && flags & TIMER_ABSTIME)
		left_ns = left_ns - page->bases_ns[timer.clock] - events_shown_ns(reading_now_ns())
				  ?: -1;
	if (left_ns >= 0)
		events_set_timer((uintptr_t)id, &left_ns, &period_ns);
	if (!clock_departs(page))
		return NEXT_TIMER(timer_settime)(id, flags, new, old);
	timer.in_kernel = is_for_kernel(&timer);
	struct itimerspec before = store(timer, left_ns, period_ns);
	struct itimerspec real = setting_of(left_ns < 0 ? 1 : left_ns, period_ns);
	int result = timer.in_kernel ? NEXT_TIMER(timer_settime)(id, 0, &real, old) : 0;

	if (old && !was_in_kernel)
		*old = before;
	return result;
}

/* A reading fires what is due. */
static bool is_kept(struct clock_timer *timer, int64_t *now_ns)
{
	if (!departs())
		return false;
	*now_ns = reading_now_ns();
	return look_up(timer) && !timer->in_kernel;
}

WRAP_TIMER(timer_gettime, timer_t id, struct itimerspec *setting)
{
	struct clock_timer timer = {.id = id};
	int result = NEXT_TIMER(timer_gettime)(id, setting);
	int64_t now_ns;

	if (result == 0 && is_kept(&timer, &now_ns))
		*setting = left_of(&timer, now_ns);
	return result;
}

WRAP_TIMER(timer_getoverrun, timer_t id)
{
	struct clock_timer timer = {.id = id};

	return departs() && look_up(&timer) && !timer.in_kernel ? timer.overrun
								: NEXT_TIMER(timer_getoverrun)(id);
}

static struct timeval rounded_up(struct timespec time)
{
	struct timespec up = timespec_of(time_ns(&time) + NS_PER_US - 1);

	return (struct timeval){up.tv_sec, up.tv_nsec / NS_PER_US};
}

static struct itimerval in_microseconds(struct itimerspec setting)
{
	return (struct itimerval){rounded_up(setting.it_interval), rounded_up(setting.it_value)};
}

static struct itimerval set_alarm(int64_t left_ns, int64_t period_ns, bool in_kernel)
{
	struct clock_timer timer = ALARM;
	struct itimerval real = in_microseconds(setting_of(left_ns, period_ns)), old = {0};
	bool is_kept_here = look_up(&timer);

	timer.in_kernel = in_kernel || !is_kept_here;
	KERNEL(setitimer, ITIMER_REAL, timer.in_kernel ? &real : &(struct itimerval){0}, &old);
	struct itimerspec before = store(timer, left_ns, period_ns);

	return timeval_ns(old.it_value) ? old : in_microseconds(before);
}

static bool is_valid(struct timeval time)
{
	return time.tv_sec >= 0 && time.tv_sec < FAR_NS / NS_PER_S && time.tv_usec >= 0 &&
	       time.tv_usec < NS_PER_S / NS_PER_US;
}

WRAPPER int setitimer(__itimer_which_t which, const struct itimerval *new, struct itimerval *old)
{
	struct itimerval setting = new ? *new : (struct itimerval){0};

	if (which != ITIMER_REAL || !attached() || !is_valid(setting.it_value) ||
	    !is_valid(setting.it_interval))
		return NEXT(setitimer)(which, new, old);
	int64_t left_ns = timeval_ns(setting.it_value);
	int64_t period_ns = left_ns ? timeval_ns(setting.it_interval) : 0;

	events_set_timer(UINTPTR_MAX, &left_ns, &period_ns);
	if (!clock_departs(page))
		return NEXT(setitimer)(which, new, old);
	/* The keeper could not wake as soon as the kernel fires one that is this short. */
	setting = set_alarm(left_ns, period_ns,
			    page->has_ended || (left_ns && !period_ns && left_ns < CLOCK_WAKE_NS));
	if (old)
		*old = setting;
	return 0;
}

WRAPPER int getitimer(__itimer_which_t which, struct itimerval *setting)
{
	struct clock_timer timer = ALARM;
	int result = NEXT(getitimer)(which, setting);
	int64_t now_ns;

	if (result == 0 && which == ITIMER_REAL && is_kept(&timer, &now_ns) && timer.due_ns)
		*setting = in_microseconds(left_of(&timer, now_ns));
	return result;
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

	if (setitimer(ITIMER_REAL, &(struct itimerval){{0, period_us}, {0, us}}, &old) < 0)
		return (useconds_t)-1;
	return (useconds_t)(timeval_ns(old.it_value) / NS_PER_US);
}

/* While exec is under way, the process's POSIX timers are nobody's to fire. Returns whether it has
 * an alarm pending here. */
static bool hand_over(bool is_over, bool forgets)
{
	pid_t process = (pid_t)KERNEL(getpid);
	struct lock lock = lock_timers(page);
	bool has_alarm = false;

	for (struct clock_timer *timer = page->timers + page->timer_count;
	     timer-- > page->timers;) {
		if (timer->process != process)
			continue;
		has_alarm |= timer->is_alarm && timer->due_ns && !timer->in_kernel;
		if (forgets)
			forget(timer);
		else if (!timer->is_alarm)
			timer->signal = is_over ? -abs(timer->signal) : abs(timer->signal);
	}
	lock_release(lock);
	return has_alarm;
}

void signal_timers_before_exec(void)
{
	struct clock_timer timer = ALARM;

	if (!page->timer_count || !hand_over(true, false))
		return;
	int64_t now_ns = reading_now_ns();

	if (look_up(&timer) && timer.due_ns)
		set_alarm(MAX(timer.due_ns - now_ns, 1), timer.period_ns, true);
}

void signal_timers_after_exec(bool has_failed)
{
	struct itimerval left = {0};

	if (page->timer_count)
		hand_over(false, !has_failed);
	if (!clock_departs(page) || page->has_ended)
		return;
	KERNEL(setitimer, ITIMER_REAL, &(struct itimerval){0}, &left);
	if (timeval_ns(left.it_value))
		set_alarm(timeval_ns(left.it_value), timeval_ns(left.it_interval), false);
}
