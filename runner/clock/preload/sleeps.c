/* Sleeps, and waits for descriptors and signals. */
#include "clock/preload/library.h"

#include <limits.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <threads.h>
#include <unistd.h>

/* glibc's own two, of which one cancels threads. */
#define RESERVED_SIGNALS (UINT64_C(3) << 31)

/* One try at a wait. It returns 0 when its time ran out, and otherwise as poll does. */
typedef int try_function(void *call, const struct timespec *span, const sigset_t *mask);

/* Whether the try has to be made again, because a timerfd ended it before its time. */
static bool woke_early(struct deadline *deadline, int result)
{
	int64_t next_ns;

	if (result <= 0 || !deadline->on_descriptors || !timerfds_exist())
		return false;
	if (reading_real_ns() >= deadline->alarm_ns)
		library_update(MIN(deadline->timer_ns, deadline->at_ns) + CLOCK_WAKE_NS);
	return timerfds_settle(&next_ns);
}

/* A handler that ran between two tries would interrupt neither, so signals get in only during one.
 */
static int wait_in_tries(struct deadline *deadline, try_function *try, void *call,
			 const sigset_t *mask)
{
	uint64_t all = ~RESERVED_SIGNALS;
	bool may_repeat = clock_departs(page) && !deadline->is_polling;
	sigset_t before = {0}, during;
	int result;

	deadline->is_slack = true;
	if (may_repeat) {
		KERNEL(rt_sigprocmask, SIG_BLOCK, &all, &before, sizeof(all));
		during = mask ? *mask : before;
		if (page->settings.paced)
			sigaddset(&during, PACE_SIGNAL);
		mask = &during;
	}
	bool holds_ticks = deadline->holds_ticks;

	deadline->holds_ticks = false;
	do {
		if (deadline->on_descriptors)
			timerfds_settle(&deadline->timer_ns);
		result = try(call, deadline_arm(deadline), mask);
	} while (woke_early(deadline, result) || deadline_goes_on(deadline, result == 0));
	int cause = errno;

	if (may_repeat)
		KERNEL(rt_sigprocmask, SIG_SETMASK, &before, NULL, sizeof(all));
	pacing_go_on(holds_ticks);
	errno = cause;
	return result;
}

/* Whether a wait can go straight to the kernel. */
static bool is_plain(const struct timespec *span)
{
	if (span && !time_is_valid(span))
		return true;
	if (span && !page->has_polled)
		page->has_polled = true;
	if (span && time_ns(span))
		return false;
	return !attached() || !(timerfds_exist() || (!span && page->settings.paced));
}

struct poll_call {
	struct pollfd *fds;
	nfds_t count;
};

static int try_poll(void *argument, const struct timespec *span, const sigset_t *mask)
{
	const struct poll_call *call = argument;

	return NEXT(ppoll)(call->fds, call->count, span, mask);
}

WRAPPER int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time,
			    struct timespec *left)
{
	bool can_sleep = clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC ||
			 clock == CLOCK_BOOTTIME || clock == CLOCK_TAI;

	if (!can_sleep || !time_is_valid(time) || !time_ns(time))
		return NEXT(clock_nanosleep)(clock, flags, time, left);
	struct deadline deadline =
		flags & TIMER_ABSTIME ? deadline_at(clock, time) : deadline_after(time);
	int before = errno, result;

	if (!clock_departs(page)) {
		deadline_arm(&deadline);
		result = NEXT(clock_nanosleep)(clock, flags, time, left);
		deadline_goes_on(&deadline, result == 0);
		return result;
	}
	deadline.clock = -1;
	result = wait_in_tries(&deadline, try_poll, &(struct poll_call){0}, NULL) < 0 ? errno : 0;
	if (result == EINTR && left && !(flags & TIMER_ABSTIME))
		*left = deadline_left(&deadline);
	errno = before;
	return result;
}

WRAPPER int nanosleep(const struct timespec *span, struct timespec *left)
{
	int result = clock_nanosleep(CLOCK_REALTIME, 0, span, left);

	if (result)
		errno = result;
	return result ? -1 : 0;
}

WRAPPER int usleep(useconds_t us)
{
	struct timespec span = timespec_of(us * NS_PER_US);

	return nanosleep(&span, NULL);
}

WRAPPER unsigned sleep(unsigned seconds)
{
	struct timespec span = {.tv_sec = seconds};

	return nanosleep(&span, &span) < 0 ? (unsigned)span.tv_sec : 0;
}

WRAPPER int thrd_sleep(const struct timespec *span, struct timespec *left)
{
	int result = clock_nanosleep(CLOCK_REALTIME, 0, span, left);

	return !result ? 0 : result == EINTR ? -1 : -2;
}

static int wait_for_descriptors(const struct timespec *span, bool has_any, try_function *try,
				void *call, const sigset_t *mask)
{
	struct deadline deadline = deadline_after(span);

	deadline.on_descriptors = has_any;
	return wait_in_tries(&deadline, try, call, mask);
}

static const struct timespec *span_of_ms(int ms, struct timespec *room)
{
	*room = timespec_of(ms * NS_PER_MS);
	return ms < 0 ? NULL : room;
}

WRAPPER int ppoll(struct pollfd *fds, nfds_t count, const struct timespec *span,
		  const sigset_t *mask)
{
	if (is_plain(span))
		return NEXT(ppoll)(fds, count, span, mask);
	return wait_for_descriptors(span, count, try_poll, &(struct poll_call){fds, count}, mask);
}

WRAPPER int poll(struct pollfd *fds, nfds_t count, int ms)
{
	const struct timespec *span = span_of_ms(ms, &(struct timespec){0});

	return is_plain(span) ? NEXT(poll)(fds, count, ms) : ppoll(fds, count, span, NULL);
}

int sleeps_poll_one(int fd, short events, const struct timespec *span)
{
	return ppoll(&(struct pollfd){fd, events, 0}, 1, span, NULL);
}

/* What _FORTIFY_SOURCE makes of the two. */
WRAP(int, __ppoll_chk, struct pollfd *fds, nfds_t count, const struct timespec *span,
     const sigset_t *mask, size_t size)
{
	return size / sizeof(*fds) < count ? NEXT_WRAPPED(__ppoll_chk)(fds, count, span, mask, size)
					   : ppoll(fds, count, span, mask);
}

WRAP(int, __poll_chk, struct pollfd *fds, nfds_t count, int ms, size_t size)
{
	return wrap___ppoll_chk(fds, count, span_of_ms(ms, &(struct timespec){0}), NULL, size);
}

/* A select empties its sets, so they are kept for the next try. */
struct select_call {
	int count;
	fd_set *sets[3];
	size_t words;
	fd_mask *kept;
};

static int try_select(void *argument, const struct timespec *span, const sigset_t *mask)
{
	const struct select_call *call = argument;

	for (size_t i = 0; i < 3 * call->words; i++)
		if (call->sets[i % 3])
			((fd_mask *)call->sets[i % 3])[i / 3] = call->kept[i];
	return NEXT(pselect)(call->count, call->sets[0], call->sets[1], call->sets[2], span, mask);
}

/* The kernel reads no more of a set than the process's table of descriptors holds, so a caller may
 * give any count. */
static size_t words_read(int count)
{
	char text[512];
	const char *size = NULL;

	if (count > NFDBITS && proc_read("/proc/self/status", text, sizeof(text)))
		size = proc_after(text, "FDSize:");
	size_t most = size ? proc_take_number(&size, 10) : FD_SETSIZE;

	return (MIN((size_t)MAX(count, 0), most) + NFDBITS - 1) / NFDBITS;
}

static int select_within(struct select_call call, const struct timespec *span, const sigset_t *mask,
			 struct timespec *left)
{
	call.words = clock_departs(page) ? words_read(call.count) : 0;
	fd_mask kept[3 * call.words + 1];
	struct deadline deadline = deadline_after(span);

	for (size_t i = 0; i < 3 * call.words; i++)
		kept[i] = call.sets[i % 3] ? ((fd_mask *)call.sets[i % 3])[i / 3] : 0;
	call.kept = kept;
	deadline.on_descriptors = call.count;
	int result = wait_in_tries(&deadline, try_select, &call, mask);

	*left = result ? deadline_left(&deadline) : (struct timespec){0};
	return result;
}

WRAPPER int pselect(int count, fd_set *readers, fd_set *writers, fd_set *errors,
		    const struct timespec *span, const sigset_t *mask)
{
	if (is_plain(span))
		return NEXT(pselect)(count, readers, writers, errors, span, mask);
	return select_within((struct select_call){count, .sets = {readers, writers, errors}}, span,
			     mask, &(struct timespec){0});
}

WRAPPER int select(int count, fd_set *readers, fd_set *writers, fd_set *errors,
		   struct timeval *limit)
{
	struct timespec left, *span = limit ? &left : NULL;

	if (limit && (limit->tv_sec < 0 || limit->tv_usec < 0 || limit->tv_usec > INT_MAX ||
		      limit->tv_sec > INT_MAX))
		return NEXT(select)(count, readers, writers, errors, limit);
	left = timespec_of(limit ? timeval_ns(*limit) : 0);
	if (is_plain(span))
		return NEXT(select)(count, readers, writers, errors, limit);
	int result = select_within((struct select_call){count, .sets = {readers, writers, errors}},
				   span, NULL, &left);

	if (limit)
		*limit = (struct timeval){left.tv_sec, left.tv_nsec / NS_PER_US};
	return result;
}

struct epoll_call {
	int fd;
	struct epoll_event *events;
	int room;
};

static int take_events(const struct epoll_call *call)
{
	int64_t next_ns;

	timerfds_settle(&next_ns);
	return NEXT(epoll_wait)(call->fd, call->events, call->room, 0);
}

/* epoll's own limit is in whole milliseconds, and it takes the events that it finds. So the waiting
 * is done on its descriptor. */
static int epoll_within(struct epoll_call call, const struct timespec *span, const sigset_t *mask)
{
	int64_t at_ns = span && time_ns(span) ? reading_now_ns() + time_ns(span) : 0;
	int result = take_events(&call);

	for (struct timespec left = span ? *span : timespec_of(0); !result;
	     left = timespec_of(at_ns - reading_now_ns())) {
		if (span && !time_ns(&left))
			break;
		result = ppoll(&(struct pollfd){call.fd, POLLIN, 0}, 1, span ? &left : NULL, mask);
		if (result <= 0)
			break;
		result = take_events(&call);
	}
	return result;
}

static int try_epoll(void *argument, const struct timespec *span, const sigset_t *mask)
{
	const struct epoll_call *call = argument;
	int64_t ms = span ? (time_ns(span) + NS_PER_MS - 1) / NS_PER_MS : -1;

	return NEXT(epoll_pwait)(call->fd, call->events, call->room, (int)ms, mask);
}

WRAPPER int epoll_pwait(int fd, struct epoll_event *events, int room, int ms, const sigset_t *mask)
{
	const struct timespec *span = span_of_ms(ms, &(struct timespec){0});
	struct epoll_call call = {fd, events, room};

	if (is_plain(span))
		return NEXT(epoll_pwait)(fd, events, room, ms, mask);
	return clock_departs(page) ? epoll_within(call, span, mask)
				   : wait_for_descriptors(span, true, try_epoll, &call, mask);
}

WRAPPER int epoll_wait(int fd, struct epoll_event *events, int room, int ms)
{
	return epoll_pwait(fd, events, room, ms, NULL);
}

WRAP(int, epoll_pwait2, int fd, struct epoll_event *events, int room, const struct timespec *span,
     const sigset_t *mask)
{
	if (is_plain(span))
		return NEXT_WRAPPED(epoll_pwait2)(fd, events, room, span, mask);
	return epoll_within((struct epoll_call){fd, events, room}, span, mask);
}

WRAPPER int sigtimedwait(const sigset_t *signals, siginfo_t *info, const struct timespec *span)
{
	if (is_plain(span))
		return NEXT(sigtimedwait)(signals, info, span);
	struct deadline deadline = deadline_after(span);
	sigset_t wanted = *signals;
	int result, before = errno;

	if (page->settings.paced)
		sigdelset(&wanted, PACE_SIGNAL);
	do {
		errno = before;
		result = NEXT(sigtimedwait)(&wanted, info, deadline_arm(&deadline));
	} while (deadline_goes_on(&deadline, result < 0 && errno == EAGAIN));
	return result;
}

WRAPPER int sigwaitinfo(const sigset_t *signals, siginfo_t *info)
{
	return is_plain(NULL) ? NEXT(sigwaitinfo)(signals, info)
			      : sigtimedwait(signals, info, NULL);
}

WRAPPER int sigwait(const sigset_t *signals, int *number)
{
	if (is_plain(NULL))
		return NEXT(sigwait)(signals, number);
	int result = TEMP_FAILURE_RETRY(sigtimedwait(signals, NULL, NULL));

	if (result < 0)
		return errno;
	*number = result;
	return 0;
}

WRAPPER int sigsuspend(const sigset_t *mask)
{
	return is_plain(NULL) ? NEXT(sigsuspend)(mask) : ppoll(NULL, 0, NULL, mask);
}

WRAPPER int pause(void)
{
	return is_plain(NULL) ? NEXT(pause)() : ppoll(NULL, 0, NULL, NULL);
}
